# SPDX-License-Identifier: GPL-2.0
"""Reads one of rxerace's outputs as its consumer would, and prints what it saw.

usage: readers.py junit|kcidb|trace FILE
       readers.py dom FILE XPATH
"""
import json
import sys
from xml.etree import ElementTree


def junit(path):
    from junitparser import JUnitXml

    # All that the schema of Jenkins' xUnit plugin allows there.
    root = ElementTree.parse(path).getroot()
    assert set(root.attrib) <= {"name", "time", "tests", "failures", "errors"}
    (suite,) = JUnitXml.fromfile(path)
    claimed = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert claimed == (suite.tests, suite.failures, suite.errors, suite.skipped)
    for case in suite:
        kinds = [type(result).__name__.lower() for result in case.result]
        print(case.name, *kinds or ["pass"])
        for result in case.result:
            print(result.message, file=sys.stderr)


def kcidb_schema():
    """What KCIDB 5.3 asks of the fields that rxerace writes. No others pass."""
    def text(pattern=r"[^\0]*", **more):
        return {"type": "string", "pattern": f"^{pattern}$", **more}

    def closed(required, optional):
        return {"type": "object", "properties": {**required, **optional},
                "required": list(required), "additionalProperties": False}

    def table(required, **optional):
        named = {"id": an_id, "origin": text("[a-z0-9_]+")}
        return {"type": "array", "items": closed({**named, **required}, optional)}

    an_id = text("[a-z0-9_]+:.*")
    time = text(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00")
    status = {"enum": ["FAIL", "ERROR", "MISS", "PASS", "SKIP"]}
    version = {"type": "integer", "minimum": 0}
    return closed({"version": closed({"major": {"const": 5}}, {"minor": {"const": 3}})}, {
        "checkouts": table({}, comment=text(), start_time=time, valid={"type": "boolean"},
                           tree_name=text(), git_repository_url=text("(https|git)://.*"),
                           git_repository_branch=text(), git_commit_hash=text("[0-9a-f]{40}"),
                           patchset_hash=text("([0-9a-f]{64})?")),
        "builds": table({"checkout_id": an_id}, architecture=text("[a-z0-9_]*"),
                        config_name=text(), start_time=time, status=status),
        "tests": table({"build_id": an_id}, path=text(r"[a-zA-Z0-9_-]+(\.[a-zA-Z0-9_-]+)*"),
                       status=status, start_time=time,
                       comment=text(), log_excerpt=text(maxLength=16384),
                       duration={"type": "number"}, misc={"type": "object"}),
        "issues": table({"version": version}, comment=text()),
        "incidents": table({"issue_id": an_id, "issue_version": version},
                           test_id=an_id, present={"type": "boolean"}),
    })


def kcidb(path):
    import jsonschema

    with open(path, encoding="utf-8") as file:
        data = json.load(file)
    jsonschema.validate(data, kcidb_schema())
    tests = data.get("tests", [])
    assert len({test["id"] for test in tests}) == len(tests)
    excused = {incident["test_id"] for incident in data.get("incidents", [])}
    for test in tests:
        print(test["path"], test["status"] + "+incident" * (test["id"] in excused))


def trace(path):
    with open(path, encoding="utf-8") as file:
        events = json.load(file)["traceEvents"]
    tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    slices = [(e["tid"], e["ts"], e["ts"] + e["dur"]) for e in events if e["ph"] == "X"]
    for track, start, end in slices:
        assert start <= end
        assert not any(t == track and start < s < end < e for t, s, e in slices)
    for event in events:
        if event["ph"] != "M":
            print(tracks[event["tid"]], event["ph"], event["name"], sep="|")


def dom(path, xpath):
    import lxml.html

    found = lxml.html.parse(path, lxml.html.HTMLParser(encoding="utf-8")).xpath(xpath)
    print("|".join(found) if isinstance(found, list) else found)


if __name__ == "__main__":
    {"junit": junit, "kcidb": kcidb, "trace": trace, "dom": dom}[sys.argv[1]](*sys.argv[2:])
