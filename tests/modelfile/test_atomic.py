import os

import pytest

from fewlabel import InputError
from fewlabel.io.atomic import atomic_writer


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(OSError, match="out"), atomic_writer(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_link_is_written_through_and_permissions_are_kept(tmp_path):
    (target := tmp_path / "target").touch(0o600)
    (link := tmp_path / "link").symlink_to(target)
    with atomic_writer(link) as file:
        file.write(b"new")
    assert link.is_symlink() and target.read_text() == "new" and target.stat().st_mode & 0o777 == 0o600


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere does not exist"), atomic_writer(tmp_path / "nowhere" / "out"):
        pass


def test_the_whole_draft_is_on_disk_before_it_replaces_the_old_file(tmp_path, monkeypatch):
    (path := tmp_path / "out").write_text("old")
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append((os.fstat(descriptor).st_size, path.read_text())))
    with atomic_writer(path) as file:
        file.write(b"newer")
    assert synced == [(5, "old")]
