"""54 kernels from the literature. The table's values come from Galerkin, Gegenbauer and Chebyshev computations."""

import csv
import json
from pathlib import Path

import mpmath
import pytest

import workbench as wb

with (Path(__file__).parent / "kernels.csv").open(encoding="utf-8") as table:
    ROWS = list(csv.DictReader(table))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["name"])
def test_the_verdict_with_nothing_assumed_and_the_digits(row):
    if row["canonical"] == "no covariance":
        with pytest.raises(wb.InputError, match="not a covariance"):
            wb.is_canonical(row["formula"], row["cover"], time_limit=100)
        return
    verdict = wb.is_canonical(row["formula"], row["cover"])
    assert (verdict.status, verdict.assumptions) == (row["canonical"], ())
    report = wb.recheck(json.loads(json.dumps(verdict.certificate or verdict.refutation)))
    assert report.valid and report.findings[0].assumptions == ()
    digits = min(int(row["digits"]), 20)
    value = wb.complete(row["formula"], row["cover"]).evalf(row["s"], row["t"], digits)
    with mpmath.workdps(40):
        assert abs(value / mpmath.mpf(row["completion"]) - 1) < 2 * mpmath.mpf(10) ** -digits
