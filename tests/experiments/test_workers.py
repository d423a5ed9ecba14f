import os
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import workbench as wb
from workbench.experiments import run_study, workers

STUDY = {
    "kernels": "triangle",
    "covers": "0:0.6, 0.4:1",
    "subjects": [20, 40],
    "grid": 11,
    "replicates": 4,
    "methods": [{"name": "spectral", "method": "spectral", "ranks": 2}],
}
LONG = 'kind = "graph"\nkernels = "tent"\nsubjects = 30\ngrid = 40\ncells = 8\nreplicates = 60\n'


def local_cluster(distributed):
    return distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


def test_results_are_the_same_on_any_workers_and_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    estimators = {"mine": lambda frame, grid, cover: frame["value"].var() * np.eye(len(grid))}
    expected = run_study(STUDY, estimators=estimators, workers=1).table
    assert (expected["status"] == "ok").all()
    assert run_study(STUDY, estimators=estimators, workers=2).table.equals(expected)
    with local_cluster(distributed) as cluster:
        found = run_study(STUDY, estimators=estimators, scheduler=cluster.scheduler_address)
    assert found.table.equals(expected)


def test_a_malformed_scheduler_address_is_refused():
    pytest.importorskip("distributed")
    with pytest.raises(wb.InputError, match="Dask scheduler"):
        run_study(STUDY, scheduler="nonsense://")


def test_a_run_that_kills_its_worker_is_recorded():
    def fragile(frame, grid, cover):
        return os._exit(1) if frame["id"].nunique() == 20 else np.eye(len(grid))

    table = run_study(STUDY | {"replicates": 1}, estimators={"fragile": fragile}, workers=2).table
    assert table["failure"].tolist() == ["", "the worker process died", "", ""]


def test_resuming_repeats_no_finished_run(tmp_path):
    calls = []
    options = {"estimators": {"spy": lambda frame, grid, cover: calls.append(1) or np.eye(11)}, "workers": 1}

    def interrupt(done, total):
        if done == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_study(STUDY, tmp_path, progress=interrupt, **options)
    result = run_study(STUDY, tmp_path, **options)
    assert result.resumed == 7 and len(calls) == 8
    assert result.table.equals(run_study(STUDY, **options).table)


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group")
@pytest.mark.parametrize("stop", ["kill", "ctrl-c"])
def test_a_stopped_command_leaves_no_process_and_resumes(stop, tmp_path):
    (tmp_path / "study.toml").write_text(LONG)
    command = [sys.executable, "-m", "workbench", "experiment", "study.toml", "-o", "out", "-j", "2"]
    # A shell starts its background jobs with Ctrl-C ignored, which the command would inherit.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, process_group=0, preexec_fn=heed_ctrl_c
    ) as process:
        assert any(line.startswith("12 of") for line in process.stderr)
        process.kill() if stop == "kill" else os.killpg(process.pid, signal.SIGINT)
        messages = process.communicate(timeout=20)[1]  # The pipe closes when the last worker has gone.
    assert process.returncode != 0 and (stop == "kill" or "Traceback" not in messages)
    assert not (tmp_path / "out" / "results.csv").exists()
    result = run_study(tmp_path / "study.toml", tmp_path / "out", workers=1)
    assert 12 <= result.resumed < 60
    assert result.table.equals(run_study(tmp_path / "study.toml", workers=1).table)


def test_a_lost_scheduler_is_a_clear_error(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    study = STUDY | {"replicates": 20}
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 3)
    config = pytest.importorskip("dask.config")
    with config.set({"distributed.comm.timeouts.connect": "3s"}), local_cluster(distributed) as cluster:

        def close_the_scheduler(done, total):
            if done == 1:
                cluster.sync(cluster.scheduler.close)

        with pytest.raises(wb.InputError, match="lost the Dask scheduler"):
            run_study(study, tmp_path, scheduler=cluster.scheduler_address, progress=close_the_scheduler)
