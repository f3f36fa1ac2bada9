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

PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 - "$2"0 <<'END'
import random
import sys
import unittest
from pathlib import Path
from unittest import mock

sys.argv = ['run_tests.py', '--dev', sys.argv[1]]
sys.path.insert(0, 'tests')
from args_parser import parser
parser.parse_args()
from tests import utils
from tests.base import RDMATestCase
from tests.test_cq import CQTest


# The suite looks for a netdev under the device's parent, and no rxe has a
# parent. Without this it would skip every CM test.
def use_own_netdev(self, device, port, gid_index):
    self.args.append([device, port, gid_index, *self.get_ip_mac_address('rxe0')])


RDMATestCase._get_ip_mac = use_own_netdev

# siw's one GID is a MAC address followed by zeros, which the suite takes for an
# empty entry. It would then skip every test that has traffic.
if parser.get_config()['dev'] == 'siw0':
    RDMATestCase.ZERO_GID = None


# test_resize_cq expects completions as soon as it has posted its sends, but rxe
# makes them in a worker, which completes one send before it starts the next.
def send_and_wait(*args, send=utils.send, **kwargs):
    counter = Path('/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts')
    before = counter.read_text()
    send(*args, **kwargs)
    while counter.read_text() == before:
        pass


CQTest.test_resize_cq = mock.patch('tests.utils.send', send_and_wait)(CQTest.test_resize_cq)


class Lines(unittest.TestResult):
    # Some tests draw queue pair attributes at random, and skip if they are refused.
    def startTest(self, test):
        random.seed(test.id())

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
