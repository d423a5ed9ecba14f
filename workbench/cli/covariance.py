"""`workbench covariance`: is a formula a covariance?"""

from typing import Annotated

import typer

from workbench.cli.common import JsonOption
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
    write_certificate,
)


def covariance(
    kernel: KernelArgument,
    on: Annotated[str, typer.Option(metavar="SET", help="Points and intervals, as in 0:1.")] = "0:1",
    assume: AssumeOption = None,
    certificate: CertificateOption = None,
    latex: LatexOption = False,
    as_json: JsonOption = False,
    time_limit: TimeLimitOption = TIME_LIMIT,
) -> None:
    """Prove that a formula is a covariance, or find a negative variance."""
    from workbench.continuum import is_covariance
    from workbench.continuum.reading import on_sets
    from workbench.deadline import Deadline

    one_format(latex, as_json)
    source, known, (times,) = on_sets(kernel, (on,), assume)
    echo(source)
    verdict = is_covariance(source, times, known, Deadline(time_limit))
    if certificate:
        write_certificate([verdict], certificate)
    print_verdict(verdict, source, latex, as_json)
