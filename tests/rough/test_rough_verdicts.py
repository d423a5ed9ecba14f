"""Verdicts on rough kernels, as users ask for them, with their certificates."""

import pytest

import workbench as wb
from tests.rough.asking import fractional

COVER = "0:3/5, 2/5:1"


@pytest.mark.parametrize("question", [wb.is_canonical, wb.is_unique])
@pytest.mark.parametrize("formula", [fractional("1/5"), "1/(1 + abs(s-t)^(1/2))", "matern(nu=1)"])
def test_refutations_recheck(question, formula):
    verdict = question(formula, COVER)
    assert verdict.status == "refuted"
    assert wb.recheck(verdict.refutation).valid


def test_a_hair_from_brownian_motion_is_refuted():
    assert wb.is_canonical(fractional("1 + 2/10^30"), COVER).status == "refuted"
    assert wb.is_canonical(fractional("1"), COVER).status == "proved"
