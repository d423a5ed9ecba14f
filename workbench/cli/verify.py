"""`workbench verify`: the canonical completion of a kernel, and the two verdicts on it."""

from typing import Annotated

import typer

from workbench.cli.common import JsonOption, PlotOption, print_json
from workbench.cli.proving import (
    TIME_LIMIT,
    AssumeOption,
    CertificateOption,
    KernelArgument,
    LatexOption,
    TimeLimitOption,
    one_format,
    write_certificate,
)


def verify(
    kernel: KernelArgument,
    cover: Annotated[str, typer.Option(metavar="INTERVALS", help="As in 0:3/5,2/5:1.")],
    assume: AssumeOption = None,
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
    from workbench.continuum.partial import on_cover
    from workbench.formulas import printing

    one_format(latex, as_json)
    formulas = kernel.split(";")
    source, omega, _ = on_cover(formulas if len(formulas) > 1 else kernel, cover, assume)
    is_partial = isinstance(source, PartialCovariance)
    questions = {"unique": is_unique} if is_partial else {"canonical": is_canonical, "unique": is_unique}
    verdicts = {name: ask(source, omega, time_limit=time_limit) for name, ask in questions.items()}
    completion = complete(source, omega, time_limit=time_limit)
    if plot:
        from workbench.plots import style
        from workbench.plots.continuum import plot_completion

        style.save(plot_completion(completion, None if is_partial else source), plot)
    if certificate:
        write_certificate(list(verdicts.values()), certificate)
    if as_json:
        intervals = [[printing.readable(end) for end in interval] for interval in omega.intervals]
        answers = {name: verdict.to_json() for name, verdict in verdicts.items()}
        print_json({"kernel": str(source), "cover": intervals, "completion": completion.to_json(), **answers})
    elif latex:
        print(f"Let $K(s,t) = {source.latex()}$ and take the cover ${omega.latex()}$.")
        print(f"For $s \\le t$, the canonical completion is\n\\[\n{completion.latex()}\n\\]")
        print("\n\n".join(verdict.latex() for verdict in verdicts.values()))
    else:
        print(
            f"K(s,t) = {source}\ncover: {omega}\n",
            completion,
            *(f"\n{v!r}" for v in verdicts.values()),
            sep="\n",
        )
