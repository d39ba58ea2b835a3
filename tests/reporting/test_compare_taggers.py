import json
import random
import tempfile
from pathlib import Path

import pytest

from fewlabel import InputError, Tagger, compare
from fewlabel.cli import main
from fewlabel.corpus import sharding
from fewlabel.corpus.thinning import thinned
from fewlabel.tagger import training
from fewlabel.tagger.data import Tagged
from fewlabel.text.conventions import GENERAL
from tests.language import as_columns, sample
from tests.pages import Parsed

LABELLED, RAW = sample(40, seed=1), sample(1200, seed=2)[0]
# A word of its own keeps each test sentence from being a copy of any other.
_SENTENCES, _TAGS = sample(80, seed=3)
TEST = [[f"n{i}", *row] for i, row in enumerate(_SENTENCES)], [["O", *row] for row in _TAGS]


def test_each_score_is_that_of_a_plain_fit_and_the_raw_text_is_read_once():
    short = [sentence for sentence in RAW if len(sentence) < 9]  # so that none shares a run of 8 words with the test
    found = compare(*LABELLED, iter(short), test=TEST)
    assert {(point.method, point.n_raw > 0) for point in found.methods} == {
        *(("auto", True), ("auto", False), ("jess-cm", True), ("crf", False))
    }
    for point in found.methods:
        expected = Tagger(point.method).fit(*LABELLED, raw=short if point.n_raw else None).score(*TEST)
        assert point.score.value == pytest.approx(expected)
    assert [point.n_labelled for point in found.label_curve] == [5, 10, 20, 40]
    none, quarter, everything = (point.n_raw for point in found.raw_curve)
    assert (none, quarter) == (0, pytest.approx(everything / 4, rel=0.05))


@pytest.mark.parametrize("with_test", [False, True])
def test_no_held_out_label_reaches_training(tmp_path, with_test):
    rng = random.Random(0)
    sentences = [[f"{a}{b}" for b in "xyz"] for a in (f"{p}{q}" for p in "abcdefghij" for q in "klmnop")]
    tags = [[rng.choice("PQR") for _ in row] for row in sentences]
    copies = [[word.upper() for word in row] for row in sentences]
    (raw := tmp_path / "raw.conll").write_text(as_columns(sentences + copies, tags * 2))
    test = (sentences[:40], tags[:40]) if with_test else None
    found = compare(sentences + copies, tags * 2, raw, test=test, methods=["auto", "crf"], curves=False)
    assert max(point.score.value for point in found.methods) < 0.5
    assert max(point.n_raw for point in found.methods) == 0


def test_the_command_gives_json_and_a_page_and_leaves_nothing_behind(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Path("train.txt").write_text(as_columns(*LABELLED))
    Path("raw.txt").write_text("\n".join(map(" ".join, RAW)))
    options = ["--raw", "raw.txt", "--tokenized", "--methods", "auto", "--folds", "2", "--json", "-o", "page.html"]
    assert main(["compare", "train.txt", *options]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["task"], found["n_folds"], len(found["raw_curve"])) == ("tagging", 2, 4)
    assert "Span F1 against raw text" in Parsed(Path("page.html").read_text(encoding="utf-8")).text
    assert {path.name for path in tmp_path.iterdir()} == {"train.txt", "raw.txt", "page.html"}


def test_a_thinner_sample_is_part_of_a_thicker_one_and_comes_from_all_of_the_text(monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_CHARACTERS", 2000)
    raw, options = [[f"s{i}", "end"] for i in range(1600)], training.TaggerOptions()

    def numbers(shards):
        parts = [shard.load() for shard in shards.shards]
        words = [part.spellings()[word] for part in parts for word in part.words[part.positions()]]
        assert set(words[1::2]) == {"end"}
        return {int(word[1:]) for word in words[::2]}

    with training.sharded(raw, training.prepare(Tagged.of(*LABELLED), None, options), GENERAL, options) as shards:
        few, more = numbers(thinned(shards, 1 / 16)), numbers(thinned(shards, 1 / 4))
    assert few < more
    assert (len(more), {number // 400 for number in few}) == (pytest.approx(400, abs=10), {0, 1, 2, 3})


def test_too_little_to_hold_out_is_named():
    with pytest.raises(InputError, match="only one sentence"):
        compare([["a"]], [["B-X"]])
    with pytest.raises(InputError, match="in the test data too"):
        compare(*LABELLED, test=LABELLED)
