import bz2
import gzip

import pytest

from fewlabel import Corpus, InputError
from fewlabel.corpus import sharding
from fewlabel.text.duplicates import Overlap
from fewlabel.text.sentences import Sentences
from tests.raw import sharded

LINES = [f"Line {n} of the café costs £{n}" for n in range(300)]
LABELLED = ["The U.S. does n't agree .", "one two three four five six seven eight nine ten"]


def read(raw):
    """Each shard's sentences, as text."""

    def spell(sentences):
        spellings = sentences.spellings()
        return [s.strip() for s in " ".join(spellings[w] or "|" for w in sentences.words).split("| |")[1:-1]]

    with sharded(raw) as found:
        found = found.without(Overlap(Sentences.of_lists([s.split() for s in LABELLED])))
        result = found.total(
            "", lambda sentences: [spell(sentences)], lambda parts: [s for part in parts for s in part]
        )
    assert not any(shard.path.parent.exists() for shard in found.shards)
    return result


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_CHARACTERS", 1000)


def test_shards_depend_on_the_text_and_not_on_how_it_is_stored(tmp_path):
    text = "\n".join(LINES)
    (tmp_path / "one.txt").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    (folder := tmp_path / "parts" / "deep").mkdir(parents=True)
    (folder / "a.gz").write_bytes(gzip.compress("\n".join([*LINES[:77], ""]).encode("utf-8-sig")))
    (folder / "b.bz2").write_bytes(bz2.compress("\n".join(LINES[77:]).encode("cp1252")))
    (folder / ".hidden").write_bytes(b"\0\1")
    expected = read(LINES)
    assert len(expected) > 5
    assert [line for shard in expected for line in shard] == [line.replace("£", "£ ") for line in LINES]
    for raw in (tmp_path / "one.txt", Corpus(folder.parent), Corpus(folder / "[ab].*", folder), [text], iter(LINES)):
        assert read(raw) == expected


def test_tokenised_text_is_only_split_at_spaces(tmp_path):
    (tmp_path / "raw").write_text("Stop. It's (fine)\n\n")
    assert (
        read(Corpus(tmp_path / "raw", tokenized=True))
        == read([["Stop.", "It's", "(fine)"], []])
        == [["Stop. It's (fine)"]]
    )


def test_a_file_without_line_ends_is_still_cut_into_shards(tmp_path):
    (tmp_path / "raw").write_text("word " * 2000)
    found = read(tmp_path / "raw")
    assert len(found) > 5 and " ".join(s for shard in found for s in shard) == " ".join(["word"] * 2000)


def test_labelled_sentences_are_left_out_even_if_tokenised_differently():
    raw = ["the U . S . doesn ' t agree", "zero one two three four five six seven eight , end", "The U.S. does agree ."]
    assert read([line.split() for line in raw]) == [raw[2:]]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ([__file__], r"Pass Corpus\("),
        (["news/*.txt"], r"Pass Corpus\("),
        ("no/such/file", "no raw text file matches"),
        (["fine", None], r"raw\[1\] is None"),
        ([["a", 1]], "list of strings"),
        (3, "raw is a"),
    ],
)
def test_slips_are_caught(raw, message):
    with pytest.raises(InputError, match=message):
        read(raw)
