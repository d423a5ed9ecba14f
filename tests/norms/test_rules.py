"""Edited certificates, and proofs that just miss their theorem's hypothesis."""

import copy

import pytest

import workbench as wb
from workbench.checker.certificates import report_on
from workbench.continuum import certified_norm, from_contraction
from workbench.continuum.contractions.two import two_completions

TWO, THREE, AT = "0:3/5, 2/5:1", "0:1/2, 1/4:3/4, 3/5:1", ("1/5", "9/10")


def edited(certificate, **fields):
    assert report_on(certificate).valid
    result = copy.deepcopy(certificate)
    result["claims"][0].update(fields)
    return result


def rewritten(value, old, new):
    if isinstance(value, dict):
        return {key: rewritten(entry, old, new) for key, entry in value.items()}
    if isinstance(value, list):
        return [rewritten(entry, old, new) for entry in value]
    return value.replace(old, new) if isinstance(value, str) else value


@pytest.mark.parametrize(
    ("kernel", "f", "fields"),
    [
        ("min(s,t)", "t^2", {"value": "4/3 + 1/10^50"}),
        ("min(s,t)", "t^2", {"function": "t^2 + 1"}),
        ("min(s,t)", "t^2", {"cover": [["0", "2"]]}),
        ("min(s,t)", "sin(t^2)", {"value": ["87/100", "8719/10000"]}),
        ("min(s,t)", "sqrt(t)", {"function": "t^(501/1000)"}),
        ("min(s,t)", "sqrt(t)", {"cover": [["1/9", "1"]]}),
        ("min(s,t)", "1 + t", {"function": "t"}),
        ("min(s,t)", "t^(1/3)", {"function": "t^(3/4)"}),
        ("fractional_brownian", "sqrt(t)", {"function": "t"}),
        ("modulated_gaussian", "t^2", {"function": "t"}),
        ("gaussian", "t", {"function": "1/(1 + t^2)"}),
        ("quadratic", "t^3", {"function": "t^2"}),
    ],
)
def test_an_edited_norm_is_rejected(kernel, f, fields):
    assert not report_on(edited(certified_norm(kernel, f, "0:1").certificate, **fields)).valid


@pytest.mark.parametrize("f", ["abs(t - 1/2)", "t^(3/2)"])
def test_a_rougher_kernel_admits_the_function(f):
    certificate = edited(certified_norm("matern32", f, "0:1").certificate, covariance=[])
    assert not report_on({**certificate, "kernel": "exp(-abs(s-t))"}).valid


@pytest.mark.parametrize(("power", "is_valid"), [("3/4", True), ("1/4", False)])
def test_a_finite_part_needs_the_smoothness_that_makes_it_converge(power, is_valid):
    """The identity L K = f holds for both powers, and gives t^(1/4) a negative norm."""
    density = {
        "on": ["0", "1"],
        "density": "_v^(a - 2)",
        "weight": "a*(1 - a)",
        "primitives": ["_v^a/a", "t*_v^(a - 1)/(a - 1)", "_v^(2*a - 1)/(2*a - 1)"],
    }
    density.update(
        {key: rewritten(density[key], "a", f"({power})") for key in ("density", "weight", "primitives")}
    )
    atom = {"at": "1", "order": 0, "side": None, "weight": power}
    term = {"by": "representer", "atoms": [atom], "densities": [density], "cuts": [], "lags": []}
    fields = {"function": f"t^({power})", "value": f"({power})^2/(2*{power} - 1)", "proof": {"terms": [term]}}
    report = report_on(edited(certified_norm("min(s,t)", "t", "0:1").certificate, **fields))
    assert report.valid is is_valid and (is_valid or "no derivative" in report.failure)


@pytest.mark.parametrize(
    ("kernel", "cover", "fields"),
    [
        ("brownian", TWO, {"ends": ["1/5", "1/5"]}),
        ("brownian", TWO, {"at": ["1/5", "1"]}),
        ("brownian", TWO, {"ends": ["1/5", "1/5"], "proof": {"by": "known"}}),
        ("brownian", TWO, {"ends": ["-sqrt(9/50)", "sqrt(9/50)"], "proof": {"by": "gap"}}),
        ("brownian", THREE, {"ends": [["-1", "0"], ["0", "4095445/10^7"]]}),
        ("brownian", "0:1/3, 1/3:2/3, 2/3:1", {"cover": [["0", "1/2"], ["1/3", "2/3"], ["2/3", "1"]]}),
        ("gaussian", THREE, {"cover": [["0", "1/4"], ["1/4", "3/4"], ["3/5", "1"]]}),
    ],
)
def test_an_edited_range_is_rejected(kernel, cover, fields):
    assert not report_on(edited(wb.entry_range(kernel, *AT, cover).certificate, **fields)).valid


def test_poor_weights_still_give_true_bounds():
    found = wb.entry_range("brownian", *AT, THREE)
    poor = {**found.certificate["claims"][0]["proof"], "low": ["1", "1", "1"], "high": ["1/9", "1", "3"]}
    assert not report_on(edited(found.certificate, proof=poor)).valid
    assert report_on(edited(found.certificate, proof=poor, ends=[["-9", "9"], ["-9", "9"]])).valid
    for beside in (
        [["-9", "-5/100"], ["-9", "9"]],
        [["-9", "9"], ["41/100", "9"]],
        [["-9", "9"], ["-9", "40/100"]],
    ):
        assert not report_on(edited(found.certificate, proof=poor, ends=beside)).valid


def scaled(completion, factor, **fields):
    """The certificate of the completion's validity, with its block multiplied in the kernel and in the proof."""
    certificate = wb.is_covariance(completion, on="0:1").certificate
    proof = certificate["claims"][0]["proof"]
    kernel = f"({proof['source']})*(1 - {factor}) + {factor}*({certificate['kernel']})"
    return {**edited(certificate, proof={**proof, **fields}), "kernel": kernel}


def test_a_block_must_be_a_contraction():
    other = from_contraction("brownian", TWO, *AT, [[1]])
    assert report_on(scaled(other, "1/2", contraction=[["1/2"]])).valid
    assert not report_on(scaled(other, "1001/1000", contraction=[["1001/1000"]])).valid
    assert not report_on(scaled(other, "2")).valid


def test_a_block_of_bumps_must_be_small():
    k, omega = wb.kernel("1/(1 + abs(s-t))"), wb.cover(TWO)
    other = two_completions(k, omega, wb.is_unique(k, omega)).upper
    multiple = other.derivation.proof["multiple"]
    assert report_on(scaled(other, "1/2", multiple=f"{multiple}/2")).valid
    assert not report_on(scaled(other, "3", multiple=f"3*{multiple}")).valid


def test_a_block_needs_variances_that_cannot_vanish():
    other = from_contraction("a*min(s,t)", TWO, *AT, [[1]], assume="a > 0")
    certificate = wb.is_covariance(other, on="0:1").certificate
    (allowed,) = certificate["parameters"]
    assert report_on(certificate).valid
    assert "differ from 0" in report_on({**certificate, "parameters": [{**allowed, "has_low": True}]}).failure
