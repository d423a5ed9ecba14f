"""Each rule at the edge of its hypotheses and just past it, and under random edits of proofs that were found."""

import json
import random
import re
from pathlib import Path

import mpmath
import pytest
import sympy

from tests.validity import known_kernels
from tests.validity.searching import DIGITS, is_semidefinite, posed, proof_of, scattered
from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import signs
from workbench.checker.algebra.terms import Rejected, number
from workbench.checker.rules.covariance.constructions import COVARIANCE_RULES, VARIOGRAM_RULES, square_of
from workbench.checker.rules.covariance.finite import value_at
from workbench.checker.rules.covariance.negative_variance import require_negative_variance
from workbench.checker.rules.covariance.proofs import proved_on

REFUSALS = (Rejected, ValueError)
VERSION_1 = json.loads(Path(__file__).with_name("proofs_of_version_1.json").read_text(encoding="utf-8"))
HAIR = "1/10^20"


def step(rule, **fields):
    return {"rule": rule, **fields}


def square(feature="s", weight="1"):
    return step("square", weight=weight, feature=feature)


SQUARED = step("squared_distance", clock="s")
DISTANCE = step("subordinated", function="power_of_root", power="1", argument="t - s", of=SQUARED)
SUM = step("additive", function="s + 1/2")
OU = step("matern", order=0, clock="s")


def mixture(function, argument="(s-t)^2", of=SQUARED, **fields):
    return step("mixture", function=function, argument=argument, of=of, **fields)


def powered(function, power, argument):
    inner = step("subordinated", function=function, power=power, argument=argument, of=SQUARED)
    return mixture("exponential", f"({argument})^({power})", inner)


def anchored(variogram, section):
    return step("anchored", at="0", section=section, of=variogram)


def wave(weight, degree=0, rate="1", decay=1):
    return {"weight": weight, "degree": degree, "rate": rate, "decay": decay, "frequency": "0", "wave": "cos"}


def spectrum(density, *terms):
    return step("bochner", clock="s", terms=list(terms), density=density, frequencies=[])


def askey(power):
    chain = [
        f"(1-_h)^({power})",
        f"({power})*(1-_h)^({power}-1)",
        f"({power})*({power}-1)*(1-_h)^({power}-2)",
    ]
    return step("polya", clock="s", reach="1", order=0, chain=chain)


def series(function, weight, **fields):
    return step(
        "series", function=function, argument=f"({weight})*s*t", of=square("s", weight), without=0, **fields
    )


def gibbs(weight, shift="0"):
    argument = f"{shift} + ({weight})*(s-t)^2/(s+t+1)"
    fields = {"scale": "s+t+1", "clock": "s", "weight": weight, "shift": shift}
    return step("paciorek", function="exponential", argument=argument, of=SUM, **fields)


def integral(c):
    return step("integrated", formula=f"s*t + ({c})*s", of=square("1"))


# Each step is a function of x, and is a covariance on [0, 1] at x = 0 but not at x = HAIR.
EDGES = {
    "square": lambda x: square("s", f"-{x}"),
    "markov": lambda x: step("markov", rising="1", falling=f"1 + {x}*s"),
    "fractional": lambda x: step("fractional", power=f"2 + {x}", clock="s"),
    "lamperti": lambda x: step("lamperti", power=f"2 + {x}", clock="s"),
    "triangle": lambda x: step("triangle", clock=f"(2 + {x})*s"),
    "power_law": lambda x: step("power_law", power="3/2", clock=f"(2 + {x})*s"),
    "bernoulli": lambda x: step("bernoulli", order=2, clock=f"(1 + {x})*s"),
    "bessel": lambda x: step("bessel", upper=[], lower=[f"1/2 - {x}"], pairs=[], weight="4", clock="s"),
    "averaged bessel": lambda x: step(
        "bessel", upper=[f"1 + {x}"], lower=["1", "1/2"], pairs=[[f"1 + {x}", "1"]], weight="4", clock="s"
    ),
    "modified_bessel": lambda x: step("modified_bessel", order=f"-1/2 - {x}", weight="1", clock="s"),
    "hyperbolic_secant": lambda x: step("hyperbolic_secant", shift=f"1 + {x}", power="1/3", clock="3*s"),
    "von_mises": lambda x: step("von_mises", concentration=f"-{x}", clock="s"),
    "rational spectrum": lambda x: spectrum(f"(2 + {x} - {x}*_w^2)/(1 + _w^2)^2", wave("1"), wave(f"1 + {x}", 1)),
    "gaussian spectrum": lambda x: spectrum(
        f"sqrt(pi)/2*exp(-_w^2/4)*(-{x}/2 + (2 + {x})*_w^2/4)", wave("1", decay=2), wave(f"-2 - {x}", 2, decay=2)
    ),
    "polya": lambda x: askey(f"1 - {x}"),
    "power_of_root": lambda x: powered("power_of_root", f"2 + {x}", "t - s"),
    "power": lambda x: powered("power", f"1 + {x}", "(t - s)^2"),
    "inverse_power": lambda x: mixture("inverse_power", "s + t + 1", SUM, power=f"-{x}"),
    "dagum": lambda x: mixture("dagum", power=f"1 + {x}"),
    "kummer": lambda x: mixture("hypergeometric", upper=[f"1 + {x}"], lower=["1"], pairs=[[f"1 + {x}", "1"]]),
    "gamma_ratio": lambda x: mixture("gamma_ratio", "s + t + 1", SUM, shift=f"-{x}"),
    "multiple": lambda x: anchored(step("multiple", weight=f"-{x}", of=DISTANCE), f"-{x}*s"),
    "reflected": lambda x: anchored(step("reflected", power="3/2", share=f"1 + {x}", clock="s"), f"(2 + {x})*s^(3/2)"),
    "convex_power": lambda x: anchored(step("convex_power", power=f"2 + {x}", clock="s"), f"-s^(2 + {x})"),
    "difference": lambda x: step(
        "difference", function="power", power=f"1 + {x}", larger="s + t + 1", smaller="s + t + 1 - s*t",
        variogram=SUM, of=square(),
    ),
    "paciorek": lambda x: gibbs(f"-{x}"),
    "asin": lambda x: series("asin", f"1 + {x}"),
    "conditioned": lambda x: step("conditioned", at="0", section="exp(-s)", weight=f"1 + {x}", of=OU),
    "integrated": lambda x: integral(f"-{x}"),
    "combined": lambda x: step(
        "combined", on=["0", "2"], terms=[{"weight": "1", "clock": f"(2 + {x})*s"}], of=step("triangle", clock="s")
    ),
}  # fmt: skip


def built_by(construction, proof=None):
    """The formula that a step builds, as a kernel that can be evaluated in either order."""
    proof = proof or {"on": ["0", "1"], "cuts": [], "lags": []}
    scope = Scope(square_of(proof, Scope.read("0", [])).covariance(construction), ())

    def entry(x, y):
        first, second = (number(mpmath.nstr(z, 25)) for z in sorted([x, y]))
        with working_precision(4 * DIGITS):
            ball = enclose(value_at(first, second, scope), {}, {})
        if not ball.is_finite():
            raise Rejected("not defined")
        return mpmath.mpf(ball.mid().str(DIGITS, radius=False))

    return entry


@pytest.mark.parametrize("name", EDGES)
def test_a_rule_holds_up_to_its_edge_and_no_further(name):
    assert is_semidefinite(built_by(EDGES[name]("0")), scattered(0, 1))
    with pytest.raises(Rejected, match=r"sign|negative"):
        built_by(EDGES[name](HAIR))


@pytest.mark.parametrize(
    "construction",
    [
        series("tan", "8/5"),
        series("log", "1"),
        series("hypergeometric", "1/2", upper=["-1/2"], lower=["1"]),
        mixture("inverse_power", power="1"),
        mixture("erfc", "s - t"),
        mixture("exponential", "(s-t)^4"),
        mixture("hypergeometric", upper=["3"], lower=["1"], pairs=[]),
        mixture("exponential", "s*t", square()),
        spectrum("1", wave("-1")),
        spectrum("1/(1 + _w^2)", wave("1", rate="-1")),
        step("polya", clock="s", reach="1", order=0, chain=["1 - _h^2", "2*_h", "0"]),
        step("polya", clock="s", reach="1", order=0, chain=["1/4 - _h", "1", "0"]),
        step("polya", clock="s", reach="1", order=1, chain=["1 - _h^2", "2", "0", "0", "0"]),
        step("averaged", power="1", primitive="sin(_h) + 1", of=step("cosine", clock="s")),
        step("averaged", power="1", primitive="_h + _h^2", of=square("1")),
        step("differentiated", variogram="t - s", of=DISTANCE),
        step("integrated", formula="s*t - 1", of=square("1")),
        step("anchored", at="2", section="2 - s", of=DISTANCE),
        step("anchored", at="0", section="-s", of=DISTANCE),
        step("markov", rising="1", falling="1 + s", wronskian="1"),
        series("asin", "2", margin="1"),
        step("binomial", of=square("s"), power="1", scale="s - 2"),
        step("gamma", clock="s - 1/2"),
        step("riemann_liouville", power="-1/2"),
        SQUARED,
    ],
    ids=lambda construction: json.dumps(construction)[9:70],
)
def test_a_step_with_a_false_hypothesis_is_refused(construction):
    with pytest.raises(REFUSALS):
        built_by(construction)


def test_the_power_law_has_the_least_constant():
    entry, points = (
        built_by(step("power_law", power="3/2", clock="2*s")),
        [sympy.Rational(k * k, 400) for k in range(14)],
    )
    points += [1 - x for x in points]
    assert is_semidefinite(entry, points)
    assert not is_semidefinite(lambda x, y: entry(x, y) - 0.3, points)


@pytest.mark.parametrize(
    ("kernel", "valid"),
    [
        ("s*t + Piecewise((s, Eq(s, t)), (0, True))", True),
        (f"s*t + Piecewise((s - {HAIR}, Eq(s, t)), (0, True))", False),
        ("s*t + Piecewise((1, s > t), (0, True))", False),
        ("s*t + Piecewise((1, Eq(s, t)), (0, s < t))", False),
        ("s*t + Piecewise((1, Eq(abs(s - t), 1)), (0, True))", False),
    ],
)
@pytest.mark.parametrize("by_lag", [False, True])
def test_only_a_nugget_may_be_added(kernel, valid, by_lag):
    proof = {"on": ["0", "1"], "cuts": [], "lags": [], "by_lag": by_lag, "construction": square()}
    if valid:
        assert proved_on(proof, Scope.read(kernel, []))
    else:
        with pytest.raises(Rejected):
            proved_on(proof, Scope.read(kernel, []))


@pytest.mark.parametrize(
    ("kernel", "points"),
    [("s + t", ["0", "1"]), ("s*t^2", ["1", "2"]), (f"1 - {HAIR}*s*t", ["0", "1"]), ("1/(s*t)", ["0"])],
)
def test_a_matrix_that_is_no_covariance_is_refused(kernel, points):
    with pytest.raises(Rejected):
        proved_on({"points": points}, Scope.read(kernel, []))


@pytest.mark.parametrize(
    ("kernel", "points", "vector"),
    [
        ("1 - abs(s - t)", ["0", "2"], ["1", "1"]),
        ("1 - abs(s - t)", ["0", "3"], ["1", "1"]),
        ("cos(s - t)", ["0", "1", "2"], ["1", "-2*cos(1)", "1"]),
        ("Piecewise((1, Eq(s, t)), (-1/2, True))", ["1/3", "sqrt(1/9)", "1"], ["1", "1", "1"]),
    ],
)
def test_a_variance_that_is_zero_or_outside_the_times_refutes_nothing(kernel, points, vector):
    scope = Scope.read(kernel, [])
    with pytest.raises(Rejected):
        require_negative_variance({"points": points, "vector": vector}, scope.intervals([["0", "2"]]), scope)


@pytest.mark.parametrize(
    "hidden",
    [
        "max(0, -1 - s)/s",
        "(max(sin(9*s), 0) - sin(9*s)/2 - sqrt(sin(9*s)^2)/2)/s",
        "(asin(s*t) - asin(s*(t + 1) - s))/s",
    ],
)
def test_a_factor_that_comes_to_zero_hides_no_division_by_zero(hidden):
    proof = {"on": ["0", "1"], "cuts": [], "lags": [], "construction": series("asin", "1")}
    assert proved_on(proof, Scope.read(f"asin(s*t) + {hidden.removesuffix('/s')}", []))
    with pytest.raises(Rejected):
        proved_on(proof, Scope.read(f"asin(s*t) + {hidden}", []))


@pytest.mark.parametrize(
    ("low", "high", "closed", "expected"),
    [
        ("0", "1", False, {1}),
        ("0", "1", True, {0, 1}),
        ("-1", "0", False, {-1}),
        ("0", f"1 + {HAIR}", False, {-1, 0, 1}),
    ],
)
def test_the_sign_of_a_sine(low, high, closed, expected):
    scope = Scope.read(
        "sin(pi*x)", [{"name": "x", "low": low, "high": high, "has_low": closed, "has_high": closed}]
    )
    assert signs(scope.kernel, scope.region) == expected


@pytest.mark.parametrize("stored", VERSION_1, ids=lambda stored: stored["kernel"][:40])
def test_a_proof_of_version_1_still_holds(stored):
    (interval,) = proved_on(stored["proof"], Scope.read(stored["kernel"], stored["parameters"]))
    assert (interval.low, interval.high) == (number(0), number(1))
    with pytest.raises(Rejected):
        proved_on(stored["proof"], Scope.read(f"{stored['kernel']} - {HAIR}", stored["parameters"]))


def steps_of(value):
    if isinstance(value, dict):
        yield from [value] if "rule" in value else []
        value = list(value.values())
    for part in value if isinstance(value, list) else []:
        yield from steps_of(part)


def edited(construction, draws):
    """With one number changed wherever it occurs, so that identities often survive and only a hypothesis fails."""
    written = json.dumps(construction)
    number_in_text = r"(?<![\w/])\d+(?:/\d+)?(?![\w/])(?=[^\"]*\"[,}\]])"
    old = draws.choice(re.findall(number_in_text, written) or ["1"])
    new = draws.choice(["0", "(-1)", "(1/3)", "(5/2)", "3", f"(-{old})", f"({old} + 1/100)"])
    return json.loads(re.sub(number_in_text, lambda found: new if found[0] == old else found[0], written))


def test_whatever_an_edited_proof_builds_is_a_covariance():
    draws, accepted, refused = random.Random(0), 0, 0
    for case in draws.sample([*known_kernels.ANALYTIC, *known_kernels.ROUGH, *known_kernels.KINKED], 40):
        proof = proof_of(case)
        for _ in range(3 if "construction" in proof else 0):
            construction = edited(proof["construction"], draws)
            try:
                holds = is_semidefinite(built_by(construction, proof), scattered(*posed(case)[1][0]))
            except REFUSALS:
                refused += 1
                continue
            assert holds, construction
            accepted += 1
    assert accepted > 20 and refused > 20


def test_every_rule_is_used_by_a_known_kernel_or_by_proofs_of_version_1():
    listed = [*known_kernels.ANALYTIC, *known_kernels.ROUGH, *known_kernels.KINKED, *known_kernels.FAMILIES]
    used = {found["rule"] for case in listed for found in steps_of(proof_of(case))}
    assert {*COVARIANCE_RULES, *VARIOGRAM_RULES} - used == {"cauchy", "exponential", "matern"}
