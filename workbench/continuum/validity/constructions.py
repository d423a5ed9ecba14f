"""Recognising how a formula is built from simple covariances. The checker verifies what is proposed here."""

import functools
import itertools
from collections.abc import Iterator

import sympy

from workbench.continuum.piecewise.branches import Pieces
from workbench.continuum.piecewise.cells import NoClosedForm, Sample, Segment, sign_of
from workbench.continuum.piecewise.separable import separate
from workbench.continuum.proofs import Json, text
from workbench.continuum.validity.shapes import shapes
from workbench.domains.covers import Span
from workbench.formulas.algebra import factored, tidy
from workbench.formulas.branches import choose, has_branches, substitute
from workbench.formulas.constants import size
from workbench.formulas.vocabulary import s, t


def construction(pieces: Pieces, span: Span) -> Json | None:
    return _Recogniser(pieces, span).whole()


def _square(weight: sympy.Expr, feature: sympy.Expr = sympy.S.One) -> Json:
    return {"rule": "square", "weight": text(weight), "feature": text(feature)}


def _combined(rule: str, *steps: Json | None) -> Json | None:
    return None if None in steps else steps[0] if len(steps) == 1 else {"rule": rule, "of": list(steps)}


def _at(formula: sympy.Expr, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
    return substitute(formula, {s: x, t: y})


class _Recogniser:
    """Every formula here is meant for s ≤ t, and is judged at sample points of that triangle."""

    def __init__(self, pieces: Pieces, span: Span) -> None:
        self.pieces, self.span, self.grid = pieces, span, pieces.grid([span])
        self.samples: list[Sample] = []
        cells = [cell for cell in pieces.sample.cells(Segment(*span), self.grid.cuts) if not cell.is_point]
        for cell, share in itertools.product(cells, range(3)):
            outer = pieces.sample.inside(s, cell, share)
            later = outer.cells(Segment(s, span.high), self.grid.around(s))
            self.samples += [outer.inside(t, x, 5 * share) for x in later if not x.is_point]
        self.explain = functools.cache(self._explain)

    def whole(self) -> Json | None:
        def lasting_sign(gate: sympy.Expr) -> int | None:
            signs = {sign_of(sample(gate)) for sample in self.samples}
            return signs.pop() if len(signs) == 1 else None

        upper = choose(self.pieces.expression, lasting_sign)
        return self.explain(upper) or self.explain(factored(upper))

    def _explain(self, formula: sympy.Expr) -> Json | None:
        for attempt in (
            self._rank_one,
            self._product,
            self._named,
            self._markov,
            self._sum,
            self._finite_rank,
        ):
            try:
                if (step := attempt(formula)) is not None:
                    return step
            except (NoClosedForm, ZeroDivisionError):
                continue
        return None

    def _vanishes(self, formula: sympy.Expr) -> bool:
        return all(sample.is_zero(formula) for sample in self.samples)

    def _rank_one(self, formula: sympy.Expr) -> Json | None:
        constant, varying = formula.as_independent(s, t, as_Add=False)
        if varying == 1 or formula == 0:
            return _square(formula) if not self.pieces.sample(formula) < 0 else None
        ((key, feature), *others) = (
            separate(varying, t).items()
            if varying.as_independent(t, as_Add=False)[1].has(s)
            else [varying.as_independent(t, as_Add=False)[::-1]]
        )
        weight = tidy(constant * substitute(key, {t: s}) / feature)
        return (
            None
            if others or weight.has(s) or not self.pieces.sample(weight) > 0
            else _square(weight, feature)
        )

    def _markov(self, formula: sympy.Expr) -> Json | None:
        if has_branches(formula):
            return None
        rising, falling = sympy.expand_power_exp(
            sympy.expand(factored(formula), mul=False, multinomial=False)
        ).as_independent(t, as_Add=False)
        if falling.has(s):
            return None
        falling = falling.xreplace({t: s})
        powers = [x.as_powers_dict() for x in (rising, falling)]
        common = sympy.Mul(
            *(
                b ** min(e, powers[1][b])
                for b, e in list(powers[0].items())
                if b.has(s) and e.is_Integer and powers[1].get(b, s).is_Integer
            )
        )
        sense = sign_of(self.samples[0](falling / common))
        rising, falling = sense * rising / common, sense * falling / common
        if any(
            x(rising) < 0 or x(falling) < 0 or x(tidy((rising / falling).diff(s))) < 0 for x in self.samples
        ):
            return None
        return _combined(
            "product",
            _square(sympy.S.One, common),
            {"rule": "markov", "rising": text(rising), "falling": text(falling)},
        )

    def _named(self, formula: sympy.Expr) -> Json | None:
        for shape, step in shapes(formula, self.samples, self.span, self.grid.lags, self.pieces.expression):
            seen = next((x for x in self.samples if sign_of(x(shape))), None)
            scale = None if seen is None else seen(formula / shape)
            if (
                seen
                and scale is not None
                and scale > 0
                and all((x(formula) - scale * x(shape)).contains(0) for x in self.samples)
            ):
                ratio = tidy(choose(formula / shape, seen.sign))
                return None if ratio.has(s, t) else _combined("product", _square(ratio), step)
        return next(filter(None, self._functions_of_covariances(formula)), None)

    def _functions_of_covariances(self, formula: sympy.Expr) -> Iterator[Json | None]:
        origin = self.span.low

        def centred(x: sympy.Expr) -> sympy.Expr:
            return x - _at(x, origin, s) - _at(x, origin, t) + _at(x, origin, origin)

        if isinstance(formula, sympy.exp):
            exponent = formula.args[0]
            inner = self.explain(exponent)
            yield inner and {"rule": "exponential", "of": inner}
            inner = self.explain(centred(exponent))
            edge = _square(sympy.exp(-_at(exponent, origin, origin)), sympy.exp(_at(exponent, origin, s)))
            yield inner and _combined("product", edge, {"rule": "exponential", "of": inner})
        elif formula.is_Pow and not formula.exp.has(s, t) and self.pieces.sample(formula.exp) < 0:
            base, power = formula.base, text(-formula.exp)
            for rule, level in (
                ("cauchy", tidy(_at(base, origin, origin))),
                ("binomial", base.as_independent(s, t)[0]),
            ):
                if self.pieces.sample(level) > 0 and (
                    rule == "binomial" or self._vanishes(_at(base, s, s) - level)
                ):
                    inner = self.explain(
                        centred(-base / (2 * level)) if rule == "cauchy" else 1 - base / level
                    )
                    yield inner and _combined(
                        "product", _square(level**formula.exp), {"rule": rule, "of": inner, "power": power}
                    )
        elif formula.is_Pow and formula.exp.is_Integer:
            yield _combined("product", *[self.explain(formula.base)] * int(formula.exp))

    def _product(self, formula: sympy.Expr) -> Json | None:
        if not formula.is_Mul:
            return None
        joint = [x for x in formula.args if x.has(s) and x.has(t)]
        mirrored = sympy.Mul(*(x for x in formula.args if x not in joint and _at(x, t, s) in formula.args))
        rest = sympy.Mul(*(x for x in formula.args if x not in joint and _at(x, t, s) not in formula.args))
        parts = [part for part in (mirrored, *joint, rest) if part != 1]
        if not joint and 1 in (mirrored, rest):
            return None
        for count in range(1, min(len(parts), 3)):
            for chosen in itertools.combinations(parts, count):
                step = self.explain(sympy.Mul(*chosen))
                if step and (others := self.explain(sympy.Mul(*(x for x in parts if x not in chosen)))):
                    return _combined("product", step, others)
        return None

    def _sum(self, formula: sympy.Expr) -> Json | None:
        if not formula.is_Add:
            return None
        steps = {term: self.explain(term) for term in formula.args}
        known = [term for term, step in steps.items() if step]
        unknown = sympy.Add(*(term for term, step in steps.items() if not step))
        if unknown == 0:
            return _combined("sum", *steps.values())
        # What is no covariance alone, such as -st, may be one together with a few of the other terms.
        for count in range(min(len(known), 3 if len(known) < 8 else 1)):
            for chosen in itertools.combinations(known, count):
                joined = unknown + sympy.Add(*chosen)
                step = self._named(joined) or self._markov(joined) or self._finite_rank(joined)
                if step:
                    return _combined("sum", step, *(steps[term] for term in known if term not in chosen))
        return None

    def _finite_rank(self, formula: sympy.Expr) -> Json | None:
        """Complete squares in the keys of a symmetric sum of products."""
        if not self._vanishes(formula - _at(formula, t, s)):
            return None
        try:
            rows = {substitute(key, {t: s}): separate(f, s) for key, f in separate(formula, t).items()}
        except NoClosedForm:
            return None
        table = {(x, y): tidy(rows[x].get(y, sympy.S.Zero)) for x in rows for y in rows}
        steps = []
        for pivot in sorted(rows, key=size):
            weight = table[pivot, pivot]
            if self.pieces.sample(weight) > 0:
                steps.append(_square(1 / weight, sympy.Add(*(table[pivot, key] * key for key in rows))))
                table = {
                    (x, y): tidy(c - table[x, pivot] * table[pivot, y] / weight)
                    for (x, y), c in table.items()
                }
        return {"rule": "sum", "of": steps} if all(map(self.pieces.sample.is_zero, table.values())) else None
