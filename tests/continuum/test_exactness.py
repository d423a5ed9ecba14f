"""Nothing that is stated as exact or proved is wrong: roots, orders of cuts, assumptions and validity."""

import re
from fractions import Fraction as F

import mpmath
import pytest
import sympy

import workbench as wb
from tests.continuum import oracle
from workbench import worker
from workbench.continuum.closed_forms import adviser
from workbench.continuum.solvers import point_values

TWO, R = "0:3/5, 2/5:1", sympy.Rational
ANDERSON_DARLING = [
    "(min(s,t)-s*t)/sqrt(s*(1-s)*t*(1-t))",
    "(min(s,t)-s*t)/sqrt(s*(s-1)*t*(t-1))",
    "(min(s,t)-s*t)/sqrt((s-s^2)*(t-t^2))",
    "(min(s,t)-s*t)/(sqrt(s*(1-s))*sqrt(t*(1-t)))",
    "sqrt(min(s,t)*(1-max(s,t))/(max(s,t)*(1-min(s,t))))",
    "exp(-abs(log(s/(1-s)) - log(t/(1-t)))/2)",
]


@pytest.mark.parametrize("formula", ANDERSON_DARLING)
def test_a_markov_kernel_with_roots_in_any_spelling(formula):
    cover = "1/10:1/2, 1/2:9/10"
    assert sympy.simplify(wb.complete(formula, cover)("1/5", "4/5")) == R(1, 4)
    assert wb.is_canonical(formula, cover).status == "proved"
    assert wb.formulas.is_zero(wb.condition(formula, "1/2", on="1/10:9/10")("1/5", "4/5"))


@pytest.mark.parametrize(
    ("formula", "cover", "times", "value"),
    [
        ("sqrt((2-s)*(2-t))", "0:1/2, 1/2:1", (0, 1), sympy.sqrt(2)),
        ("1 + sqrt(s*t)", "-9:-4, -4:-1", (-9, -1), R(21, 5)),
        ("1 + (s*t)^(1/3)", "-27:-8, -8:-1", (-27, -1), R(21, 5)),
        ("1 + log(s*t)^2 - log(s/t)^2", "-9:-1, -1:-1/2", (-9, "-1/2"), 1),
    ],
)
def test_powers_of_products_of_negative_factors(formula, cover, times, value):
    assert wb.formulas.is_zero(wb.complete(formula, cover)(*times) - value)


def test_conditioning_at_negative_times():
    assert wb.condition("1 + sqrt(s*t)", "-4", on="-9:-1")(-9, -1) == 4 - R(21, 5)


@pytest.mark.parametrize("width", [F(9, 20), F(1, 2), F(11, 20)])
def test_regions_whose_order_depends_on_a_width(width):
    completion = wb.complete("max(0,1-abs(s-t)/w)", TWO, assume="2/5<w<3/5")
    value = completion(0, 1).subs(completion.parameters[0], width)

    def tent(s, t):
        return max(0, 1 - abs(s - t) * width.denominator / width.numerator)

    cover = [(F(0), F(3, 5)), (F(2, 5), F(1))]
    expected, error = oracle.limit(lambda step: oracle.completed(tent, cover, F(0), F(1), step), F(1, 20))
    assert completion.proviso == "" and abs(mpmath.mpf(value.p) / value.q - expected) <= error < 1e-12
    assert width != F(9, 20) or value == R(1, 252)


@pytest.mark.parametrize("end", ["9/20", "1/2", "11/20", "7/10"])
def test_regions_whose_order_depends_on_an_end(end):
    tent = "max(0, 1 - 2*abs(s-t))"
    general = wb.complete(tent, "0:b, 2/5:1", assume="2/5 < b < 4/5")
    value = general(0, 1).subs(general.parameters[0], R(end))
    assert value == wb.complete(tent, f"0:{end}, 2/5:1")(0, 1)


def test_a_suggested_formula_that_is_wrong_is_not_returned(monkeypatch):
    monkeypatch.setattr(worker, "is_child", True)
    monkeypatch.setattr(adviser, "tidy", lambda formula: formula + R(1, 10**40))
    assert wb.complete("min(s,t) + s^2*t^2", TWO)("1/5", "9/10") == R(5857, 23750)


def test_a_fault_in_a_search_is_not_passed_off_as_undecided(monkeypatch):
    monkeypatch.setattr(worker, "is_child", True)
    monkeypatch.setattr(point_values, "equations_for", lambda request: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        wb.is_canonical("7*min(s,t)", TWO)


def test_a_corner_of_the_assumed_range_counts():
    verdict = wb.is_independent("(1-a+s*a)*(1-a+t*a)", "1", "2", given="0", assume="0<=a<=b<=1")
    assert verdict.status == "refuted" and verdict.witness.parameters["a"] == 1


@pytest.mark.parametrize(
    "formula", ["exp(-(s-t)^2)*(1-(s-t)^4/1000)", "exp(-(s-t)^2)-exp(-(11/10)*(s-t)^2)/100"]
)
def test_an_analytic_formula_that_is_no_covariance(formula):
    with pytest.raises(wb.InputError, match="not a covariance"):
        wb.is_canonical(formula, TWO, time_limit=200)


def test_validity_is_assumed_only_if_the_user_says_so():
    question = "min(s,t)^p*max(s,t)^q", "1:2, 2:3", "p > 0, q > 0"
    verdict = wb.is_canonical(*question)
    assert verdict.status == "undecided" and verdict.certificate is None
    assert "If that is so, the claim is true" in verdict.reason and "not a covariance" in verdict.reason
    asserted = wb.is_canonical(*question, assume_covariance=True)
    assert asserted.status == "proved" and "K is a covariance where it is used" in asserted.assumptions
    assert wb.recheck(asserted.certificate).findings[0].assumptions
    assert wb.is_canonical(*question[:2], "0 < q < p").status == "proved"


def test_a_formula_with_no_time_in_it():
    verdict = wb.is_canonical("(1+r)*exp(-r)", TWO, assume="r > 0")
    assert verdict.status == "undecided" and "neither s nor t" in verdict.reason


def test_a_removable_singularity():
    assert wb.is_canonical("sin(pi*(s-t))/(pi*(s-t))", TWO).status == "proved"


@pytest.mark.parametrize(
    ("formula", "assume", "special"),
    [("fractional_brownian(H=H)", "0 < H < 1", R(1, 2)), ("exp(-abs(s-t)^H)", "0 < H < 2", 1)],
)
def test_a_family_is_refuted_at_a_generic_value(formula, assume, special):
    verdict = wb.is_canonical(formula, TWO, assume=assume)
    assert verdict.status == "refuted" and verdict.witness.parameters["H"] != special
    assert wb.recheck(verdict.refutation).valid


@pytest.mark.parametrize(
    "formula",
    ["(1+1.732*abs(s-t))*exp(-sqrt(3)*abs(s-t))", "exp(-abs(s-t)) + 1e-30", "exp(-abs(s-t)) + 1e-60"],
)
def test_a_refutation_shows_how_the_numbers_differ(formula):
    reason = wb.is_canonical(formula, TWO).reason
    first, second, *_ = re.findall(r"\d\.\d{8,}", reason)
    assert first != second


def test_huge_numbers_are_printed(run):
    cover = "0:0.6666666666666666,0.3333333333333333:1"
    result = run("verify", "min(s,t)+s**150*t**150", "--cover", cover, "--time-limit", "200")
    assert result.returncode == 0 and result.stdout.count("REFUTED") == 2


def test_a_picture_of_a_family_keeps_the_verdict(run):
    result = run("verify", "exp(-a*abs(s-t))", "--cover", TWO, "--assume", "a > 0", "--plot", "k.png")
    assert "PROVED" in result.stdout and "drawn for a = " in result.stderr
    result = run(
        "separate",
        "exp(-a*abs(s-t))",
        "--at",
        "0,1",
        "--given",
        "1/2",
        "--assume",
        "a > 0",
        "--plot",
        "k.png",
    )
    assert "PROVED" in result.stdout and "drawn for a = " in result.stderr


def test_a_kernel_a_hair_from_valid_is_refused():
    # On [0, 1] the constant 1 has the squared norm 3/2 under exp(-|h|), so at most 2/3 can be taken off.
    assert wb.is_covariance("exp(-|s-t|) - 2/3 + 1e-30", "0:1").status == "proved"
    with pytest.raises(wb.InputError, match="not a covariance"):
        wb.complete("exp(-|s-t|) - 2/3 - 1e-30", "0:1", time_limit=100)
