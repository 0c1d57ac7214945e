"""A scan small enough to check by hand."""

import pytest

from faultcast.risk.forecast.backtest import Backtest
from faultcast.risk.forecast.result import Basis, FileRisk, PlaceRisk, PlanSize, Scan


@pytest.fixture
def document():
    files = [
        FileRisk(1, "app/core/pay.py", "Python", 1200, 0.9000002, 40, 9, 12, [], ["often fixed"]),
        FileRisk(2, "app/core/tax.py", "Python", 300, 0.9000001, 9, 2, 1, [], ["new", "knotty"]),
        FileRisk(3, "app/views.py", "Python", 900, 0.3, 100, 1, 0, [], ["large"]),
        FileRisk(4, "run.sh", "Shell", 600, 0.01, None, 0, 0, [], ["600 lines"]),
    ]
    charge = PlaceRisk(1, "app/core/pay.py", "Card.charge", 10, 29, 20, False, 0.4, 3, 7, ["hot"])
    script = PlaceRisk(2, "run.sh", "run.sh", 1, 600, 600, False, 0.01, 1, None, ["600 lines"])
    curves = {"plan": [0, 0.8, 1], "largest_first": [0, 0.5, 1], "hotspots": [0, 0.6, 1]}
    backtest = Backtest(
        *(True, "Six months ago, this plan would have held 12 of the next 30 fixes."),
        *("2024-01-01", "2024-06-29", "b" * 40, 500, 2000, 30, 2, 12.0, 6.0, 9.5, curves),
        {"forecast": 0.81, "largest_first": 0.7, "hotspots": 0.75},
    )
    return Scan(
        *("shop", "a" * 40, "2024-07-01T00:00:00+00:00", 10.0, files, [charge], [charge, script]),
        PlanSize(budget=620, lines=620, total_lines=3100, places=2, files=2, expected_fixes=4.0),
        backtest,
        Basis("full", 500, 80, 900, "auto", 0.3, None, None, ["Read 500 commits."]),
        skipped={"blob.c": "it is binary"},
        left_out={"test": 7},
    ).to_dict()
