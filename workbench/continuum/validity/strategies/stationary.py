"""Formulas φ(h) in the difference h = f(t) - f(s) of a clock's readings."""

from collections.abc import Iterator

import flint
import sympy

from workbench.continuum.proofs import Json
from workbench.continuum.validity.forms import at, clock_of, joint_parts, terms_of
from workbench.continuum.validity.prover import GIVING_UP, Prover
from workbench.continuum.validity.steps import product_of, rank_one, step, sum_of
from workbench.continuum.validity.strategies.spectra import by_spectrum
from workbench.formulas.algebra import factored, tidy
from workbench.formulas.branches import choose, has_branches, substitute
from workbench.formulas.constants import size
from workbench.formulas.evaluation import enclose
from workbench.formulas.vocabulary import s, t

h = sympy.Symbol("_h", positive=True)
_POLYA_ORDERS = range(4)  # up to Wendland's kernel with six derivatives
_SMALL_LAG = 2.0**-40  # a lag at which the first piece of a profile holds
_SHARES_OF_REACH = (0.001, 0.1, 0.5, 0.9)
_LONGEST_DERIVATIVE = 150  # nodes; the sign of a longer one is hardly ever proved


def stationary(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """Each criterion for a profile in turn."""
    for clock, profile in _profiles(prover, formula):
        for criterion in (_spectral, _polya, _power_law, _bernoulli, _averaged):
            try:
                yield from criterion(prover, profile, clock)
            except GIVING_UP:
                continue


def _profiles(prover: Prover, formula: sympy.Expr) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    """A clock f and φ, such that the formula is φ(|f(t) - f(s)|)."""
    profile = at(formula, 0, h)
    if prover.trial.vanishes(formula - _at_lag(profile, t - s)):
        yield s, profile
        return
    for part in joint_parts(formula):
        if not part.is_Add:
            continue
        moving = part.as_independent(s, t, as_Add=True)[1]
        if (clock := clock_of(moving)) is None:
            continue
        clock = -clock if prover.trial.sign(moving) == -1 else clock
        # Solve f(s) = 0 and f(t) = h for the clock's largest term.
        weight, largest = max(terms_of(clock), key=size).as_independent(s, as_Add=False)
        at_start = sympy.expand_mul(largest - clock / weight)
        profile = substitute(formula, {largest: at_start, at(largest, t, t): h / weight + at(at_start, t, t)})
        if not profile.has(s, t):
            yield clock, profile.replace(sympy.Abs, sympy.Abs)
            return


def _at_lag(profile: sympy.Expr, lag: sympy.Expr) -> sympy.Expr:
    return substitute(profile, {h: lag})


def _length(prover: Prover, clock: sympy.Expr) -> sympy.Expr:
    start, end = (at(clock, x, x) for x in prover.span)
    return end - start


def _of_clock(prover: Prover, profile: sympy.Expr, clock: sympy.Expr) -> Json | None:
    return prover.covariance(prover.trial.simplified(_at_lag(profile, at(clock, t, t) - clock)))


def in_the_lag(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """The same kernel, spelled in the lag alone."""
    for clock, profile in _profiles(prover, formula):
        if found := _of_clock(prover, profile, clock):
            yield found


def _spectral(prover: Prover, profile: sympy.Expr, clock: sympy.Expr) -> Iterator[Json]:
    if profile.has(sympy.exp, sympy.cosh, sympy.sinh) and not has_branches(profile):
        yield from by_spectrum(prover, profile, h, clock)


def _polya(prover: Prover, profile: sympy.Expr, clock: sympy.Expr) -> Iterator[Json]:
    first_piece, reaches = _first_piece(prover, profile, clock)
    for reach in reaches:
        vanishes_there = prover.trial.vanishes(_at_lag(first_piece, reach))
        for order in _POLYA_ORDERS if vanishes_there else range(1):
            if chain := _polya_chain(prover, first_piece, reach, order):
                yield step("polya", clock=clock, reach=reach, order=order, chain=chain)


def _first_piece(
    prover: Prover, profile: sympy.Expr, clock: sympy.Expr
) -> tuple[sympy.Expr, list[sympy.Expr]]:
    """The formula for small lags, and the lags from which it may be continued by a constant."""
    gates = []

    def sign_near_zero(gate: sympy.Expr) -> int:
        gates.append(gate)
        return 1 if enclose(gate, {**prover.trial.parameters, h: flint.arb(_SMALL_LAG)}) > 0 else -1

    piece = choose(profile, sign_near_zero)
    if gates:
        return piece, _positive_roots(prover, gates)
    factors = sympy.Mul.make_args(factored(piece) if piece.is_polynomial(h) else piece)
    return piece, [_length(prover, clock), *_positive_roots(prover, [x.as_base_exp()[0] for x in factors])]


def _polya_chain(prover: Prover, piece: sympy.Expr, reach: sympy.Expr, order: int) -> list[sympy.Expr] | None:
    """The profile and its images in Pólya's criterion, factored to show their signs, unless one is seen negative."""
    values = prover.trial.parameters
    lags = [enclose(reach, values) * share for share in _SHARES_OF_REACH]
    images, last = [], piece
    for index in range(2 * order + 2):
        last = -last.diff(h) / (h if index < order else 1)
        if size(last) > _LONGEST_DERIVATIVE or any(enclose(last, {**values, h: lag}) < 0 for lag in lags):
            return None
        last = factored(last) if order else last
        images.append(last)
    return [piece, *map(factored, images)]


def _positive_roots(prover: Prover, formulas: list[sympy.Expr]) -> list[sympy.Expr]:
    """Of those formulas that are linear in the lag."""
    linear = [x for x in formulas if x.has(h) and not x.diff(h).has(h)]
    roots = dict.fromkeys(tidy(-_at_lag(x, sympy.S.Zero) / x.diff(h)) for x in linear)
    return [root for root in roots if prover.trial.sign(root) == 1]


def _power_law(prover: Prover, profile: sympy.Expr, clock: sympy.Expr) -> Iterator[Json]:
    """c - a hᵅ is the power law with the least constant for the interval, plus a constant."""
    if has_branches(profile):
        return
    level, rest = sympy.expand_mul(profile).as_independent(h, as_Add=True)
    slope, power = (-rest).as_coeff_exponent(h)
    if slope.has(h) or prover.trial.sign(2 - power) != 1 or prover.trial.sign(power) != 1:
        return
    radius = _length(prover, clock) / 2
    weight, least = (
        slope * radius**power,
        sympy.gamma((1 + power) / 2) * sympy.gamma(1 - power / 2) / sympy.sqrt(sympy.pi),
    )
    law = (
        step("triangle", clock=clock / radius)
        if power == 1
        else step("power_law", clock=clock / radius, power=power)
    )
    yield sum_of(product_of(rank_one(weight), law), rank_one(level - weight * least))


def _bernoulli(prover: Prover, profile: sympy.Expr, clock: sympy.Expr) -> Iterator[Json]:
    """A polynomial's two highest terms fix the period and weight of a Bernoulli polynomial to take from it."""
    if not profile.is_polynomial(h):
        return
    coefficients = sympy.Poly(profile, h).all_coeffs()
    order, is_odd = divmod(len(coefficients) - 1, 2)
    if is_odd or not order or coefficients[1] == 0:
        return
    period = tidy(-coefficients[1] / (order * coefficients[0]))
    multiple = tidy(coefficients[0] * period ** (2 * order))
    rest = sympy.expand(profile - multiple * sympy.bernoulli(2 * order, h).xreplace({h: h / period}))
    if prover.trial.sign(period) == 1 and (others := _of_clock(prover, rest, clock)):
        periodic = step("bernoulli", order=order, clock=clock / period)
        yield sum_of(product_of(rank_one((-1) ** (order + 1) * multiple), periodic), others)


def _written_out(series: sympy.hyper) -> sympy.Expr:
    """The remainder of an elementary series, such as (1 - cos x)/x², in elementary functions."""
    is_remainder = tuple(series.ap) in ((), (1,)) and all((2 * b).is_Integer for b in series.bq)
    written = sympy.hyperexpand(sympy.hyper(*series.args)) if is_remainder else series
    return series if written.has(sympy.I, sympy.hyper, sympy.besselj, sympy.besseli) else written


def _averaged(prover: Prover, profile: sympy.Expr, clock: sympy.Expr) -> Iterator[Json]:
    """G(h)/hᵏ is an average over scales of G′(h)/h^(k-1)."""
    if clock != s or has_branches(profile):
        return
    profile = profile.replace(sympy.sinc, lambda x: sympy.sin(x) / x)
    profile = profile.replace(lambda node: isinstance(node, sympy.hyper), _written_out)
    terms = sympy.Add.make_args(sympy.expand_mul(profile))
    exponents = [term.as_powers_dict().get(h, sympy.S.Zero) for term in terms]
    power = -min(exponents, key=lambda exponent: float(prover.problem.sample(sympy.S(exponent))))
    if prover.trial.sign(sympy.S(power)) == 1:
        primitive = sympy.Add(*(term * h**power for term in terms))
        averaged = sympy.expand_mul(primitive.diff(h) * h ** (1 - power))
        squares = {x**2: sympy.cosh(x.args[0]) ** 2 - 1 for x in averaged.atoms(sympy.sinh)}
        if inner := _of_clock(prover, sympy.expand_mul(averaged.xreplace(squares)), s):
            yield step("averaged", power=sympy.S(power), primitive=primitive, of=inner)
