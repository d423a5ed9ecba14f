"""A kernel together with the sets on which it must be a covariance: proved, refuted or assumed."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import sympy

from workbench.checker import queries
from workbench.continuum import proofs
from workbench.continuum.budget import searching
from workbench.continuum.piecewise.cells import NoClosedForm
from workbench.continuum.proofs import Json
from workbench.continuum.search import Search, Spans, search_for
from workbench.continuum.validity.constructions import construction
from workbench.continuum.validity.indefinite import negative_variance
from workbench.domains.covers import Span
from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import substitute
from workbench.kernels.core import Kernel

# Simple values make readable witnesses; the last two are unlikely to be special in any way.
_SAMPLES = ((0, 4), (1, 10), (2, 97), (3, 997))


class Admission(NamedTuple):
    """Proofs that the kernel is a covariance, and what is `assumed` if they do not cover every square."""

    proofs: list[Json]
    assumed: tuple[str, ...] = ("K is a covariance where it is used",)


@dataclass(frozen=True)
class Setting:
    """`squares` are the sets on which the kernel must be a covariance; `values` are parameters already fixed."""

    kernel: sympy.Expr
    known: Assumptions
    squares: tuple[Spans, ...]
    values: tuple[tuple[sympy.Symbol, sympy.Expr], ...] = field(default=(), compare=False)

    @property
    def search(self) -> Search:
        return search_for(self.kernel, self.known)

    def spans(self, spans: Spans) -> Spans:
        return tuple(span.subs(dict(self.values)) for span in spans)

    def instances(self) -> Iterator["Setting"]:
        """With numbers for the parameters, leaving out those at which the kernel is shown to be no covariance."""
        for instance in self._instances():
            with contextlib.suppress(InputError):
                _admit(instance)
                yield instance

    def admit(self, seconds: float) -> "Admission":
        """InputError if the kernel is shown to be no covariance."""
        try:
            return searching(seconds, lambda: _admit(self))
        except NoClosedForm:
            return Admission([])

    def _instances(self) -> Iterator["Setting"]:
        if not self.known.symbols:
            yield self
            return
        for seed, denominator in _SAMPLES:
            values = self.known.sample(seed, denominator)
            squares = tuple(tuple(span.subs(values) for span in square) for square in self.squares)
            yield Setting(substitute(self.kernel, values), Assumptions(), squares, tuple(values.items()))


@functools.lru_cache(maxsize=256)
def _admit(setting: Setting) -> Admission:
    if not setting.squares:
        return Admission([])
    if whole := _proof(setting, tuple(span for square in setting.squares for span in square)):
        return Admission([whole], ())
    found = [_proof(setting, square) if len(setting.squares) > 1 else None for square in setting.squares]
    refusals = []
    for instance in setting._instances():
        try:
            for square, proof in zip(instance.squares, found, strict=True):
                if proof is None:
                    _refuse_if_indefinite(instance, square)
            proved = [proof for proof in found if proof]
            return Admission(proved, ()) if all(found) else Admission(proved)
        except InputError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _proof(setting: Setting, spans: Spans) -> Json | None:
    try:
        search = setting.search
        ends = search.sample.sorted(end for span in spans for end in span)
        hull = Span(ends[0], ends[-1] if len(ends) > 1 else ends[0] + 1)
        if built := construction(search.pieces, hull):
            proof = {
                "on": proofs.ends(hull),
                **proofs.grid(search.pieces.grid([hull])),
                "construction": built,
            }
            search.require(queries.is_covariance, proof)
            return proof
    except (ArithmeticError, RecursionError):
        pass
    return None


def _refuse_if_indefinite(instance: Setting, square: Spans) -> None:
    witness = negative_variance(Kernel(instance.kernel), instance.search.pieces, square)
    if witness is not None:
        where = ", ".join(map(str, square)) + "".join(
            f" for {name} = {value}" for name, value in instance.values
        )
        raise InputError(f"the formula is not a covariance on {where}: {witness}", witness._asdict())
