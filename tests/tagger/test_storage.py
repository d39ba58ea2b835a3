import copy
import json
import random
import struct

import numpy as np
import pytest
import safetensors.numpy

import fewlabel
from fewlabel import ModelFileError, Tagger
from fewlabel.crf.dicts import batches
from fewlabel.modelfile import container
from fewlabel.tagger import storage
from fewlabel.tagger.features.config import FeatureConfig
from fewlabel.tagger.features.crfpp import read_templates
from fewlabel.tagger.features.embeddings import NO_EMBEDDINGS
from fewlabel.tagger.features.index import FeatureIndex
from fewlabel.tagger.features.templates import STANDARD, Templates
from fewlabel.tagger.features.word_lists import WordList
from fewlabel.tagger.warm_start_state import sentence_hashes
from fewlabel.text.cells import sentences_of
from fewlabel.text.sentences import Sentences
from fewlabel.text.tokenizer import keys_of
from tests.language import sample

SENTENCES = sample(50, seed=3)[0]


@pytest.mark.parametrize("method", ["auto", "crf", "with raw text"])
def test_saving_changes_nothing(tagger, method, tmp_path):
    original = tagger if method == "with raw text" else Tagger(method, random_state=7).fit(*sample(30, seed=0))
    original.save(tmp_path / "model")
    loaded = fewlabel.load(tmp_path / "model")
    assert loaded.predict_marginals(SENTENCES) == original.predict_marginals(SENTENCES)
    assert (loaded.get_params(), loaded.history_) == (original.get_params(), original.history_)
    assert loaded.model_.tokenizer == original.model_.tokenizer


def test_damage_anywhere_is_noticed(tmp_path):
    Tagger().fit(*sample(3, seed=0)).save(path := tmp_path / "model")
    whole, rng = path.read_bytes(), random.Random(0)
    header_size = 8 + struct.unpack("<Q", whole[:8])[0]
    flips = [*rng.sample(range(header_size), 300), *rng.sample(range(header_size, len(whole)), 50)]
    damaged = [whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :] for at in flips]
    for content in [*damaged, b"", whole[:5], whole[:-1], whole + b"x", safetensors.numpy.save({"a": np.zeros(1)})]:
        path.write_bytes(content)
        with pytest.raises(ModelFileError, match=r"model: .*(damaged|format version)"):
            fewlabel.load(path)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda header, arrays: arrays.update(weights=arrays["weights"][:-1]),
        lambda header, arrays: arrays.update(word_entries=arrays["word_entries"] + 1),
        lambda header, arrays: arrays.update(word_classes=arrays["word_classes"][:, :1]),
        lambda header, arrays: arrays.update(vector_weights=arrays["vector_weights"] * np.nan),
        lambda header, arrays: arrays.update(moves=arrays["moves"] * 0),
        lambda header, arrays: arrays.pop("feature_keys"),
        lambda header, arrays: header["patterns"].__setitem__(0, ["lower", [1], [-2, -1, 0, 1, 9]]),
        lambda header, arrays: header["scheme"].update(written=["O"]),
    ],
)
def test_parts_that_do_not_fit_are_refused_despite_a_good_checksum(tagger, spoil, tmp_path):
    stored = copy.deepcopy(storage.to_stored(tagger.model_))
    spoil(stored.header, stored.arrays)
    container.write(tmp_path / "model", stored)
    with pytest.raises(ModelFileError, match="damaged"):
        fewlabel.load(tmp_path / "model")


def test_endless_nesting_counts_as_damage(tmp_path):
    safetensors.numpy.save_file({}, tmp_path / "model", {"fewlabel": "[" * 100_000})
    with pytest.raises(ModelFileError, match="damaged"):
        fewlabel.load(tmp_path / "model")


def test_a_later_format_asks_for_an_upgrade(tagger, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(container, "FORMAT_VERSION", container.FORMAT_VERSION + 1)
        tagger.save(tmp_path / "model")
    with pytest.raises(ModelFileError, match="Upgrade fewlabel"):
        fewlabel.load(tmp_path / "model")


# What follows is format version 1, written out. It must keep passing as it stands.


def test_keys_never_change():
    sentences = Sentences.of_lists([["Zoë’s-12", "東京へ"]])
    attributes, templates = sentences.attributes(), Templates(STANDARD)
    keys = attributes, templates.word_keys(attributes), templates.of_contexts.keys(sentences.words, attributes)
    assert [int(array.sum()) for array in keys] == [4865784632685810723, 3546866441534649542, 7441364676225070658]


def test_a_version_1_file_opens(tmp_path):
    header = {
        "task": "tagging",
        "scheme": {"name": "IOB2", "labels": ["O", "S-X"], "written": ["O", "B-X"], "written_touching": ["O", "B-X"]},
        "tokenizer": {
            **dict.fromkeys(["leading", "trailing", "in_words", "in_numbers", "repeating", "closing"], ""),
            **{"stopping": ".", "whole": ["a.b"], "clitics": [], "elisions": []},
        },
        "patterns": [["lower", [1], [0, 1]]],
        "summary": {
            **{"method": "auto", "seed": 0, "stage": "word features", "stop_reason": "", "n_rounds": 0},
            **{"n_raw_tokens": 9, "n_held_out": 1, "scores": [["labels only", 0.5], ["word features", 0.75]]},
        },
    }
    vector_weights = np.zeros((96, 2), np.float32)
    vector_weights[2 * 16, 1] = 3
    arrays = {
        "feature_keys": np.uint64([15320375277943365071]),  # lower=oslo
        "feature_counts": np.int64([1]),
        "weights": np.float32([[0, 0]] * 5 + [[0, 2], [1, 0]]),
        "vector_weights": vector_weights,
        "moves": np.float32([[0, -1], [0, -1], [0, -1], [0, 0]]),
        "word_keys": np.uint64([10079613894312867999]),  # a.b
        "word_entries": np.int32([1]),
        "word_vectors": np.eye(2, 16, -1, np.float32),
        "word_classes": np.zeros((2, 0), np.uint16),
    }
    envelope = {"version": 1, "checksum": "76f2741557ac0155a891fed912edc81e", "header": json.dumps(header)}
    safetensors.numpy.save_file(arrays, tmp_path / "model", {"fewlabel": json.dumps(envelope)})
    tagger = fewlabel.load(tmp_path / "model")
    (spans,) = tagger.predict_spans(["to OSLO, a.b"])
    assert [span[:4] for span in spans] == [(3, 7, "OSLO", "X"), (9, 12, "a.b", "X")]
    assert [span.confidence for span in spans] == pytest.approx([1 / (1 + np.exp(-1)), 1 / (1 + np.exp(-2))])
    assert tagger.summary_.with_raw == 0.75


def test_the_keys_that_version_2_added_never_change():
    sentences = sentences_of([[("Zoë", "NNP"), ("東京へ", "X")]])
    features = FeatureIndex.empty(FeatureConfig(templates=read_templates(["U1:%x[-3,0]/%x[1,0]"])), NO_EMBEDDINGS)
    keys = (
        sentences.token_cells(),
        features.tally(sentences)[-1].keys,
        WordList.of("x", ["New York"]).keys,
        sentence_hashes(sentences),
        next(batches([[{"a": "é", "b": False, "c": 2.0}]], "X")).keys,
    )
    assert [int(array.sum()) for array in keys] == [
        3772124983261671462,
        9263560571981545376,
        12613607200875208639,
        4103422340,
        16748421110085903951,
    ]


@pytest.mark.parametrize("compact", [False, True])
def test_the_tokenizers_exceptions_are_kept_but_not_spelt(tmp_path, compact):
    X, y = sample(60, seed=0)
    rare = ["j_doe+hiv@x.fr", "张伟明"]
    Tagger().fit([*X, rare], [*y, ["B-PER", "B-PER"]]).save(tmp_path / "model", compact)
    content, tokenizer = (tmp_path / "model").read_bytes(), fewlabel.load(tmp_path / "model").tokenizer_
    assert b"j_doe" not in content and b"u5f20" not in content and rare[1].encode() not in content
    assert len(tokenizer.cut(" ".join(rare)).begins) == 2
    assert keys_of(["a.b"]) == (10079613894312867999,)
