import pytest

from faultcast.service.client import Client, ServerError


def scan(revision, date, expected_fixes):
    part = {"path": "caf\udce9.py", "name": "f", "start_line": 1, "end_line": 9, "why": ["kept"]}
    return {
        "format": 1,
        "repository": "app",
        "revision": revision,
        "date": date,
        "expected_fixes": expected_fixes,
        "files": [{"path": "a.py", "lines": 40, "probability": 0.25, "reasons": ["changes often"]}],
        "functions": [part],
        "plan": [part],
        "backtest": {"available": False},
        "budget": 0.2,
    }


@pytest.fixture(autouse=True)
def token(server, monkeypatch):
    monkeypatch.setenv("FAULTCAST_TOKEN", server.token)


def test_scans_make_a_trend_with_one_point_for_each_revision(replicas):
    server, other = replicas
    newer, older = scan("b2", "2025-03-01T00:00:00Z", 5.0), scan("a1", "2025-01-01T00:00:00Z", 3.0)
    ids = [Client(server.url).publish_scan("mý app?", each)["id"] for each in (newer, older)]
    again = Client(other.url).publish_scan("mý app?", newer | {"expected_fixes": 6.0})

    trend = other.get("repositories/mý app%3F/scans")
    (listed,) = (each for each in other.get("repositories") if each["name"] == "mý app?")

    assert again["id"] == ids[0]
    assert [(each["revision"], each["expected_fixes"]) for each in trend] == [("a1", 3), ("b2", 6)]
    assert (listed["scans"], listed["latest"]["revision"], listed["latest"]["lines"]) == (
        2,
        "b2",
        40,
    )
    assert other.get(f"repositories/mý app%3F/scans/{ids[1]}") == older


def test_a_scan_with_no_revision_is_known_by_its_content(server):
    for expected_fixes in (1.0, 1.0, 2.0):
        Client(server.url).publish_scan("loose", scan(None, None, expected_fixes))

    assert len(server.get("repositories/loose/scans")) == 2


def test_another_format_is_refused(server):
    with pytest.raises(ServerError, match=r"422: body\.format"):
        Client(server.url).publish_scan("app", scan("a1", None, 1.0) | {"format": 2})
