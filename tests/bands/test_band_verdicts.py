"""Verdicts on bands, their certificates, and what the checker makes of edited ones."""

import copy
import json

import pytest

import workbench as wb
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Rejected
from workbench.checker.rules.bands.delay_equation import DelayEquation
from workbench.checker.rules.bands.windows import Windows
from workbench.continuum.closed_forms.adviser import SympyAdviser
from workbench.continuum.problem import Problem
from workbench.domains import band
from workbench.formulas import Assumptions

HALF = band("1/2")


def proof_of(verdict):
    return copy.deepcopy(verdict.certificate or verdict.refutation)


def is_unconditional(certificate):
    report = wb.recheck(certificate)
    return report.valid and not report.findings[0].assumptions


@pytest.mark.parametrize(
    ("formula", "domain", "canonical", "unique"),
    [
        ("min(s,t)", HALF, "proved", "refuted"),
        ("1 - abs(s-t)", HALF, "refuted", "refuted"),
        ("1 - abs(s-t)", band("1/2", "0:5"), "refuted", "refuted"),
        ("1 - abs(s-t)", band(1), "proved", "proved"),
        ("1/(1 + abs(s-t))", HALF, "refuted", "refuted"),
        ("exp(-(s-t)^2)", band("1/1000"), "proved", "proved"),
        ("abs(s - 1/2)*abs(t - 1/2)", band("1/4"), "proved", "proved"),
    ],
)
def test_verdicts(formula, domain, canonical, unique):
    for ask, status in ((wb.is_canonical, canonical), (wb.is_unique, unique)):
        verdict = ask(formula, domain)
        assert verdict.status == status and is_unconditional(proof_of(verdict))


def test_the_values_for_which_a_family_is_canonical():
    assert wb.is_canonical("exp(-abs(s-t)) + c", HALF, assume="c >= 0").holds_for == {0}


@pytest.mark.parametrize(
    ("ask", "formula", "edit"),
    [
        (wb.is_canonical, "1 - abs(s-t)", {"width": "3/5"}),
        (wb.is_canonical, "1 - abs(s-t)", {"stretches": [["0", "3/5"], ["2/5", "1"]]}),
        (wb.is_canonical, "1 - abs(s-t)", {"stretches": [["0", "1/4"]], "lags": []}),
        (wb.is_canonical, "min(s,t) + s^2*t^2", {"stretches": [["0", "1/2"]], "lags": []}),
        (wb.is_unique, "1 - abs(s-t)", {"width": "3/5"}),
        (wb.is_unique, "1 - abs(s-t)", {"on": ["0", "9/10"]}),
        (wb.is_unique, "exp(-(s-t)^2)", {"width": "0"}),
        (wb.is_unique, "exp(-(s-t)^2)", {"width": "1/4"}),
        (wb.is_unique, "abs(s - 1/2)*abs(t - 1/2)", {"width": "1/4"}),
        (wb.is_unique, "abs(s - 1/2)*abs(t - 1/2)", {"on": ["0", "2"], "stretches": [["0", "2"]]}),
    ],
)
def test_an_edited_claim_is_rejected(ask, formula, edit):
    certificate = proof_of(ask(formula, HALF))
    assert wb.recheck(certificate).valid
    certificate["claims"][0].update(edit)
    assert not wb.recheck(certificate).valid


def triangle_equation(kernel="1 - abs(s - t)", back="-(s - 1/2)*2/3"):
    atoms = [
        {"at": "1/2", "order": 0, "side": None, "weight": "1 - (s - 1/2)*2/3"},
        {"at": "0", "order": 0, "side": None, "weight": back},
    ]
    beyond = {"low": "1/2", "high": "1", "has_low": False, "has_high": False}
    step = {"for": beyond, "by": "representer", "atoms": atoms, "densities": []}
    proof = {"given": [["0", "1/2"]], "cuts": [], "lags": [], "steps": [step]}
    adviser = SympyAdviser(Problem(wb.kernel(kernel).expression, Assumptions()))
    return DelayEquation(Windows({"width": "1/2", "on": ["0", "1"]}, Scope.read(kernel, [])), proof, adviser)


@pytest.mark.parametrize(
    "edit",
    [
        {"back": "-(s - 1/2)*3/4"},
        {"kernel": "1 - abs(s - t) + s*t/1000"},
        {"kernel": "max(1 - abs(s - t), 51/100)"},
        {"kernel": "1 - abs(s - t) + Piecewise((1, Eq(s, t)), (0, True))"},
        {"kernel": "-1 + abs(s - t)"},
    ],
)
def test_the_delay_equation_rejects_a_near_miss(edit):
    assert len(triangle_equation().steps(1)) == 1
    with pytest.raises(Rejected):
        triangle_equation(**edit)


def test_the_command(run):
    options = ("--at", "1/5,9/10", "--json", "--certificate", "proof.json", "--plot", "k.png")
    answer = json.loads(run("verify", "1/(1 + abs(s-t))", "--band", "1/2", *options).stdout)
    assert answer["band"] == {"width": "1/2", "on": ["0", "1"]}
    assert answer["at"]["evidence"]["value"].startswith("0.58197185757")
    assert run("recheck", "proof.json").returncode == 0
    assert "either" in run("verify", "triangle", "--band", "1/2", "--cover", "0:1").stderr


def test_a_completion_is_proved_to_be_a_covariance():
    certificate = proof_of(wb.is_covariance(wb.complete("exp(-abs(s-t)) + 1", band("2/5"))))
    proof = certificate["claims"][0]["proof"]
    assert proof["by"] == "band completion" and is_unconditional(certificate)
    assert not wb.recheck({**certificate, "kernel": "1 + exp(-abs(s - t))"}).valid
    proof["steps"] = 1
    assert not wb.recheck(certificate).valid


def test_a_band_that_is_only_just_a_graph_does_not_recover_the_kernel():
    # X(t) = B(t) + B(max(t - 1/2, 0)). Serrated domains inside the band tend to 1/2, and K is 2/5.
    echo = "min(s,t) + min(s,max(0,t-1/2)) + min(t,max(0,s-1/2)) + min(max(0,s-1/2),max(0,t-1/2))"
    assert wb.is_canonical(echo, HALF).status != "proved"
    completion = wb.complete(echo, HALF)
    assert not completion.has_closed_form
    assert float(completion.approximate("1/5", "9/10")) == pytest.approx(1 / 2, abs=1e-8)
    graph = proof_of(wb.has_graph(echo, HALF))
    for narrower in ({}, {"narrower": "1/2"}, {"narrower": "15/32"}):
        forged = copy.deepcopy(graph)
        forged["claims"][0]["claim"] = "canonical on a band"
        forged["claims"][0]["proof"].update(narrower)
        assert not wb.recheck(forged).valid
