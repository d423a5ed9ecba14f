import pytest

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
