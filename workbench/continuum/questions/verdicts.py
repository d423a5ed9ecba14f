"""A verdict about a kernel, as text, as JSON, and as a statement and proof in LaTeX."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sympy

from workbench import verdict
from workbench.continuum.contractions.two import TwoCompletions
from workbench.continuum.parameters.cases import Cases
from workbench.continuum.solvers.predictor import Predictor
from workbench.continuum.wording.sentences import Sentence, as_latex, mathematics, say
from workbench.domains.covers import Span
from workbench.formulas.printing import readable

_PREDICTORS_IN_TEXT, _PREDICTORS_IN_A_PROOF = 2, 6


class Argument(NamedTuple):
    """The words around the predictors of a proof: what is given, what is asserted, the theorem, and the conclusion."""

    hypothesis: Sentence
    assertion: Sentence
    theorem: Sentence
    conclusion: Sentence


@dataclass(frozen=True, repr=False)
class Verdict(verdict.Verdict):
    """Proved, with a `certificate`; refuted, with a `witness` and a `refutation`; or undecided, with `evidence`.

    `predictors` are the best linear predictions that the answer rests on. For uniqueness, `determined_by` is the
    interval that determines the process, and a witness is a pair: one on the left and one on the right.

    >>> import workbench as wb
    >>> verdict = wb.is_unique("s*t + s^2*t^2", "0:3/5, 2/5:1")
    >>> verdict.status, bool(verdict), str(verdict.determined_by)
    ('proved', True, '[0, 3/5]')
    """

    determined_by: Span | None = None
    predictors: tuple[Predictor, ...] = ()
    argument: Argument | None = None
    find_cases: Callable[[], Cases | None] | None = field(default=None, compare=False)
    find_completions: Callable[[], TwoCompletions | None] | None = field(default=None, compare=False)

    @functools.cached_property
    def completions(self) -> TwoCompletions | None:
        """For "not unique" on a cover by intervals, two completions; None if no formula is found. Made on first use.

        >>> import workbench as wb
        >>> lower, upper = wb.is_unique("min(s,t)", "0:1/2, 1/2:1").completions
        >>> lower("1/4", "3/4"), upper("1/4", "3/4")
        (1/4 - sqrt(2)/8, sqrt(2)/8 + 1/4)
        """
        return None if self.find_completions is None else self.find_completions()

    @functools.cached_property
    def cases(self) -> Cases | None:
        """`holds_for`, with its `parameters` and the `certificate` of both sides. It is worked out on first use."""
        return None if self.find_cases is None else self.find_cases()

    @property
    def holds_for(self) -> sympy.Set | None:
        """Exactly the allowed parameters for which the claim is true; None without parameters, or a proof.

        >>> import workbench as wb
        >>> wb.is_canonical("exp(-|s-t|) + c*exp(-2*|s-t|)", "0:3/5, 2/5:1", assume="c >= -1/2").holds_for
        {-1/2, 0}
        """
        return None if self.cases is None else self.cases.holds_for

    def where_it_holds(self) -> list[Sentence]:
        """A sentence on `holds_for`, if it adds to the status."""
        if self.status == "proved" or self.cases is None:
            return []
        names, values = self.cases.parameters, self.cases.holds_for
        if values is sympy.S.EmptySet:
            return [say("The claim holds for no allowed value of the parameters.")]
        subject = names[0] if len(names) == 1 else sympy.Tuple(*names)
        shown = mathematics(_in_symbols(values), sympy.latex(values))
        return [
            say(
                "The claim holds exactly for ${} ∈ {}$.",
                mathematics(str(subject), sympy.latex(subject)),
                shown,
            )
        ]

    def explanation(self) -> list[str]:
        lines = [self.reason, *self._predictions(_PREDICTORS_IN_TEXT)]
        lines += [f"Evidence, not proof: {self.evidence}."] if self.evidence else []
        return lines + [say("Assumed: {}.", assumption) for assumption in self.assumptions]

    def latex(self) -> str:
        """A proposition and its proof, for a document that loads amsmath; for an undecided verdict, a paragraph."""
        if self.argument is None:
            return " ".join(
                [f"\\textbf{{{as_latex(self.claim)}: {self.status}.}}", *map(as_latex, self.explanation())]
            )
        hypothesis, assertion, theorem, conclusion = self.argument
        assumed = [say("Suppose that {}.", assumption) for assumption in self.assumptions]
        shown = self.predictors[:_PREDICTORS_IN_A_PROOF]
        justifications = dict.fromkeys(predictor.justify() for predictor in shown)
        if len(justifications) == len(shown):
            steps = [x for predictor in shown for x in (predictor.describe(), predictor.justify())]
        else:
            steps = [*self._predictions(_PREDICTORS_IN_A_PROOF), *justifications]
        statement = " ".join(map(as_latex, [hypothesis, *assumed, assertion]))
        proof = "\n".join(as_latex(sentence) for sentence in [theorem, *steps, conclusion] if sentence)
        return (
            f"\\par\\medskip\\noindent\\textbf{{Proposition.}} {statement}\n\n"
            f"\\smallskip\\noindent\\textit{{Proof.}} {{\\sloppy {proof}\\hfill\\textsc{{q.e.d.}}\\par}}"
        )

    def _repr_markdown_(self) -> str:
        return " ".join([f"**{as_latex(self.claim)}: {self.status}.**", *map(as_latex, self.explanation())])

    def _repr_latex_(self) -> str:
        return self.latex()

    def to_json(self) -> dict[str, Any]:
        witnesses = self.witness if type(self.witness) is tuple else (self.witness,)
        return {
            **super().to_json(),
            "witnesses": [witness.to_json() for witness in witnesses if witness is not None],
            "predictors": [str(predictor.describe()) for predictor in self.predictors],
            "evidence": self.evidence and self.evidence.to_json(),
            "determined_by": self.determined_by and [readable(end) for end in self.determined_by],
            "holds_for": None if self.holds_for is None else str(self.holds_for),
            "certificate": self.certificate,
            "refutation": self.refutation,
        }

    def _predictions(self, most: int) -> list[Sentence]:
        lines = [predictor.describe() for predictor in self.predictors[:most]]
        if len(self.predictors) > most:
            lines.append(
                say("The certificate has {} more predictions of this kind.", len(self.predictors) - most)
            )
        return lines


def _in_symbols(values: sympy.Set) -> str:
    """A set as a mathematician writes it, on one line."""
    if isinstance(values, sympy.Union):
        return " ∪ ".join(map(_in_symbols, values.args))
    if isinstance(values, sympy.ProductSet):
        factors = (f"({_in_symbols(x)})" if x.is_Union else _in_symbols(x) for x in values.args)
        return " × ".join(factors)
    if isinstance(values, sympy.Interval):
        ends = f"{values.start}, {values.end}".replace("oo", "∞")
        return ("(" if values.left_open else "[") + ends + (")" if values.right_open else "]")
    if isinstance(values, sympy.ConditionSet):
        return f"{{{values.sym} : {values.condition}}}"
    return str(values)
