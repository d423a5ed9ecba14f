import os
import subprocess
import sys

import pytest

from workbench import InputError
from workbench.atomic import atomic_file, atomic_folder


def test_a_failure_leaves_things_as_they_were(tmp_path):
    (tmp_path / "kept").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_file(tmp_path / "kept") as scratch:
        scratch.write_text("new")
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path) as scratch:
        (scratch / "kept").write_text("new")
        raise KeyboardInterrupt
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"kept": "old"}


def test_a_folder_keeps_other_files(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with atomic_folder(tmp_path) as scratch:
        (scratch / "result").write_text("new")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["notes", "result"]


@pytest.mark.skipif(os.name != "posix", reason="it sets POSIX modes")
def test_a_mode_is_kept_and_a_read_only_file_is_refused(tmp_path):
    file = tmp_path / "result"
    file.write_text("old")

    def write_file(text):
        with atomic_file(file) as scratch:
            scratch.write_text(text)

    def write_folder(text):
        with atomic_folder(tmp_path) as scratch:
            (scratch / "result").write_text(text)

    for write in (write_file, write_folder):
        file.chmod(0o600)
        write("new")
        assert file.stat().st_mode & 0o777 == 0o600
        file.chmod(0o444)
        with pytest.raises(InputError, match="read-only"):
            write("newer")
        assert file.read_text() == "new"


def test_the_scratch_of_a_killed_run_is_cleared_and_a_live_one_is_not(tmp_path):
    script = "import os, sys; from workbench.atomic import *\nwith atomic_file(sys.argv[1]): os._exit(1)"
    subprocess.run([sys.executable, "-c", script, tmp_path / "a"], check=False)
    (tmp_path / ".workbench-k3j_x9ab" / "staged").mkdir(parents=True)  # As version 0.1 left them.
    (tmp_path / ".workbench-settings" / "mine").mkdir(parents=True)
    assert len(os.listdir(tmp_path)) == 3
    with atomic_file(tmp_path / "b") as outer:
        outer.write_text("b")
        with atomic_file(tmp_path / "c") as inner:
            inner.write_text("c")
    assert sorted(os.listdir(tmp_path)) == [".workbench-settings", "b", "c"]
