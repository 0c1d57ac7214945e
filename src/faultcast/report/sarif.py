"""SARIF 2.1.0, the format that code scanning services and editors read."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from faultcast._version import __version__
from faultcast.report.exports import as_json
from faultcast.report.text import printable

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# In a message, brackets make a link and braces a placeholder (sections 3.11.5 and 3.11.6).
_LITERAL = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


class Rule(NamedTuple):
    id: str
    title: str
    description: str


class Finding(NamedTuple):
    """A place to look at. Without lines, it is the whole file.

    Attributes
    ----------
    path
        From the repository's root, with forward slashes.
    name
        The function. With the rule and the path, it identifies the finding when lines shift.
    """

    rule: Rule
    message: str
    path: str
    start_line: int | None = None
    end_line: int | None = None
    name: str | None = None
    level: Literal["note", "warning", "error"] = "note"
    properties: Mapping[str, Any] | None = None


def as_sarif(
    rules: Sequence[Rule], findings: Iterable[Finding], properties: Mapping[str, Any] | None = None
) -> str:
    """A log of one run. ``properties`` holds whatever describes the run as a whole."""
    seen: Counter[str] = Counter()
    results = []
    for finding in findings:
        identity = ascii((finding.rule.id, finding.path, finding.name)).encode()
        seen[digest := hashlib.sha256(identity).hexdigest()[:32]] += 1
        results.append(_result(finding, rules.index(finding.rule), f"{digest}:{seen[digest]}"))
    driver = {"name": "faultcast", "version": __version__, "rules": list(map(_rule, rules))}
    run = {"tool": {"driver": driver}, "results": results, "properties": dict(properties or {})}
    return as_json({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": rule.description},
        "help": {"text": rule.description},
    }


def _result(finding: Finding, rule_index: int, fingerprint: str) -> dict[str, Any]:
    start = finding.start_line or 1  # GitHub shows nothing without a region
    uri = quote(finding.path, errors="surrogateescape")
    location: dict[str, Any] = {
        "physicalLocation": {
            "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": start, "endLine": finding.end_line or start},
        }
    }
    if finding.name:
        location["logicalLocations"] = [{"fullyQualifiedName": finding.name, "kind": "function"}]
    return {
        "ruleId": finding.rule.id,
        "ruleIndex": rule_index,
        "level": finding.level,
        "message": {"text": printable(finding.message).translate(_LITERAL)},
        "locations": [location],
        "partialFingerprints": {"faultcastPlace/v1": fingerprint},
        "properties": dict(finding.properties or {}),
    }
