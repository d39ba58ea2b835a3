import gzip
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from fewlabel.io import scratch
from tests.readers.files import as_parquet, saved

LABELS = "text,label\n" + "".join(f"a cat {word},c\nthe dog {word},d\n" for word in ("sat", "ran", "ate"))
posix = pytest.mark.skipif(os.name != "posix", reason="needs descriptors, modes and signals")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def files(command, tmp_path):
    brat = {"1.txt": "Ada sang.", "1.ann": "T1\tPER 0 3\tAda\n"}
    tree = {"a1.csv": LABELS, "a2.csv": LABELS, "in.txt": "a cat\na dog\n", "raw": {"deep": {"x": "a cat"}}}
    saved(tmp_path, tree | {"brat": brat, "classes": {"c": {"1": "cat"}, "d": {"1": "dog"}}, "far": "a dog"}, ".")
    Path("soft").symlink_to("in.txt")
    Path("hard").hardlink_to("in.txt")
    Path("door").symlink_to("raw")
    Path("classes/d/2").symlink_to(tmp_path / "far")


@pytest.mark.parametrize(
    "line",
    [
        "predict pets raw -o raw/deep/x",
        "predict pets raw -o raw/new.csv",
        "predict pets raw -o door/deep/x",
        "predict pets classes -o far",
        "predict pets in.txt -o soft",
        "predict pets soft -o hard",
        "predict pets in.txt -o pets",
        "predict tagger brat -o brat/1.ann",
        "predict tagger brat/1.ann -o brat/1.txt",
        "predict tagger brat/1.txt -o brat/1.ann",
        "predict pets -o in.txt",
        "predict pets - -o soft",
        "suggest pets -o in.txt",
        "suggest pets r* -o raw/deep/x",
        "suggest tagger brat -o brat/1.ann",
        "suggest tagger in.txt --exclude brat -o brat/1.ann",
        "train classes -o classes/c/1",
        "train brat -o brat/1.ann",
        "train a1.csv --raw raw -o raw/deep/x",
        "train -o a1.csv a2.csv",
        "train a1.csv -o far",
        "report pets classes -o classes/c/1",
        "report pets - -o in.txt",
        "compare a1.csv --raw brat -o brat/1.ann",
        "compare classes -o classes/d/1",
    ],
)
def test_an_output_among_the_inputs_is_refused(command, files, line):
    before = contents()
    with Path("in.txt").open() as stdin:
        message = command(line, 1, stdin).err
    assert any(reason in message for reason in ("also an input", "in the input folder", "not a model"))
    assert contents() == before


def test_train_replaces_a_model_or_an_empty_file(command, files):
    Path("empty").touch()
    for output in ("empty", "tagger", "raw/model", "raw/model"):
        command(f"train a1.csv --raw raw --method nb -o {output}")
        assert Path(output).read_bytes() == Path("empty").read_bytes() != b""


@pytest.mark.parametrize("name", ["routed.csv", "routed.xlsx", "routed.parquet", "routed.csv.gz", "routed"])
@pytest.mark.parametrize("has_attributes", [True, False])
def test_only_untouched_answers_are_replaced(command, files, monkeypatch, tmp_path_factory, name, has_attributes):
    def unsupported(*arguments):
        raise OSError

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    for function in () if has_attributes else ("setxattr", "getxattr"):
        monkeypatch.setattr(os, function, unsupported, raising=False)
    before = set(contents())
    for line in ("pets in.txt", "pets a1.csv", "tagger in.txt"):
        assert not command(f"predict {line} -o {name}").err
    assert set(contents()) == before | {Path(name)}

    corrected, times = Path(name).read_bytes()[:-1] + b"!", Path(name).stat()
    Path(name).write_bytes(corrected)
    os.utime(name, ns=(times.st_atime_ns, times.st_mtime_ns))
    kept = name.replace("routed", "routed.1")
    assert kept in command(f"predict tagger in.txt -o {name}").err and Path(kept).read_bytes() == corrected


@pytest.mark.parametrize("line", ["predict pets a1.csv", "suggest pets a1.csv"])
def test_suggestions_are_kept_even_if_they_needed_no_correction(command, files, line):
    command("suggest pets in.txt -o next.jsonl")
    first = Path("next.jsonl").read_bytes()
    command(f"{line} -o next.jsonl")
    assert Path("next.1.jsonl").read_bytes() == first != Path("next.jsonl").read_bytes()


@pytest.mark.parametrize("line", ["report pets", "compare a1.csv --methods nb --no-curves"])
def test_a_page_replaces_only_a_page_of_its_own(command, files, line):
    Path("page.html").write_text("mine")
    for _ in range(2):
        command(f"{line} -o page.html")
    assert {path.name for path in Path().glob("page*")} == {"page.html", "page.1.html"}
    assert Path("page.1.html").read_text() == "mine"
    command(f"{line} -o page.html.GZ")
    assert b"<html" in gzip.decompress(Path("page.html.GZ").read_bytes())
    assert "HTML page" in command(f"{line} -o page.csv", 1).err


@pytest.mark.parametrize("name", ["m.csv", "m.XLSX", "m.gz"])
def test_a_model_does_not_take_the_name_of_another_format(command, files, name):
    assert "a model is not a" in command(f"train a1.csv -o {name}", 1).err


def test_a_failure_leaves_a_file_that_is_not_ours_in_its_place(command, files):
    Path("out.csv").write_text("mine")
    before = contents()
    command("predict pets in.txt missing.txt -o out.csv", 1)
    assert contents() == before


@posix
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/stderr", "/dev/fd/{}", "link"])
def test_a_log_behind_an_open_file_is_added_to(command, files, name):
    Path("link").symlink_to("/dev/stdout")
    with Path("log").open("wb", buffering=0) as log:
        log.write(b"before\n")
        arguments = [sys.executable, "-m", "fewlabel", "predict", "pets", "in.txt", "-o", name.format(log.fileno())]
        subprocess.run(arguments, stdout=log, stderr=log, pass_fds=[log.fileno()], check=True)
        log.write(b"after\n")
    assert Path("log").read_bytes() == b"before\n" + command("predict pets in.txt").out + b"after\n"


@posix
def test_a_model_on_standard_output_is_whole(command, files):
    with Path("piped").open("wb") as file:
        arguments = [sys.executable, "-m", "fewlabel", "train", "a1.csv", "--method", "nb", "-o", "/dev/stdout"]
        subprocess.run(arguments, stdout=file, check=True)
    command("train a1.csv --method nb -o named")
    assert Path("piped").read_bytes() == Path("named").read_bytes()


@posix
def test_a_killed_runs_draft_is_private_and_is_cleared_but_a_live_ones_is_not(command, files):
    arguments = [sys.executable, "-m", "fewlabel", "predict", "pets", "-o", "first"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"a cat\n")
        while not any(path.stat().st_size for path in Path().glob(".*.part")):
            assert process.poll() is None
            time.sleep(0.02)
        command("predict pets in.txt -o second")
        (draft,) = Path().glob(".*.part")
        assert draft.stat().st_mode & 0o777 == 0o600
        process.kill()
    assert draft.exists()
    command("predict pets in.txt -o second")
    assert not draft.exists() and Path("second").stat().st_mode == Path("in.txt").stat().st_mode


@posix
def test_a_killed_runs_scratch_folder_is_private_and_is_cleared(command, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    code = (
        "import os, fewlabel.io.scratch as s\nwith s.scratch_folder() as f: (f / 'a').touch(); os.kill(os.getpid(), 9)"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], env=os.environ | {"TMPDIR": str(temporary)}).returncode
        == -signal.SIGKILL
    )
    (left,) = temporary.iterdir()
    assert left.stat().st_mode & 0o777 == 0o700
    saved(tmp_path, as_parquet(tmp_path, [{"text": "a cat"}]))
    with scratch.scratch_folder() as live:
        command("predict pets data")
        assert list(temporary.iterdir()) == [live]


@pytest.mark.parametrize("keep", [os.rename, shutil.copy2])
def test_an_output_that_was_renamed_or_copied_is_kept(command, files, keep):
    command("predict pets in.txt -o routed.csv")
    keep("routed.csv", "approved.csv")
    approved = Path("approved.csv").read_bytes()
    command("predict pets a1.csv -o approved.csv")
    assert Path("approved.1.csv").read_bytes() == approved


@pytest.mark.parametrize("line", ["predict pets in.txt", "train a1.csv --method nb", "report pets"])
def test_a_read_only_output_and_a_loop_of_links_are_refused(command, files, line):
    command(f"{line} -o out")
    Path("out").chmod(0o444)
    assert "read-only" in command(f"{line} -o out", 1).err
    Path("loop").symlink_to("loop")
    assert "leads back to itself" in command(f"{line} -o loop", 1).err
