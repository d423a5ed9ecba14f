"""A verdict about a kernel, as text, as JSON, and as a statement and proof in LaTeX."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from workbench import verdict
from workbench.continuum.solvers.predictor import Predictor
from workbench.continuum.wording.sentences import Sentence, as_latex, say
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
    interval that determines the process, and a witness is a pair: one on the left and one on the right. `holds_for`
    is the set of all allowed values of the parameters for which the claim is true, where that set has been proved.

    >>> import workbench as wb
    >>> verdict = wb.is_unique("s*t + s^2*t^2", "0:3/5, 2/5:1")
    >>> verdict.status, bool(verdict), str(verdict.determined_by)
    ('proved', True, '[0, 3/5]')
    """

    determined_by: Span | None = None
    predictors: tuple[Predictor, ...] = ()
    argument: Argument | None = None
    holds_for: sympy.Set | None = None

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
