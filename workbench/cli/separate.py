"""`workbench separate`: the separation equation for two times and a given set."""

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
from workbench.errors import InputError


def separate(
    kernel: KernelArgument,
    at: Annotated[str, typer.Option(metavar="S,T", help="Two times, or two intervals, as in 1/5,9/10.")],
    given: Annotated[str, typer.Option(metavar="SET", help="Points and intervals, as in 1/4,2/5:3/5.")] = "",
    assume: AssumeOption = None,
    certificate: CertificateOption = None,
    latex: LatexOption = False,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Decide whether two times are independent given a set of others."""
    from workbench.continuum import condition, is_independent
    from workbench.domains.covers import point_set

    one_format(latex, as_json)
    if len(times := at.split(",")) != 2:
        raise InputError(f"--at needs two times, as in 1/5,9/10, not {at!r:.60}")
    verdict = is_independent(kernel, times[0], times[1], given, assume, time_limit)
    if plot:
        from workbench.plots import style
        from workbench.plots.continuum import plot_conditioned

        spans = point_set(f"{at},{given}", assume)
        remaining = condition(kernel, given, [(spans[0].low, spans[-1].high)], assume, time_limit)
        style.save(plot_conditioned(remaining), plot)
    if certificate:
        write_certificate([verdict], certificate)
    if as_json:
        print_json(verdict.to_json())
    else:
        print(verdict.latex() if latex else repr(verdict))
