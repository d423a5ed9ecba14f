"""`workbench verify`: the canonical completion of a kernel, and the two verdicts on it."""

import re
from typing import Annotated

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
    values_to_draw,
    write_certificate,
)


def verify(
    kernel: KernelArgument,
    cover: Annotated[str, typer.Option(metavar="INTERVALS", help="As in 0:3/5,2/5:1.")],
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
    from workbench.continuum.reading import on_cover
    from workbench.deadline import Deadline
    from workbench.formulas import printing

    one_format(latex, as_json)
    deadline, formulas = Deadline(time_limit), re.split(r"(?<!\\);", kernel)  # LaTeX has a space \;
    source, omega = on_cover(formulas if len(formulas) > 1 else kernel, cover, assume, deadline)
    echo(source)
    is_partial = isinstance(source, PartialCovariance)
    questions = {"unique": is_unique} if is_partial else {"canonical": is_canonical, "unique": is_unique}
    # Each search may use half of the time that is left, so that none starves those after it.
    verdicts = {
        name: ask(source, omega, time_limit=deadline.part(1 / 2), assume_covariance=assume_covariance)
        for name, ask in questions.items()
    }
    completion = complete(source, omega, time_limit=deadline)
    if plot:
        from workbench.plots.continuum import plot_completion

        values = values_to_draw(omega.assumptions)
        drawn = completion.subs(**values) if values else completion
        save_picture(plot_completion(drawn, None if is_partial else drawn.source), values, plot)
    if certificate:
        write_certificate(list(verdicts.values()), certificate)
    if as_json:
        intervals = [[printing.readable(end) for end in interval] for interval in omega.intervals]
        answers = {name: verdict.to_json() for name, verdict in verdicts.items()}
        print_json(
            {
                "kernel": str(source),
                "notes": list(source.notes),
                "cover": intervals,
                "completion": completion.to_json(),
                **answers,
            }
        )
    elif latex:
        print(f"Let $K(s,t) = {source.latex()}$ and take the cover ${omega.latex()}$.")
        print(f"For $s \\le t$, the canonical completion is\n\\[\n{completion.latex()}\n\\]")
        print("\n\n".join(verdict.latex() for verdict in verdicts.values()))
    else:
        print(f"K(s,t) = {source}\ncover: {omega}", completion, *map(repr, verdicts.values()), sep="\n\n")
