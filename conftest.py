import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Tests already run side by side, so more threads would only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def shared():
    """The folder of real data and accuracy cases, which is not part of the repository."""
    folder = Path(__file__).resolve().parent.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data (../shared) is not here")
    return folder


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in this process, in an empty folder: run("kernels", "--json").stdout."""
    from workbench.cli.app import main

    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["workbench", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return subprocess.CompletedProcess(arguments, stopped.value.code or 0, *capsys.readouterr())

    return command
