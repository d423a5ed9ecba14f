"""The commands about norms, and all completions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
    refusing,
    save_certificate,
    save_picture,
    two_times,
)

if TYPE_CHECKING:
    from workbench.kernels import Kernel

CoverOption = Annotated[str, typer.Option(metavar="INTERVALS", help="As in 0:3/5,2/5:1.")]
AtOption = Annotated[str, typer.Option(metavar="S,T", help="Two times, as in 1/5,9/10.")]
DigitsOption = Annotated[int, typer.Option(help="The digits aimed at where there is no closed form.")]


def norm(
    kernel: KernelArgument,
    function: Annotated[str, typer.Argument(metavar="FUNCTION", help="A formula in t.")],
    on: Annotated[str, typer.Option(metavar="INTERVALS", help="An interval, or a cover for H(K⋆).")] = "0:1",
    digits: DigitsOption = 15,
    assume: AssumeOption = None,
    assume_covariance: AssumeCovarianceOption = False,
    certificate: CertificateOption = None,
    latex: LatexOption = False,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Give the squared norm of a function in a kernel's space, or prove it infinite."""
    from workbench.continuum import certified_norm

    one_format(latex, as_json)
    source, omega = _read(kernel, on, assume, time_limit)
    found = certified_norm(source, function, omega, None, digits, time_limit, assume_covariance)
    if plot:
        from workbench.plots.norms import plot_functions

        title = f"Squared norm {float(found.value):.6g}" if not found.cover.assumptions.symbols else ""
        save_picture(plot_functions({"f": found.function}, found.cover, title), {}, plot)
    _report(found, source, certificate, latex, as_json)


def entry_range(
    kernel: KernelArgument,
    cover: CoverOption,
    at: AtOption,
    completions: Annotated[
        bool, typer.Option("--completions", help="Give completions that attain the ends.")
    ] = False,
    digits: DigitsOption = 15,
    assume: AssumeOption = None,
    assume_covariance: AssumeCovarianceOption = False,
    certificate: CertificateOption = None,
    latex: LatexOption = False,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Give the least and the greatest value of an entry over all completions."""
    from workbench import continuum

    one_format(latex, as_json)
    source, omega = _read(kernel, cover, assume, time_limit)
    found = continuum.entry_range(source, *two_times(at), omega, None, digits, time_limit, assume_covariance)
    attaining: dict[str, Any] = (
        dict(zip(("least", "greatest"), found.completions(time_limit), strict=True)) if completions else {}
    )
    if plot:
        from workbench.plots.norms import plot_range

        save_picture(plot_range(found), {}, plot)
    listed = {"completions": {end: x.to_json() for end, x in attaining.items()}} if completions else {}
    _report(found, source, certificate, latex, as_json, listed)
    for end, completion in () if as_json else attaining.items():
        shown = f"\\[\n{completion.latex()}\n\\]" if latex else completion
        print(f"\nThe {end} value is that of\n{shown}")


def variational(
    kernel: KernelArgument,
    cover: CoverOption,
    at: AtOption,
    trial: Annotated[
        str | None, typer.Option(metavar="FUNCTION", help="A formula in t. By default, the maximiser.")
    ] = None,
    digits: DigitsOption = 15,
    assume: AssumeOption = None,
    assume_covariance: AssumeCovarianceOption = False,
    latex: LatexOption = False,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Give the lower bound on the canonical completion that a trial function proves."""
    from workbench.continuum import variational_bound, variational_maximiser
    from workbench.continuum.norms.certifying import in_words, value_as_json
    from workbench.continuum.norms.times import times_in
    from workbench.continuum.wording.sentences import formula, say
    from workbench.formulas.printing import readable
    from workbench.kernels.reading import function_of_time

    one_format(latex, as_json)
    source, omega = _read(kernel, cover, assume, time_limit)
    x, y = times_in(omega, *two_times(at))
    if trial is None:
        name, function = "maximiser", variational_maximiser(source, x, y, omega, None, time_limit)
    else:
        name, ((_, function), _) = "trial function", function_of_time(trial, omega.assumptions)
    bound = variational_bound(source, x, y, trial, omega, None, digits, time_limit, assume_covariance)
    if plot:
        from workbench.plots.norms import plot_functions

        save_picture(
            plot_functions({name: function}, omega, f"The variational formula at ({x}, {y})"), {}, plot
        )
    sentence = say(
        "The {} $f(t) = {}$ gives $K⋆({}, {}) {} b$, where ${}$.",
        *(name, function, x, y, formula("=" if trial is None else "≥"), in_words(formula("b"), bound)),
    )
    if as_json:
        about = {"kernel": str(source), "function": readable(function), "is_maximiser": trial is None}
        print_json({**about, "bound": value_as_json(bound)})
    else:
        print(sentence.latex.replace("≥", "\\ge") if latex else f"K(s,t) = {source}\n\n{sentence}")


def _read(kernel: str, cover: str, assume: list[str] | None, time_limit: float) -> tuple["Kernel", Any]:
    from workbench.continuum.reading import on_cliques
    from workbench.deadline import Deadline

    source, omega = on_cliques(kernel, cover, assume, Deadline(time_limit))
    echo(source)
    return source, omega


def _report(
    found: Any, kernel: "Kernel", certificate: Path | None, latex: bool, as_json: bool, more: Any = ()
) -> None:
    """A norm or a range, in the form that was asked for."""
    if certificate:
        save_certificate(found.certificate, certificate)
    if as_json:
        print_json({"kernel": str(kernel), "notes": list(kernel.notes), **found.to_json(), **dict(more)})
    else:
        print(found.latex() if latex else f"K(s,t) = {kernel}\n\n{found}")


COMMANDS = (refusing(norm), refusing(entry_range), refusing(variational))
