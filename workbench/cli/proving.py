"""Options and output shared by the commands that give verdicts."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.common import tell
from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.continuum import Verdict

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
TimeLimitOption = Annotated[float, typer.Option(metavar="SECONDS", help="The time allowed to each search.")]


def one_format(latex: bool, as_json: bool) -> None:
    if latex and as_json:
        raise InputError("choose one of --latex and --json")


def write_certificate(verdicts: Sequence["Verdict"], path: Path) -> None:
    """One certificate for all that was proved or refuted."""
    from workbench.atomic import atomic_file

    found = [proof for verdict in verdicts if (proof := verdict.certificate or verdict.refutation)]
    if not found:
        tell(f"Nothing was proved or refuted, so {path} was not written.")
        return
    certificate = {**found[0], "claims": [claim for proof in found for claim in proof["claims"]]}
    with atomic_file(path) as scratch:
        scratch.write_text(json.dumps(certificate, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
