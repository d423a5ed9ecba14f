"""Profiles made of damped waves and of Gaussians, and their spectral density in a form that shows its sign."""

import math
from collections.abc import Iterator

import flint
import sympy

from workbench.checker.algebra.terms import Term
from workbench.checker.rules.covariance.bochner import FREQUENCY, spectral_density
from workbench.continuum.piecewise.separable import separate
from workbench.continuum.proofs import Json
from workbench.continuum.validity.prover import Prover
from workbench.continuum.validity.steps import product_of, rank_one, step, sum_of
from workbench.formulas.algebra import factored, tidy
from workbench.formulas.branches import choose

_FREQUENCY = sympy.Symbol(FREQUENCY.value, positive=True)
_BANDS_PER_OCTAVE = 2


def by_spectrum(prover: Prover, profile: sympy.Expr, lag: sympy.Symbol, clock: sympy.Expr) -> Iterator[Json]:
    waves = [_wave(prover, key, tidy(weight), lag) for key, weight in separate(profile, lag).items()]
    damped = [wave for wave in waves if wave is not None and wave["rate"] != 0]
    undamped = [wave for wave in waves if wave is not None and wave["rate"] == 0]
    if None in waves or not damped or any(wave["degree"] or wave["wave"] == "sin" for wave in undamped):
        return
    atoms = [
        product_of(rank_one(x["weight"]), step("cosine", clock=x["frequency"] * clock)) for x in undamped
    ]
    transform = spectral_density(step("bochner", terms=damped), prover.square)
    symbols = {symbol.name: symbol for symbol in (*prover.trial.parameters, _FREQUENCY)}
    factors = sympy.Mul.make_args(factored(choose(_as_formula(transform, symbols), prover.trial.sign)))
    density = sympy.Mul(*map(_by_powers_of_frequency, factors))
    yield sum_of(
        step("bochner", clock=clock, terms=damped, density=density, frequencies=_bands(prover, factors)),
        *atoms,
    )


def _wave(prover: Prover, key: sympy.Expr, weight: sympy.Expr, lag: sympy.Symbol) -> Json | None:
    """The parts of hⁿ exp(-a hᵖ) cos(bh), or the same with a sine. None for anything else."""
    wave = {
        "weight": weight,
        "degree": 0,
        "rate": sympy.S.Zero,
        "decay": 1,
        "frequency": sympy.S.Zero,
        "wave": "cos",
    }
    exponent = sympy.S.Zero
    for factor in sympy.Mul.make_args(key):
        base, power = factor.as_base_exp()
        if base == lag and power.is_Integer and power > 0:
            wave["degree"] = int(power)
        elif base is sympy.E:
            exponent += power
        elif isinstance(factor, sympy.cos | sympy.sin):
            wave |= {"frequency": tidy(factor.args[0] / lag), "wave": type(factor).__name__}
        elif factor != 1:
            return None
    wave["decay"] = 2 if tidy(exponent / lag).has(lag) else 1
    wave["rate"] = tidy(-exponent / lag ** wave["decay"])
    return None if wave["rate"].has(lag) or wave["frequency"].has(lag) else wave


def _as_formula(term: Term, symbols: dict[str, sympy.Symbol]) -> sympy.Expr:
    """One of the checker's terms, if it is elementary."""
    if term.op == "number":
        return sympy.Rational(int(term.value.numerator), int(term.value.denominator))
    if term.op in ("symbol", "pi"):
        return symbols[term.value] if term.op == "symbol" else sympy.pi
    operations = {"add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow}
    operations |= {f.__name__: f for f in (sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.gamma)}
    if term.op not in operations:
        raise NotImplementedError(term.op)
    return operations[term.op](*(_as_formula(argument, symbols) for argument in term.args))


def _by_powers_of_frequency(factor: sympy.Expr) -> sympy.Expr:
    """A polynomial in the frequency with its coefficients gathered, or its square completed, so that its sign shows."""
    base, exponent = factor.args if factor.is_Pow else (factor, 1)
    if not (base.is_Add and base.is_polynomial(_FREQUENCY)):
        return factor
    coefficients = [tidy(c) for c in sympy.Poly(base, _FREQUENCY).all_coeffs()]
    if len(coefficients) == 3 and coefficients[1] != 0:
        a, b, c = coefficients
        return (a * (_FREQUENCY + tidy(b / (2 * a))) ** 2 + tidy(c - b**2 / (4 * a))) ** exponent
    return sympy.Add(*(c * _FREQUENCY**k for k, c in enumerate(reversed(coefficients)))) ** exponent


def _bands(prover: Prover, factors: tuple[sympy.Expr, ...]) -> list[sympy.Expr]:
    """Frequencies that go past every root of each polynomial factor whose coefficients differ in sign."""
    moduli = []
    for factor in factors:
        if factor.is_Add and factor.is_polynomial(_FREQUENCY):
            coefficients = [prover.problem.sample(c) for c in sympy.Poly(factor, _FREQUENCY).all_coeffs()]
            if any(c > 0 for c in coefficients) and any(c < 0 for c in coefficients):
                moduli += [float(abs(root)) for root in flint.acb_poly(coefficients[::-1]).roots(tol=1e-3)]
    if not moduli:
        return []
    octaves = range(math.floor(math.log2(min(moduli))) - 1, math.ceil(math.log2(max(moduli))) + 1)
    steps = [1 + sympy.Rational(k, _BANDS_PER_OCTAVE) for k in range(_BANDS_PER_OCTAVE)]
    return [sympy.S(2) ** octave * share for octave in octaves for share in steps]
