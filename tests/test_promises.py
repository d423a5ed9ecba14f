"""What holds for every command and every part of the library."""

import ast
import importlib
import inspect
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

import workbench as wb

ROOT = Path(__file__).resolve().parent.parent
COVER = "0:3/5,2/5:1"
HARD_KERNEL = "+".join(f"exp(-{rate}*abs(s-t))" for rate in (1, 2, 3))
HARD_COVER = ",".join(f"{k}/50:{k + 20}/50" for k in range(30))
# Each runs far longer than the test waits. Beside it is a module that is loaded as its work begins.
LONG_COMMANDS = {
    f"verify {HARD_KERNEL} --cover {HARD_COVER} --time-limit 99 --certificate out.json": "workbench.worker",
    f"separate {HARD_KERNEL} --at 0,1 --given 1/4:1/3,1/2:2/3 --time-limit 999 --plot out.png": "workbench.worker",
    "complete ../partial.csv --digits 5000 -o out.csv": "workbench.arithmetic.ball",
    "estimate ../visits.csv --bootstrap 5000 -o out": "workbench.estimation.likelihood",
    "graph --kernel exponential+tent --cells 100 --prove-all -o out": "workbench.recovery.kernel.pairs",
    "experiment ../study.toml -o out --workers 2": "workbench.experiments.graph_trial",
    "fixtures export out": "workbench.fixtures.generate.suite",
    "fixtures check ../cases --run 'sleep 60' --junit out.xml": "workbench.fixtures.run.runner",
}
# Ctrl-C reaches a command even if the tests run in the background, and a line says when the module is loaded.
ANNOUNCER = """
import signal, sys, threading, time
signal.signal(signal.SIGINT, signal.default_int_handler)
def announce(name):
    while name not in sys.modules or sys.modules[name].__spec__._initializing:
        time.sleep(0.02)
    print("working", flush=True)
threading.Thread(target=announce, args=[sys.argv.pop(1)], daemon=True).start()
from workbench.cli.app import main
main()
"""


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    factor, rows = np.random.default_rng(0).integers(-9, 10, (400, 405)), np.arange(400)
    partial = np.where(abs(rows - rows[:, None]) <= 200, factor @ factor.T, np.nan)
    np.savetxt(folder / "partial.csv", partial, "%.0f", ",")
    wb.estimation.simulate("brownian", 60, grid=11, seed=0).to_csv(folder / "visits.csv", index=False)
    study = 'kind="graph"\nkernels="brownian"\nsubjects=100\ngrid=100\ncells=10\nreplicates=5000\n'
    (folder / "study.toml").write_text(study)
    wb.fixtures.save_cases(wb.fixtures.random_cases("band", count=2), folder / "cases")
    return folder


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("line", LONG_COMMANDS, ids=lambda line: line.split()[0])
def test_ctrl_c_stops_a_command_and_leaves_nothing(line, inputs):
    folder = inputs / str(list(LONG_COMMANDS).index(line))
    folder.mkdir()
    command = [sys.executable, "-c", ANNOUNCER, LONG_COMMANDS[line], *shlex.split(line)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(command, cwd=folder, process_group=0, **pipes) as process:
        try:
            assert process.stdout.readline() == "working\n"
            time.sleep(0.3)
            children = process.children(recursive=True)
            os.killpg(process.pid, signal.SIGINT)  # A terminal signals the whole group.
            printed, messages = process.communicate(timeout=10)
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    assert process.returncode in (130, -signal.SIGINT), messages  # A shell shows both as 130.
    assert "Traceback" not in messages and not printed
    deadline = time.monotonic() + 5
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert list(filter(is_alive, children)) == []
    left = [file.name for file in folder.rglob("*") if file != folder / "out"]
    # A study keeps its finished runs, to resume from.
    assert [name for name in left if name != "runs.sqlite"] == []


def test_the_library_leaves_global_state_alone_and_works_from_threads(tmp_path):
    # In a new process, where no other test has already imported or changed anything.
    python(ROOT / "tests" / "global_state.py", cwd=tmp_path, env=os.environ | {"OPENBLAS_NUM_THREADS": "2"})


def imported_by(*arguments, cwd=None):
    log = python("-X", "importtime", "-m", "workbench", *arguments, cwd=cwd).stderr
    return {line.split("|")[-1].strip().split(".")[0] for line in log.splitlines()}


def test_help_imports_no_heavy_library():
    heavy = {"numpy", "scipy", "sympy", "mpmath", "flint", "pandas", "matplotlib", "networkx", "pydantic"}
    assert imported_by("--help") & {"typer", *heavy} == {"typer"}


def test_completing_floats_imports_neither_sympy_nor_matplotlib(tmp_path):
    (tmp_path / "partial.csv").write_text("1,0.5,\n0.5,1,0.5\n,0.5,1\n")
    assert imported_by("complete", "partial.csv", cwd=tmp_path) & {"numpy", "sympy", "matplotlib"} == {
        "numpy"
    }


@pytest.mark.parametrize(
    "stub", sorted(ROOT.glob("workbench/**/__init__.pyi")), ids=lambda stub: stub.parent.name
)
def test_every_public_function_and_class_has_an_example(stub):
    package = importlib.import_module(".".join(stub.parent.relative_to(ROOT).parts))
    names = [alias.name for node in ast.parse(stub.read_text()).body for alias in node.names]
    public = {name: getattr(package, name) for name in names}
    documented = {name: value.__doc__ or "" for name, value in public.items() if callable(value)}
    assert [name for name, text in documented.items() if ">>>" not in text] == []
    assert all(value.__doc__ for value in public.values() if inspect.ismodule(value))


def test_a_notebook_is_offered_typeset_results():
    assert r"\min" in wb.kernel("brownian")._repr_latex_()
    assert r"\frac{11}{15}" in wb.complete("triangle", COVER)._repr_latex_()
    assert "refuted" in wb.is_canonical("triangle", COVER)._repr_markdown_()
    assert wb.plots.style.panels()[0]._repr_png_().startswith(b"\x89PNG")
