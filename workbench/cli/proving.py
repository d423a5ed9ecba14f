"""Options and output shared by the commands that give verdicts."""

import functools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.common import print_json, tell
from workbench.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from workbench.continuum import Verdict
    from workbench.formulas import Assumptions
    from workbench.kernels import Kernel

TIME_LIMIT = 20.0

KernelArgument = Annotated[
    str, typer.Argument(metavar="KERNEL", help="A formula in s and t, or a name from `workbench kernels`.")
]
AssumeOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FACTS", help='Parameters and symbolic ends, as in "θ > 0, 0 < a < b < 1".'),
]
CertificateOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the proofs as JSON, for `workbench recheck`.")
]
LatexOption = Annotated[bool, typer.Option("--latex", help="Print the result as LaTeX (it needs amsmath).")]
TimeLimitOption = Annotated[
    float, typer.Option(metavar="SECONDS", help="The time allowed to all the searches together.")
]
AssumeCovarianceOption = Annotated[
    bool,
    typer.Option("--assume-covariance", help="Take the formula for a covariance where that is not proved."),
]


def one_format(latex: bool, as_json: bool) -> None:
    if latex and as_json:
        raise InputError("choose one of --latex and --json")


def two_times(at: str) -> tuple[str, str]:
    if len(times := at.split(",")) != 2:
        raise InputError(f"--at needs two times, as in 1/5,9/10, not {at!r:.60}")
    return times[0], times[1]


def refusing(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with a plain message in place of an answer that could not be proved."""

    @functools.wraps(command)
    def run(**options: Any) -> None:
        from workbench.continuum import NoClosedForm

        try:
            command(**options)
        except NoClosedForm as error:
            raise InputError(str(error)) from None

    return run


def echo(kernel: "Kernel") -> None:
    """Say how the formula was read, where that took any interpretation."""
    for note in kernel.notes:
        tell(f"note: {note}")


def values_to_draw(known: "Assumptions") -> dict[str, Any]:
    """Numbers for the parameters, by name. A picture needs them, and a verdict does not."""
    return {symbol.name: value for symbol, value in known.generic_sample(0).items()} if known.symbols else {}


def save_picture(figure: "Figure", values: dict[str, Any], path: Path) -> None:
    from workbench.plots import style

    if values:
        listed = ", ".join(f"{name} = {value}" for name, value in values.items())
        figure.suptitle(f"Drawn for {listed}")
        tell(f"note: the picture is drawn for {listed}.")
    style.save(figure, path)


def print_verdict(verdict: "Verdict", kernel: "Kernel", latex: bool, as_json: bool) -> None:
    if as_json:
        print_json({"kernel": str(kernel), "notes": list(kernel.notes), **verdict.to_json()})
    else:
        print(shown(verdict, latex) if latex else f"K(s,t) = {kernel}\n\n{shown(verdict, latex)}")


def shown(verdict: "Verdict", latex: bool) -> str:
    """The verdict as text or LaTeX, with the parameters for which its claim holds."""
    if latex:
        return "\n\n".join([verdict.latex(), *(sentence.latex for sentence in verdict.where_it_holds())])
    return "\n  ".join([repr(verdict), *verdict.where_it_holds()])


def write_certificate(verdicts: Sequence["Verdict"], path: Path) -> None:
    """One certificate for all that was proved or refuted."""
    found = [proof for verdict in verdicts if (proof := verdict.certificate or verdict.refutation)]
    found += [verdict.cases.certificate for verdict in verdicts if not verdict.certificate and verdict.cases]
    claims = [claim for proof in found for claim in proof["claims"]]
    save_certificate({**found[0], "claims": claims} if found else None, path)


def save_certificate(certificate: dict[str, Any] | None, path: Path) -> None:
    from workbench.atomic import atomic_file

    if certificate is None:
        tell(f"Nothing was proved or refuted, so {path} was not written.")
        return
    with atomic_file(path) as scratch:
        scratch.write_text(json.dumps(certificate, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
