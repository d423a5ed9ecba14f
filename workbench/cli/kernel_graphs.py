"""`workbench has-graph` and `workbench limiting-graph`: the graph of a kernel, with a proof."""

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.common import JsonOption, PlotOption, print_json, tell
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
    write_certificate,
)
from workbench.deadline import Deadline
from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.domains import Domain


def has_graph(
    kernel: KernelArgument,
    cover: Annotated[str | None, typer.Option(metavar="INTERVALS", help="As in 0:3/5,2/5:1.")] = None,
    band: Annotated[str | None, typer.Option(metavar="WIDTH", help="The band |s - t| ≤ WIDTH.")] = None,
    rectangle: Annotated[
        list[str] | None,
        typer.Option(metavar="SIDES", help="As in 0:1/9,8/9:1. Repeat it for a union, or add it to --cover."),
    ] = None,
    on: Annotated[
        str | None, typer.Option(metavar="INTERVAL", help="The band's times; by default 0:1.")
    ] = None,
    assume: AssumeOption = None,
    assume_covariance: AssumeCovarianceOption = False,
    certificate: CertificateOption = None,
    latex: LatexOption = False,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Decide whether a cover, a band or a union of rectangles is a graph of a kernel."""
    from workbench.continuum import graphs
    from workbench.continuum.reading import on_sets

    one_format(latex, as_json)
    region = _region(cover, band, rectangle, on)
    source, known, _ = on_sets(kernel, (), assume)
    echo(source)
    verdict = graphs.has_graph(source, region, known, Deadline(time_limit), assume_covariance)
    if plot:
        from workbench.plots.kernel_graphs import plot_graph_verdict

        save_picture(plot_graph_verdict(region, verdict), {}, plot)
    if certificate:
        write_certificate([verdict], certificate)
    print_verdict(verdict, source, latex, as_json)


def _region(
    cover: str | None, band: str | None, rectangles: list[str] | None, on: str | None
) -> "Domain | str":
    from workbench import domains

    if band is not None and cover is None and not rectangles:
        return domains.band(band, on or "0:1")
    if band is not None or on is not None or not (cover or rectangles):
        raise InputError("give either --band, perhaps with --on, or else --cover and --rectangle")
    if cover and not rectangles:
        return cover
    cliques = domains.cover(cover).cliques if cover else ()
    squares = [sides for clique in cliques for sides in itertools.combinations_with_replacement(clique, 2)]
    return domains.rectangles([*squares, *(sides.split(",") for sides in rectangles or [])])


def limiting_graph(
    kernel: KernelArgument,
    on: Annotated[str, typer.Option(metavar="INTERVAL", help="The times.")] = "0:1",
    assume: AssumeOption = None,
    assume_covariance: AssumeCovarianceOption = False,
    certificate: CertificateOption = None,
    latex: LatexOption = False,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Find a kernel's limiting graph, and the shortest follow-up that recovers it."""
    from workbench.continuum import graphs
    from workbench.continuum.reading import on_sets

    one_format(latex, as_json)
    source, known, _ = on_sets(kernel, (), assume)
    echo(source)
    graph = graphs.limiting_graph(source, on, known, Deadline(time_limit), assume_covariance)
    if plot and graph.verdict.status == "proved":
        from workbench.plots.kernel_graphs import plot_limiting_graph

        save_picture(plot_limiting_graph(graph), {}, plot)
    elif plot:
        tell(
            f"Nothing was proved, so {plot} was not drawn. `workbench graph --kernel` draws numerical evidence."
        )
    if certificate:
        write_certificate([graph.verdict], certificate)
    if as_json:
        print_json({"kernel": str(source), "notes": list(source.notes), **graph.to_json()})
    else:
        print(graph.latex() if latex else f"K(s,t) = {source}\n\n{graph!r}")


COMMANDS: tuple[Callable[..., None], ...] = (has_graph, limiting_graph)
