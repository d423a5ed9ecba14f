"""The commands about predictors, sample paths and equality of kernels."""

from collections.abc import Callable
from pathlib import Path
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
    echo,
    one_format,
    print_verdict,
    refusing,
    save_certificate,
    save_picture,
    values_to_draw,
    write_certificate,
)

GivenOption = Annotated[
    str | None,
    typer.Option(metavar="SET", help="Points, intervals, X'(1/2), integral(0:1), or a half-line -oo:0."),
]
OnOption = Annotated[str | None, typer.Option(metavar="SET", help="The times; by default 0:1.")]


def predictor(
    kernel: KernelArgument,
    at: Annotated[str, typer.Option(metavar="TIME", help="The time that is predicted.")],
    given: GivenOption = None,
    path: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="A path in t, on which to evaluate it.")
    ] = None,
    assume: AssumeOption = None,
    certificate: CertificateOption = None,
    latex: LatexOption = False,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Find the best linear prediction of a kernel's process at one time, and the variance that it leaves."""
    from workbench import continuum, kernels
    from workbench.continuum.wording.sentences import formula, say, valued

    one_format(latex, as_json)
    echo(source := kernels.kernel(kernel, assume))
    found = continuum.predictor(source, at, given or "", assume, time_limit)
    value = None if path is None else found(path, time_limit)
    if plot:
        from workbench.plots.predictors import plot_predictor

        values = values_to_draw(found.known)
        save_picture(plot_predictor(found.subs(**values) if values else found), values, plot)
    if certificate:
        save_certificate(found.certificate, certificate)
    on_path = [] if value is None else [say("On the path $f$ it is ${}$.", valued(formula("L f"), value))]
    if as_json:
        print_json(
            {"kernel": str(source), **found.to_json(), "on_path": None if value is None else str(value)}
        )
    elif latex:
        print(f"Let $K(s,t) = {source.latex()}$.", found.latex(), *(sentence.latex for sentence in on_path))
    else:
        print(f"K(s,t) = {source}\n", *found.explanation(), *on_path, sep="\n")


def equal(
    kernel: KernelArgument,
    other: Annotated[str, typer.Argument(metavar="OTHER", help="A second kernel.")],
    on: OnOption = None,
    assume: AssumeOption = None,
    certificate: CertificateOption = None,
    latex: LatexOption = False,
    as_json: JsonOption = False,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Decide whether two kernels are the same function."""
    from workbench import continuum, kernels

    one_format(latex, as_json)
    first, second = (kernels.kernel(text, assume) for text in (kernel, other))
    echo(first)
    echo(second)
    verdict = continuum.is_equal(first, second, on, assume, time_limit)
    if certificate:
        write_certificate([verdict], certificate)
    print_verdict(verdict, first, latex, as_json)


def sample(
    kernel: KernelArgument,
    cover: Annotated[
        str | None, typer.Option(metavar="INTERVALS", help="Sample the completion on this cover.")
    ] = None,
    given: GivenOption = None,
    on: OnOption = None,
    points: Annotated[int, typer.Option(help="The number of even times.")] = 201,
    count: Annotated[int, typer.Option(help="The number of paths.")] = 5,
    seed: Annotated[int, typer.Option(help="The seed of the random numbers.")] = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the table here.")
    ] = None,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Draw paths of a kernel's Gaussian process, completed or conditioned: one row each, headed by the times."""
    import warnings

    import pandas

    from workbench import continuum, domains, files, kernels
    from workbench.cli.common import tell
    from workbench.continuum.sampling import even_times

    echo(source := kernels.kernel(kernel))
    if cover is not None:
        source = continuum.complete(source, cover, time_limit=time_limit)
    if given is not None:
        source = continuum.condition(source, given, on, time_limit=time_limit)
    times = even_times(source, points, domains.point_set(on))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        paths = continuum.sample_paths(source, times, count, seed)
    for warning in caught:
        tell(f"note: {warning.message}")
    if plot:
        from workbench.plots.predictors import plot_paths

        save_picture(plot_paths(times, paths), {}, plot)
    table = pandas.DataFrame(paths, columns=[f"{time:.15g}" for time in times])
    if output:
        files.write_table(output, table)
    if as_json:
        print_json({"times": times.tolist(), "paths": paths.tolist()})
    elif not output and not plot:
        print(table.to_csv(index=False), end="")


COMMANDS: tuple[Callable[..., None], ...] = (refusing(predictor), equal, sample)
