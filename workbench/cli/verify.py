"""`workbench verify`: the canonical completion of a kernel, and the two verdicts on it."""

import re
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from workbench.cli.common import JsonOption, PlotOption, print_json
from workbench.cli.proving import (
    TIME_LIMIT,
    AssumeCovarianceOption,
    AssumeOption,
    CertificateOption,
    KernelArgument,
    LatexOption,
    TimeLimitOption,
    echo,
    one_format,
    save_picture,
    shown,
    two_times,
    values_to_draw,
    write_certificate,
)
from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.continuum import BandCompletion, Completion
    from workbench.deadline import Deadline
    from workbench.formulas import Assumptions
    from workbench.kernels import Kernel

_DIGITS = 15


def verify(
    kernel: KernelArgument,
    cover: Annotated[
        str | None,
        typer.Option(
            metavar="INTERVALS", help='As in 0:3/5,2/5:1; or sets of times, as in "0:3/5; 0, 2/5:1".'
        ),
    ] = None,
    band: Annotated[
        str | None, typer.Option(metavar="WIDTH", help="The band |s - t| ≤ WIDTH, in place of a cover.")
    ] = None,
    on: Annotated[
        str | None, typer.Option(metavar="INTERVAL", help="The band's times; 0:1 unless given.")
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="S,T", help="Also give digits of the completion at these two times.")
    ] = None,
    assume: AssumeOption = None,
    assume_covariance: AssumeCovarianceOption = False,
    certificate: CertificateOption = None,
    latex: LatexOption = False,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Complete a kernel exactly; decide whether that recovers it, and uniquely.

    For a different formula on each square, separate the formulas by semicolons.
    """
    from workbench.continuum import PartialCovariance, complete, is_canonical, is_unique
    from workbench.continuum.wording.sentences import as_latex
    from workbench.deadline import Deadline

    one_format(latex, as_json)
    deadline = Deadline(time_limit)
    source, omega, known = _read(kernel, _domain(cover, band, on), assume, deadline)
    times = None if at is None else two_times(at)
    echo(source)
    is_partial = isinstance(source, PartialCovariance)
    questions = {"unique": is_unique} if is_partial else {"canonical": is_canonical, "unique": is_unique}
    # Each search may use half of the time that is left, so that none starves those after it.
    verdicts = {
        name: ask(source, omega, known, time_limit=deadline.part(1 / 2), assume_covariance=assume_covariance)
        for name, ask in questions.items()
    }
    completion = complete(source, omega, known, time_limit=deadline)
    completion.has_closed_form  # noqa: B018 (a search that was put off comes before those below)
    value = None if times is None else _value_at(completion, *times)
    if plot:
        from workbench.plots.continuum import plot_completion

        values = values_to_draw(known)
        drawn = completion.subs(**values) if values else completion
        save_picture(plot_completion(drawn, None if is_partial else drawn.source), values, plot)
    if certificate:
        write_certificate(list(verdicts.values()), certificate)
    two = verdicts["unique"].completions
    kind = next(iter(_described(omega)))
    if as_json:
        answers = {name: verdict.to_json() for name, verdict in verdicts.items()}
        print_json(
            {
                "kernel": str(source),
                "notes": list(source.notes),
                **_described(omega),
                "completion": completion.to_json(),
                **({} if value is None else {"at": value.fields}),
                **answers,
                "two_completions": two and two.to_json(),
            }
        )
    elif latex:
        print(f"Let $K(s,t) = {source.latex()}$ and take the {kind} ${omega.latex()}$.")
        print(f"For $s \\le t$, the canonical completion is\n\\[\n{completion.latex()}\n\\]")
        print(
            *([] if value is None else [as_latex(value.sentence)]),
            *(shown(verdict, latex) for verdict in verdicts.values()),
            *([two.latex()] if two else []),
            sep="\n\n",
        )
    else:
        answers_in_words = [
            *(shown(verdict, latex) for verdict in verdicts.values()),
            *([two] if two else []),
        ]
        digits = [] if value is None else [value.sentence]
        print(f"K(s,t) = {source}\n{kind}: {omega}", completion, *digits, *answers_in_words, sep="\n\n")


def _domain(cover: str | None, width: str | None, on: str | None) -> Any:
    """The text of a cover, or a band."""
    from workbench.domains.regions import as_band, band

    if (cover is None) == (width is None):
        raise InputError("give either --cover, as in 0:3/5,2/5:1, or --band, as in 1/2")
    if width is not None:
        return band(width, on or "0:1")
    if on is not None:
        raise InputError("--on goes with --band; a cover has its own times")
    return as_band(cover) or cover


def _read(
    kernel: str, domain: Any, assume: list[str] | None, deadline: "Deadline"
) -> tuple["Kernel", Any, "Assumptions"]:
    """The kernel, its domain, and all the assumptions."""
    from workbench.continuum.bands.questions import on_band
    from workbench.continuum.reading import on_cliques

    formulas = re.split(r"(?<!\\);", kernel)  # LaTeX has a space \;
    given = formulas if len(formulas) > 1 else kernel
    if isinstance(domain, str):
        source, omega = on_cliques(given, domain, assume, deadline)
        return source, omega, omega.assumptions
    source, known = on_band(given, domain, assume)
    return source, domain, known


def _described(omega: Any) -> dict[str, Any]:
    """The domain for JSON, under the name of its kind."""
    from workbench.continuum import proofs
    from workbench.continuum.reading import listed_cliques
    from workbench.domains.regions import Band

    if isinstance(omega, Band):
        return {"band": {"width": proofs.text(omega.width), "on": proofs.ends(omega.interval)}}
    return {"cover": listed_cliques(omega)}


class _Value(NamedTuple):
    """One value of the completion, in words and for JSON."""

    sentence: str
    fields: dict[str, Any]


def _value_at(completion: "Completion | BandCompletion", first: str, second: str) -> _Value:
    """Guaranteed bounds where there are any, and otherwise numerical evidence."""
    from workbench.continuum import NoClosedForm
    from workbench.continuum.wording.sentences import formula, say, valued
    from workbench.formulas import exact, printing

    x, y = exact(first), exact(second)
    times = {"s": printing.readable(x), "t": printing.readable(y)}
    try:
        bounds = completion.enclose(x, y, digits=_DIGITS)
    except NoClosedForm:
        evidence = completion.approximate(x, y)
        return _Value(say("Evidence, not proof: {}.", evidence), {**times, "evidence": evidence.to_json()})
    sentence = say("${}$.", valued(formula("K⋆({}, {})", x, y), bounds, _DIGITS))
    return _Value(sentence, {**times, "bounds": [f"{end:g}" for end in bounds.decimals()]})
