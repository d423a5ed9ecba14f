import pickle

import pytest
from sympy import EmptySet, FiniteSet, Interval, Rational, Reals, oo

import workbench as wb
from workbench.continuum.questions import question

OVERLAP, POINT = "0:3/5, 2/5:1", "0:1/2, 1/2:1"
SQUARES = wb.domains.rectangles([("0:3/5", "0:3/5"), ("2/5:1", "2/5:1")])
HALF = Rational(1, 2)
FRACTIONAL = "(s^(2*c) + t^(2*c) - |s-t|^(2*c))/2"


@pytest.mark.parametrize(
    ("ask", "kernel", "where", "assume", "expected"),
    [
        (wb.is_canonical, "exp(-|s-t|) + c*exp(-2*|s-t|)", [OVERLAP], "c >= -1/2", FiniteSet(-HALF, 0)),
        (wb.is_canonical, "(1 + c*|s-t|)*exp(-|s-t|)", [OVERLAP], "0 <= c <= 1", FiniteSet(0, 1)),
        (wb.is_canonical, "(1 + c*|s-t|)*exp(-|s-t|)", [POINT], "0 <= c <= 1", FiniteSet(0)),
        (wb.is_canonical, "min(s,t) + c*s^2*t^2", [OVERLAP], "c > 0", EmptySet),
        (wb.is_canonical, "(s-c)*(t-c)*min(s,t)", [POINT], "c", Reals - FiniteSet(HALF)),
        (wb.is_canonical, FRACTIONAL, [OVERLAP], "0 < c < 1", FiniteSet(HALF)),
        (wb.is_canonical, "exp(-|s-t|^c)", [OVERLAP], "0 < c <= 2", FiniteSet(1, 2)),
        (wb.is_canonical, "exp(-c*|s-t|)", [OVERLAP], "c > 0", Interval.open(0, oo)),
        (
            wb.is_canonical,
            "max(0, 1 - |s-t|/c)",
            ["0:2/5, 3/5:1"],
            "c > 0",
            Interval.Lopen(0, Rational(1, 5)),
        ),
        (
            wb.is_canonical,
            "min(s,t) + max(0, s-c)*max(0, t-c)",
            [OVERLAP],
            "1/5 < c < 1",
            Interval.Ropen(Rational(2, 5), 1),
        ),
        (wb.is_canonical, "exp(-|s-t|) + c", ["0:3/5; 0, 2/5:1"], "c >= 0", FiniteSet(0)),
        (wb.is_canonical, "cos(c*(s-t))", [POINT], "0 <= c <= 1", FiniteSet(0)),
        (
            wb.is_independent,
            "exp(-|s-t|) + c*exp(-2*|s-t|)",
            ["1/5", "9/10", "1/2"],
            "c >= -1/2",
            FiniteSet(0),
        ),
        (wb.has_graph, "1 - c*|s-t|", [SQUARES], "0 <= c <= 1", FiniteSet(0)),
        (wb.is_unique, "exp(-(s-t)^2) + c*min(s,t)", [OVERLAP], "c >= 0", FiniteSet(0)),
        (wb.is_unique, "s*t + c*s^2*t^2", [POINT], "c >= 0", FiniteSet(0)),
        (wb.is_independent, "min(s,t) + c*s^2*t^2", ["1/5", "9/10", "2/5:3/5"], "c >= 0", FiniteSet(0)),
        (wb.is_covariance, "1 - c*|s-t|", ["0:1"], "c", Interval(0, 2)),
        (wb.is_covariance, "min(s,t) + c*s*t", ["0:1"], "c", Interval(-1, oo)),
        (wb.has_graph, "exp(-|s-t|) + c", [wb.domains.band("1/4")], "c >= 0", FiniteSet(0)),
    ],
)
def test_the_set_and_its_certificate(ask, kernel, where, assume, expected):
    verdict = ask(kernel, *where, assume=assume)
    assert verdict.holds_for == expected
    report = wb.recheck(verdict.cases.certificate)
    assert report.valid and not any(finding.assumptions for finding in report.findings)


def test_two_parameters_against_single_values():
    kernel = wb.kernel("a + min(s,t) + b*s*t", assume="a >= 0, b >= 0")
    verdict = wb.is_canonical(kernel, OVERLAP)
    assert [symbol.name for symbol in verdict.cases.parameters] == ["a", "b"]
    for a, b in [(0, 0), (0, 2), (3, 0), (1, 1), (HALF, 4)]:
        assert (
            ((a, b) in verdict.holds_for)
            == bool(wb.is_canonical(kernel.subs(a=a, b=b), OVERLAP))
            == (a * b == 0)
        )


def test_one_parameter_may_bound_another():
    values = wb.is_canonical("exp(-a*|s-t|) + exp(-b*|s-t|)", OVERLAP, assume="a > 0, b > 0").holds_for
    assert (2, 2) in values and (2, 3) not in values and (-1, -1) not in values


def test_a_family_that_fails_at_one_value_is_refuted_there():
    verdict = wb.is_canonical("(s-c)*(t-c)*min(s,t)", "0:1/3, 1/3:1", assume="0 < c < 1")
    assert verdict.status == "refuted" and verdict.witness.parameters == {"c": Rational(1, 3)}


def test_no_set_is_guessed():
    assert wb.is_canonical("brownian", OVERLAP).holds_for is None
    # The least c for which this is a covariance has no closed form.
    assert wb.is_covariance("exp(-|s-t|) + c*exp(-(s-t)^2)", "0:1", assume="-1 <= c <= 0").holds_for is None


def test_the_set_is_worked_out_once_and_only_when_asked_for(monkeypatch):
    verdict = pickle.loads(pickle.dumps(wb.is_canonical("min(s,t) + c*s^2*t^2", OVERLAP, assume="c >= 0")))
    calls, attempt = [], question.attempt
    monkeypatch.setattr(question, "attempt", lambda *job: calls.append(job) or attempt(*job))
    assert "REFUTED" in repr(verdict) and not calls
    assert verdict.to_json()["holds_for"] == "{0}" == str(verdict.holds_for) and len(calls) == 1
