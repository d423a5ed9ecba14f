"""`workbench separate`: the separation equation for two times and a given set."""

from typing import Annotated

import typer

from workbench.cli.common import JsonOption, PlotOption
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
    print_verdict,
    save_picture,
    two_times,
    values_to_draw,
    write_certificate,
)


def separate(
    kernel: KernelArgument,
    at: Annotated[str, typer.Option(metavar="S,T", help="Two times, or two intervals, as in 1/5,9/10.")],
    given: Annotated[str, typer.Option(metavar="SET", help="Points and intervals, as in 1/4,2/5:3/5.")] = "",
    assume: AssumeOption = None,
    assume_covariance: AssumeCovarianceOption = False,
    certificate: CertificateOption = None,
    latex: LatexOption = False,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Decide whether two times are independent given a set of others."""
    from workbench.continuum import condition, is_independent
    from workbench.continuum.reading import on_sets
    from workbench.deadline import Deadline

    one_format(latex, as_json)
    first, second = two_times(at)
    deadline = Deadline(time_limit)
    source, known, (held, spans) = on_sets(kernel, (given, f"{at},{given}"), assume)
    echo(source)
    verdict = is_independent(
        source, first, second, held, known, deadline.part(1 / 2 if plot else 1), assume_covariance
    )
    if plot:
        from workbench.plots.continuum import plot_conditioned

        values = values_to_draw(known)
        remaining = condition(source, held, [(spans[0].low, spans[-1].high)], known, deadline)
        save_picture(plot_conditioned(remaining.subs(**values) if values else remaining), values, plot)
    if certificate:
        write_certificate([verdict], certificate)
    print_verdict(verdict, source, latex, as_json)
