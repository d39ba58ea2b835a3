import gzip
import io
import sys

import pytest

from fewlabel import Classifier, Corpus, Tagger, read
from fewlabel.corpus.documents import raw_documents
from fewlabel.io.readers.opening import opened
from fewlabel.io.readers.options import Purpose, ReadOptions
from tests.classifier.synthetic import documents
from tests.language import sample
from tests.readers.files import classification_files, saved, tagging_files

SENTENCES, TAGS = sample(30, seed=4)
SENTENCES, TAGS = [*SENTENCES, ["Zoë", ",", '"', "null", "#"]], [*TAGS, ["O"] * 5]
TEXTS, Y = documents([6] * 3, 0)


def ways_to_give(folder, name, content, monkeypatch):
    yield saved(folder, content, name)
    if not isinstance(content, dict):
        packed = gzip.compress(content.encode("utf-16") if isinstance(content, str) else content)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
        yield "-"


def test_tagging_data_reads_the_same_in_every_format(tmp_path, monkeypatch):
    for name, content in tagging_files(tmp_path, SENTENCES, TAGS).items():
        for path in ways_to_give(tmp_path, name, content, monkeypatch):
            data = read(path)
            assert (data.task, data.X, data.y) == ("tagging", SENTENCES, TAGS), name
        raw = [text for text in raw_documents(Corpus(tmp_path / name)) if text != "no"]
        assert sorted(raw) == sorted(map(" ".join, SENTENCES)), name


@pytest.mark.parametrize("names", [["billing", "NA", "café"], [2, 10, -1]])
def test_classification_data_trains_the_same_model_in_every_format(tmp_path, monkeypatch, names):
    labels = [names[k] for k in Y]
    Classifier("nb").fit(TEXTS, labels).save(tmp_path / "expected")
    for name, content in classification_files(tmp_path, TEXTS, labels).items():
        for path in ways_to_give(tmp_path, name, content, monkeypatch):
            data = read(path)
            assert sorted(zip(data.X, data.y, strict=True)) == sorted(zip(TEXTS, labels, strict=True)), name
        Classifier("nb").fit(data.X, data.y).save(tmp_path / "model")
        assert (tmp_path / "model").read_bytes() == (tmp_path / "expected").read_bytes(), name
        assert sorted(raw_documents(Corpus(tmp_path / name))) == sorted(TEXTS), name


def test_raw_text_in_columns_trains_the_same_tagger_as_token_lists(tmp_path, tagger):
    path = saved(tmp_path, "".join("".join(f"{word} O\n" for word in row) + "\n" for row in sample(6000, seed=2)[0]))
    assert Tagger().fit(*sample(80, seed=1), raw=path).history_ == tagger.history_


@pytest.mark.parametrize(
    ("text", "is_tokens"),
    [
        ("Ada B-PER\n", True),
        ("Ada\nflew\n\nBo\nsang\n", True),
        ("Ada NNP\nflew VBD\nhome NN\n\nBo NNP\nsang VBD\n\n", True),
        ("Ada flew to Oslo.\n", False),
        ("Ada flew home\nBo flew away\n\nCy sang well\n", False),
        ("Oslo\n", False),
        ("O Canada\n", False),
        ("The final scores this year\n\n" + "Ada 12 30\n" * 20, False),
        ("text, call or write\n", False),
        ("hi\nwe call,text,write", False),
        ("{braces}\n[1] A note\n", False),
        ("1 Elm St., Troy, NY\n2 Oak Ave., Reno, NV\n3 Ash Rd., Gary, IN\n", False),
        ("東京へ行く\n大阪に住む\n", False),
        ("私は東京へ行きました。\n\n大阪に住んでいます。\n\n", False),
    ],
)
def test_plain_text_is_told_apart_from_columns_and_tables(tmp_path, text, is_tokens):
    with opened(saved(tmp_path, text), ReadOptions(purpose=Purpose.TO_PREDICT)) as reading:
        assert reading.description == ("CoNLL columns" if is_tokens else "plain text")
