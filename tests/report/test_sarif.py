"""The SARIF builder, against the schema that OASIS publishes."""

import json

from faultcast.report.sarif import Finding, Rule, as_sarif

RULE = Rule("risky", "Risky code", "Read this first.")


def results(*findings):
    return json.loads(as_sarif([RULE], findings))["runs"][0]["results"]


def test_logs_follow_the_schema(check_sarif):
    whole_file = Finding(RULE, "Large.", "a.py")
    function = Finding(RULE, "Often fixed.", "a.py", 3, 9, "f", "error", {"probability": 0.5})

    check_sarif(as_sarif([RULE], []))
    check_sarif(as_sarif([RULE], [whole_file, function], {"percentile": 93}))


def test_paths_become_relative_uris():
    [result] = results(Finding(RULE, "Large.", "c:d/é #1?%.py"))

    location = result["locations"][0]["physicalLocation"]["artifactLocation"]
    assert location["uri"] == "c%3Ad/%C3%A9%20%231%3F%25.py"


def test_messages_hold_no_link_or_placeholder():
    [result] = results(Finding(RULE, "Fix [this](1) {0}", "a.py"))

    assert result["message"]["text"] == r"Fix \[this\](1) {{0}}"


def test_fingerprints_survive_a_shift_and_tell_overloads_apart():
    def fingerprints(*lines):
        found = results(*(Finding(RULE, "Large.", "a.py", line, line, "f") for line in lines))
        return [result["partialFingerprints"] for result in found]

    assert fingerprints(3, 20) == fingerprints(8, 25)
    assert fingerprints(3, 20)[0] != fingerprints(3, 20)[1]
