"""A certificate of a false statement is rejected, while its nearest true neighbour is accepted."""

import copy

import pytest

import workbench as wb
from tests.checker import written
from tests.checker.written import BEYOND, analyticity, atom, canonical, representer, segment
from workbench.checker import recheck

COVER = "0:3/5, 2/5:1"
INTEGRATED = "min(s,t)^2*(3*max(s,t) - min(s,t))/6"
TANGENT = atom("3/5", "1"), atom("3/5", "s - 3/5", 1, "left")


def changed(certificate, path, value):
    result = inner = copy.deepcopy(certificate)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value(inner[path[-1]]) if callable(value) else value
    return result


STEP = ("claims", 0, "proof", "overlaps", 0, "steps", 0)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ((*STEP, "atoms", 0, "weight"), lambda weight: f"{weight} + 1/10^250"),
        ((*STEP, "atoms", 0, "at"), "1/2"),
        ((*STEP, "atoms"), lambda atoms: atoms[:1]),
        ((*STEP, "for", "high"), "99/100"),
        ((*STEP, "for", "has_high"), False),
        (STEP[:-1], []),
        (STEP[:-3], []),
        (("kernel",), lambda kernel: f"{kernel} + s*t/10^250"),
        (("kernel",), lambda kernel: f"{kernel} + Piecewise((1, Eq(s, 1/7) & Eq(t, 6/7)), (0, True))"),
        (("cover", 1, 0), "3/5"),
        (("cover", 1, 1), "2"),
        (("cover",), lambda cover: cover[::-1]),
        (("claims", 0, "claim"), "unique"),
        (("claims", 0, "claim"), "not canonical"),
        (("claims",), []),
    ],
)
def test_a_changed_proof_fails(path, value):
    certificate = wb.is_canonical("matern32", COVER).certificate
    assert recheck(certificate)
    assert not recheck(changed(certificate, path, value))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("kernel",), "min(s,t)"),
        (("claims", 0, "proof", "other"), "1/2"),
        (("claims", 0, "proof", "other"), "2"),
        (("claims", 0, "proof", "steps", 0, "atoms"), []),
        (("claims", 0, "proof", "steps", 0, "densities"), []),
        (("claims", 0, "proof", "steps", 0, "densities", 0, "primitives"), ["0"]),
        (("claims", 0, "proof", "steps", 0, "densities", 0, "on"), ["0", "3/5"]),
    ],
)
def test_a_changed_refutation_fails(path, value):
    certificate = wb.is_canonical("min(s,t) + s^2*t^2", COVER).refutation
    assert recheck(certificate)
    assert not recheck(changed(certificate, path, value))


def test_a_derivative_the_process_does_not_have():
    assert recheck(canonical(INTEGRATED, representer(BEYOND, *TANGENT)))
    # Beside its end, 3/5, these weights match every coefficient of the kernel.
    step = representer(BEYOND, atom("3/5", "1"), atom("3/5", "(s^2 - 9/25)*5/6", 1, "right"))
    assert "interval beside" in recheck(canonical("min(s,t) + s^2*t^2", step, cuts=["1"])).failure
    step = changed(step, ("atoms", 1, "side"), "left")
    assert "no derivative of order 1" in recheck(canonical("min(s,t) + s^2*t^2", step)).failure


def test_a_second_derivative_needs_more_than_a_first():
    step = representer(BEYOND, *TANGENT, atom("3/5", "0", 2, "left"))
    assert "no derivative of order 2" in recheck(canonical(INTEGRATED, step)).failure


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_derivative_that_the_given_set_does_not_know(side):
    step = representer(segment("9/10"), atom("1/2", "1"), atom("1/2", "2/5", 1, side))
    lengthened = ["2/5", "1/2"] if side == "left" else ["1/2", "3/5"]
    alone = recheck(written.independent(INTEGRATED, "9/10", "1/5", [["1/2", "1/2"]], step))
    assert "does not hold an interval beside 1/2" in alone.failure
    # To the right of 1/2 the derivative is admissible, but it no longer reproduces the kernel.
    assert recheck(written.independent(INTEGRATED, "9/10", "1/5", [lengthened], step)).valid == (
        side == "left"
    )


def test_a_value_outside_the_given_set():
    assert recheck(canonical("min(s,t)", representer(BEYOND, atom("3/5", "1"))))
    assert not recheck(canonical("1 - abs(s-t)", representer(BEYOND, atom("s", "1"))))


def test_a_weight_with_a_pole():
    step = representer(BEYOND, atom("3/5", "(s - 4/5)/(s - 4/5)"))
    assert "not proved to be defined" in recheck(canonical("min(s,t)", step)).failure


@pytest.mark.parametrize(
    ("kernel", "formula", "on", "valid"),
    [
        ("exp(-(s-t)^2)", None, ["0", "1"], True),
        ("1/(2 - s*t)", None, ["0", "1"], True),
        ("1/(1 - s*t)", None, ["0", "1"], False),
        ("1 - sqrt((s-t)^2)", None, ["0", "1"], False),
        ("1 - ((s-t)^2)^(3/4)", None, ["0", "1"], False),
        ("1 - abs(s-t)", "1 - t + s", ["0", "1"], False),
        ("1 + Piecewise((1, Eq(s, t)), (0, True))", "1", ["0", "1"], True),
        ("1 + Piecewise((1, Eq(s, t)), (1/2, Eq(abs(s-t), 1)), (0, True))", "1", ["0", "1"], False),
        ("exp(-(s-t)^2)", None, ["2/5", "1"], False),
    ],
)
def test_the_hypothesis_of_analyticity(kernel, formula, on, valid):
    assert recheck(canonical(kernel, analyticity(BEYOND, on, formula or kernel))).valid == valid


def test_a_point_does_not_determine_an_analytic_process():
    step = analyticity(segment("1"), ["0", "1"], "cos(s-t)")
    assert recheck(written.independent("cos(s-t)", "1", "0", [["1/2", "3/5"]], step))
    assert not recheck(written.independent("cos(s-t)", "1", "0", [["1/2", "1/2"]], step))


def test_a_proof_must_hold_for_every_allowed_parameter():
    def markov(low):
        step = representer(segment("1"), atom("1/2", "(1 - a)/(1/2 - a)"))
        allowed = [written.parameter("a", low, "2")]
        return written.independent("(s-a)*(t-a)", "1", "0", [["1/2", "1/2"]], step, parameters=allowed)

    assert recheck(markov("1/2"))
    assert not recheck(markov("0"))


def square(feature, weight="1"):
    return {"rule": "square", "weight": weight, "feature": feature}


def markov(rising, falling):
    return {"rule": "markov", "rising": rising, "falling": falling}


def fractional(power):
    return f"s^({power}) + t^({power}) - abs(s-t)^({power})", {
        "rule": "fractional",
        "clock": "s",
        "power": power,
    }


@pytest.mark.parametrize(
    ("kernel", "construction", "end", "valid"),
    [
        ("s*t", square("s"), "1", True),
        ("-s*t", square("s", "-1"), "1", False),
        ("-s*t", square("s*sqrt(-1)"), "1", False),
        ("min(s,t)*(1 - max(s,t))", markov("s", "1 - s"), "1", True),
        ("min(s,t)*(1 - max(s,t))", markov("s", "1 - s"), "2", False),
        ("max(s,t)", markov("1", "s"), "1", False),
        ("1 - abs(s-t)", {"rule": "triangle", "clock": "s"}, "2", True),
        ("1 - abs(s-t)", {"rule": "triangle", "clock": "s"}, "201/100", False),
        (*fractional("3/2"), "1", True),
        (*fractional("5/2"), "1", False),
        ("1/(1 - s*t)", {"rule": "binomial", "of": square("s"), "power": "1"}, "1/2", True),
        ("1 - s*t", {"rule": "binomial", "of": square("s"), "power": "-1"}, "1/2", False),
        ("1/(1 - (s+2)*(t+2))", {"rule": "binomial", "of": square("s + 2"), "power": "1"}, "1", False),
    ],
)
def test_constructions_of_covariances(kernel, construction, end, valid):
    proof = {"on": ["0", end], "cuts": [], "lags": [], "construction": construction}
    report = recheck(
        written.certificate(kernel, "canonical", {"overlaps": []}, [["0", end]], covariance=[proof])
    )
    assert report.valid == valid
    assert not any(finding.assumptions for finding in report.findings)


def test_a_covariance_on_a_shorter_interval_stays_an_assumption():
    proof = {"on": ["0", "1"], "cuts": [], "lags": [], "construction": {"rule": "triangle", "clock": "s"}}
    claim = written.certificate(
        "1 - abs(s-t)", "canonical", {"overlaps": []}, [["0", "9"]], covariance=[proof]
    )
    assert recheck(claim).findings[0].assumptions == ("K is a covariance on each square of the cover",)


@pytest.mark.parametrize("exponent", ["a", "a + 1 - s", "a + s - 1"])
def test_a_power_of_a_hidden_zero_does_not_divide(exponent):
    # The base is 0 and the kernel is 2a + 2; but multiplied by the base, the kernel multiplies out to 0.
    base, other = "((sqrt(a^2 + 2*a + 1) - a - 1)^2)", "sqrt(a^2 + 2*a + 1) + a + 1"
    kernel = f"{other} + {base}^({exponent} - 1)*{base} - {base}^({exponent})".replace(" s", " s*t")
    assert not recheck(written.no_variance(kernel, parameters=[written.parameter("a", "1")]))


@pytest.mark.parametrize("kernel", ["a/sin(a)", "a*s*t/a", "max(0, a)/a", "sign(s-t)^2/(s-t)^2"])
def test_zero_over_zero_is_not_zero(kernel):
    about = {"parameters": [written.parameter("a")], "values": {"a": "0"}}
    assert recheck(written.no_variance("a*s*t", **about))
    assert "not proved to be defined" in recheck(written.no_variance(kernel, **about)).failure


@pytest.mark.parametrize("kernel", ["0 # + min(s,t)", "(0 #\r1 + \n*s)", "0 \\\n*s", "False", "0x0"])
def test_a_formula_cannot_be_shown_as_another(kernel):
    assert recheck(written.no_variance("0"))
    assert "malformed" in recheck(written.no_variance(kernel)).failure
