"""A model's file, its pickle and a report made without data spell no word of the data."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from fewlabel import Classifier, Tagger, load, report
from fewlabel.cli import main
from fewlabel.modelfile import container
from tests.language import NAMES, as_columns, sample

SECRETS = ["4111111111111111", "hunter2secret", "j.doe@corp.example", "Zyxwvuts", "口座番号", "geheimqu'"]
RELEASED = Path(__file__).parent / "released" / "format-2"


def spelt(words, *contents):
    """The words that some content holds, in any case and any of the forms in which a file could store text."""

    def forms(word):
        return [json.dumps(word)[1:-1].encode(), *(word.encode(name) for name in ("utf-8", "utf-16-le", "utf-32-le"))]

    contents = [content.lower() for content in contents]
    return [word for word in words if any(form.lower() in content for form in forms(word) for content in contents)]


def traces(model, path):
    model.save(path)
    return path.read_bytes(), pickle.dumps(model), pickle.dumps(load(path)), report(model).html().encode()


def with_secrets(n, seed):
    sentences, tags = sample(n, seed)
    for i, (sentence, row) in enumerate(zip(sentences, tags, strict=True)):
        sentence.append(SECRETS[i % len(SECRETS)])
        row.append("B-CODE")
    return sentences, tags


@pytest.mark.parametrize("method", ["auto", "jess-cm"])
def test_a_tagger(method, tmp_path):
    tagger = Tagger(method).fit(*with_secrets(60, 1), raw=with_secrets(600, 2)[0], dev=with_secrets(30, 3))
    assert tagger.predict([["nobody", "remembers", SECRETS[0]]])[0][-1] == "B-CODE"
    assert not spelt([*SECRETS, *NAMES["PER"], "yesterday"], *traces(tagger, tmp_path / "model"))


def test_a_tagger_with_feature_columns_and_word_lists(tmp_path):
    sentences = [["pay", "with", secret] for secret in SECRETS] * 3
    tokens, tags = [[(word, word.lower()) for word in row] for row in sentences], [["O", "O", "B-CODE"]] * 18
    tagger = Tagger(word_lists={"codes": SECRETS}).fit(tokens, tags)
    assert not spelt(SECRETS, *traces(tagger, tmp_path / "model"))
    again = pickle.loads(pickle.dumps(tagger)).fit(tokens, tags)
    assert again.predict_marginals(sentences) == tagger.predict_marginals(sentences)


@pytest.mark.parametrize("method", ["auto", "mhle"])
def test_a_classifier(method, tmp_path):
    texts = [" ".join(row) for row in with_secrets(300, 1)[0]]
    classifier = Classifier(method).fit(texts[:60], [i % 2 for i in range(60)], raw=texts[60:], cross_validate=True)
    words = [*SECRETS, "口座", *NAMES["PER"], "yesterday"]
    assert not spelt(words, *traces(classifier, tmp_path / "model"))


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.txt").write_text(as_columns(*with_secrets(60, 1)), encoding="utf-8")
    assert main(["train", "train.txt", "-o", "model"]) == main(["report", "model", "-o", "page.html"]) == 0
    assert not spelt(SECRETS, Path("model").read_bytes(), Path("page.html").read_bytes())


@pytest.mark.parametrize("name", ["tagger", "classifier"])
def test_the_words_that_format_2_spelt_are_gone_once_it_is_opened(name, tmp_path):
    with container.opened(RELEASED / f"{name}.fewlabel") as stored:
        lists = json.loads(stored.arrays["evidence"].tobytes())["strongest"]
    words = [word for listed in lists.values() for word, _ in listed if len(word) > 5 and word.isalpha()]
    assert spelt(words, (RELEASED / f"{name}.fewlabel").read_bytes())
    assert not spelt(words, *traces(load(RELEASED / f"{name}.fewlabel"), tmp_path / "model"))


def test_the_order_of_the_hashes_does_not_give_away_the_first_sentences(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    with container.opened(tmp_path / "model") as stored:
        for prefix in ("feature_", "lessons.hmms."):
            parts = np.split(stored.arrays[f"{prefix}keys"], np.cumsum(stored.arrays[f"{prefix}counts"]))
            assert all((part[:-1] < part[1:]).all() for part in parts)
