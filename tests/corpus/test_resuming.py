import errno
import os
import subprocess
import sys
import tempfile
import time

import pytest

from fewlabel import Corpus, InputError, Tagger
from fewlabel.cli import main
from fewlabel.corpus import sharding, shards
from fewlabel.corpus.workspace import workspace
from fewlabel.modelfile import container
from tests.language import as_columns, sample

TRAIN = sample(80, seed=1)
COMMAND = ["train", "train", "--raw", "raw", "--tokenized", "-o", "model", "--threads", "1"]


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The working folder has data, and this is the temporary one."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train").write_text(as_columns(*TRAIN))
    (tmp_path / "raw").write_text("\n".join(map(" ".join, sample(3000, seed=2)[0])))
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def passes(monkeypatch):
    """The names of the sums over raw text, as they run."""
    names, total = [], shards.Shards.total_of_runs
    monkeypatch.setattr(
        shards.Shards, "total_of_runs", lambda self, name, *rest: names.append(name) or total(self, name, *rest)
    )
    return names


def train(tmp_path, *more):
    assert main([*COMMAND, *more]) == 0
    return (tmp_path / "model").read_bytes()


def fail(monkeypatch, n_writes, error, *more):
    """Run the command until it has written that many files."""
    write, left = container.write, iter(range(n_writes))

    def failing(*arguments, **options):
        if next(left, None) is None:
            raise error
        write(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(container, "write", failing)
        return main([*COMMAND, *more])


@pytest.mark.parametrize("method", ["auto", "jess-cm"])
def test_a_run_resumes_after_a_failure_at_any_step(temporary, tmp_path, monkeypatch, passes, method):
    monkeypatch.setattr(sharding, "SHARD_CHARACTERS", 80_000)
    expected, n_passes, n_writes = train(tmp_path, "--method", method), len(passes), 0
    errors = OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()
    Tagger().fit(*sample(20, seed=3)).save(tmp_path / "model")
    older = (tmp_path / "model").read_bytes()
    while fail(monkeypatch, 1, errors[n_writes % 2], "--method", method):  # one more file each time
        n_writes += 1
        assert (tmp_path / "model").read_bytes() == older and n_writes < 20
        assert all(path.stat().st_mode & 0o077 == 0 for path in temporary.rglob("*"))
    assert n_writes > 6 and len(passes) <= 3 * n_passes  # a step runs again only if its result was lost
    assert (tmp_path / "model").read_bytes() == expected and not any(temporary.iterdir())


def test_a_killed_run_resumes(temporary, tmp_path, passes):
    expected = train(tmp_path)
    script = (
        "import os, sys; from fewlabel.cli import main; from fewlabel.tagger.learning import recipe;"
        "recipe.RawRecipe.finish = lambda *_: os.kill(os.getpid(), 9); main(sys.argv[1:])"
    )
    assert subprocess.run([sys.executable, "-c", script, *COMMAND], capture_output=True).returncode == -9
    passes.clear()
    assert train(tmp_path) == expected and passes == ["Training HMMs"] and not any(temporary.iterdir())


@pytest.mark.parametrize("change", ["raw", "train", "seed", "damage"])
def test_old_state_is_never_mixed_in(temporary, tmp_path, monkeypatch, change):
    assert fail(monkeypatch, 7, KeyboardInterrupt()) == 130
    if change in ("raw", "train"):
        path, before = tmp_path / change, (tmp_path / change).stat()
        path.write_text(path.read_text().replace("LOC", "GPE").replace("mayor", "major"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    for path in temporary.rglob("*.step") if change == "damage" else ():
        path.write_bytes(path.read_bytes()[:-4] + b"oops")
    more = ["--seed", "1"] * (change == "seed")
    resumed = train(tmp_path, *more)
    assert not any(temporary.iterdir()) and resumed == train(tmp_path, *more)


def test_a_named_folder_keeps_the_shards_for_other_labels_too(temporary, tmp_path, monkeypatch):
    raw, more = Corpus("raw", tokenized=True), sample(100, seed=1)
    expected = Tagger().fit(*more, raw=raw).predict_marginals(TRAIN[0])
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept" / "notes.txt").write_text("mine")
    Tagger().fit(*TRAIN, raw=raw, work_dir="kept")
    monkeypatch.setattr(Corpus, "items", None)
    assert Tagger().fit(*more, raw=raw, work_dir="kept").predict_marginals(TRAIN[0]) == expected
    assert {path.suffix for path in (tmp_path / "kept").rglob("*.*")} == {".shard", ".list", ".txt"}


def test_bad_input_leaves_no_text_behind(temporary, monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_CHARACTERS", 1000)
    with pytest.raises(InputError):
        Tagger().fit(*TRAIN, raw=[*sample(500, seed=2)[0], None])
    assert not any(temporary.iterdir())


def test_a_slip_when_resuming_loses_no_work(temporary):
    for error in (KeyboardInterrupt, InputError):
        with pytest.raises(error), workspace("same", None) as work:
            (work.folder / error.__name__).touch()
            raise error
    assert (work.folder / "KeyboardInterrupt").exists()


def test_only_a_private_and_idle_folder_is_taken_up(temporary):
    with workspace("same", None) as first, workspace("same", None) as second:
        assert first.folder != second.folder
    with pytest.raises(KeyboardInterrupt), workspace("same", None) as first:
        (first.folder / "result").touch()
        raise KeyboardInterrupt
    first.folder.chmod(0o777)
    with workspace("same", None) as second:
        assert first.folder != second.folder
    first.folder.chmod(0o700)
    os.utime(first.folder, (time.time() - 8 * 24 * 3600,) * 2)
    with workspace("other", None):
        assert not first.folder.exists()


def test_an_old_folder_that_the_user_asked_for_is_not_swept_away(temporary):
    with workspace("named", temporary) as kept:
        pass
    os.utime(kept.folder, (time.time() - 8 * 24 * 3600,) * 2)
    with workspace("other", None):
        assert kept.folder.exists()


def test_a_work_folder_among_the_raw_text_is_not_read(tmp_path):
    (tmp_path / "raw.txt").write_text("\n".join(map(" ".join, sample(300, seed=2)[0])))
    first, second = (Tagger().fit(*sample(40, seed=0), raw=tmp_path, work_dir=tmp_path / "work") for _ in range(2))
    assert first.summary_ == second.summary_
