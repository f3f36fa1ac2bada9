#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Prints "RESULT TEST" for each of rdma-core's tests. $1 holds them, in tests/.
# $2 is rxe or siw.
set -e
cd "$1"
if [ "$2" = siw ]; then
	rdma link delete rxe0
	rdma link add siw0 type siw netdev rxe0
fi

# test_resize_cq expects completions as soon as it has posted its sends, but rxe
# makes them in a worker. At idle priority on one CPU, the worker always goes first.
PYTHONDONTWRITEBYTECODE=1 chrt --idle 0 /usr/bin/python3 - "$2"0 <<'END'
import sys
import unittest

sys.argv = ['run_tests.py', '--dev', sys.argv[1]]
sys.path.insert(0, 'tests')
from args_parser import parser
parser.parse_args()
from tests.base import RDMATestCase


# The suite looks for a netdev under the device's parent, and no rxe has a
# parent. Without this it would skip every CM test.
def use_own_netdev(self, device, port, gid_index):
    self.args.append([device, port, gid_index, *self.get_ip_mac_address('rxe0')])


RDMATestCase._get_ip_mac = use_own_netdev


class Lines(unittest.TestResult):
    def say(self, result, test):
        print('RESULT', result, test.id(), flush=True)

    def addSuccess(self, test):
        self.say('pass', test)

    def addSkip(self, test, reason):
        self.say('skip', test)

    def addFailure(self, test, error):
        self.say('fail', test)

    def addError(self, test, error):
        self.say('error', test)


unittest.defaultTestLoader.loadTestsFromName('tests').run(Lines())
END
