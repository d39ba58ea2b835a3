"""The pages and `train`'s scores for several labels a text, several columns, and terms other than words."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from fewlabel import Classifier, InputError, compare, report
from fewlabel.cli import main
from tests.pages import Parsed

CUES = {"price": ["cheap", "costly", "fee"], "delivery": ["late", "parcel", "courier"], "app": ["crash", "login"]}
FILLERS = [f"{a}{b}o" for a in "bdgkmnprst" for b in "aeiu"]


def reviews(n, seed):
    """Each label shows by a word of its own, except for one in ten."""
    rng, texts, labels = np.random.default_rng(seed), [], []
    for _ in range(n):
        labels.append([label for label, share in zip(CUES, (0.5, 0.4, 0.1), strict=True) if rng.random() < share])
        cues = [rng.choice(CUES[label]) for label in labels[-1] if rng.random() < 0.9]
        texts.append(" ".join(rng.permutation([*cues, *rng.choice(FILLERS, 5)])))
    return texts, labels


def tickets(n, seed):
    """The channel alone tells the label."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(["urgent", "later"], n)
    words = {name: [" ".join(rng.choice(FILLERS, 6)) for _ in range(n)] for name in ("subject", "body")}
    return pd.DataFrame({**words, "channel": np.where(labels == "urgent", "phone", "mail")}), labels.tolist()


LABELLED, TEST, RAW = reviews(120, 0), reviews(200, 1), reviews(300, 2)[0]


def micro_f1(model):
    binarizer = MultiLabelBinarizer().fit([CUES])
    return f1_score(*map(binarizer.transform, (TEST[1], model.predict(TEST[0]))), average="micro")


def test_a_report_on_several_labels_gives_micro_f1_and_marks_the_misleading_word():
    model = Classifier().fit(*LABELLED, raw=RAW)
    found = report(model, TEST).as_dict()
    assert (found["measure"], found["test"]["score"]["value"]) == ("micro-F1", pytest.approx(micro_f1(model)))
    assert found["held_out"]["with_raw"]["value"] == pytest.approx(micro_f1(model), abs=0.1)
    assert found["test"]["average_precision"].keys() == {"app"}
    shown = Parsed(report(model, (["bao parcel", "cheap kio"], [["other"], ["price"]])).html())
    assert "Missed: other (not a class of the model) · Wrong: delivery" in shown.section("Worst mistakes")
    assert "parcel" in shown.within("mark")
    assert shown.listed("Strongest features")["price"][0] == "cheap"
    assert "no class for a label of 1 text" in shown.text
    assert "Confusions" not in shown.within("h2")


@pytest.mark.parametrize("one_hot", [False, True])
def test_a_comparison_on_several_labels_scores_what_a_plain_fit_does(one_hot):
    written = MultiLabelBinarizer().fit([CUES]).transform if one_hot else list
    found = compare(LABELLED[0], written(LABELLED[1]), RAW, test=(TEST[0], written(TEST[1])))
    assert (found.measure, {point.method for point in found.methods}) == ("micro-F1", {"auto"})
    assert found.raw_curve[-1].score.value == pytest.approx(micro_f1(Classifier().fit(*LABELLED, raw=RAW)), abs=0.02)
    assert "published methods take one text and one label" in str(found)
    with pytest.raises(InputError, match="cannot take several labels"):
        compare(*LABELLED, methods=["nb"])


def test_the_commands_agree_on_several_labels(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, data in (("train", LABELLED), ("test", TEST)):
        rows = (json.dumps({"text": text, "labels": labels}) for text, labels in zip(*data, strict=True))
        Path(f"{name}.jsonl").write_text("\n".join(rows))
    Path("raw.txt").write_text("\n".join(RAW))
    assert main(["train", "train.jsonl", "--raw", "raw.txt", "-o", "model"]) == 0
    assert main(["report", "model", "test.jsonl", "-o", "page.html"]) == 0
    assert main(["compare", "train.jsonl", "--raw", "raw.txt", "--no-curves"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    without, with_raw = Parsed(Path("page.html").read_text(encoding="utf-8")).within("strong")[:2]
    assert f"micro-F1 on 120 labelled texts without raw text {without} with raw text {with_raw}" in printed
    assert "Micro-F1 on 120 held-out texts in 5 folds" in printed


def test_the_pages_read_every_column():
    (frame, labels), (test, truth), raw = tickets(80, 0), tickets(60, 1), tickets(150, 2)[0]
    model = Classifier().fit(frame, labels, raw=raw)
    assert report(model, (test, truth), raw=raw).as_dict()["test"]["score"]["value"] == model.score(test, truth) > 0.9
    assert "All of these texts" in str(report(model, (frame, labels)))
    assert "channel: phone" in Parsed(report(model, (test, ["later"] * 60)).html()).section("Worst mistakes")
    assert min(point.score.value for point in compare(frame, labels, raw, curves=False, folds=2).methods) > 0.9


def test_a_mistake_is_quoted_as_it_was_written_and_a_misspelt_word_is_marked_whole():
    texts = [f"{cue} {filler}" for cue in ("straße pothole", "invoice refund") for filler in FILLERS[:15]]
    model = Classifier().fit(texts, ["roads"] * 15 + ["billing"] * 15)
    shown = Parsed(report(model, (["ﬁne ılık Straße", "some potholes"], ["billing"] * 2)).html())
    assert "ﬁne ılık Straße" in shown.section("Worst mistakes")
    assert set(shown.within("mark")) == {"Straße", "potholes"}


def test_a_pair_of_words_is_listed_where_it_decides():
    phrases = {"not good": "bad", "very good": "fine", "not bad": "fine", "very bad": "bad"}
    texts = [f"{phrase} {filler}" for phrase in phrases for filler in FILLERS[:20]]
    model = Classifier().fit(texts, np.repeat([*phrases.values()], 20))
    assert set(Parsed(report(model, raw=texts).html()).listed("Strongest features")["bad"][:2]) == {
        "not good",
        "very bad",
    }


def test_harmful_raw_text_is_dropped_with_several_labels_too(monkeypatch):
    monkeypatch.setattr("fewlabel.classifier.diagnostics.raw_did_harm", lambda *arguments: True)
    model = Classifier().fit(*LABELLED, raw=RAW)
    assert model.predict(TEST[0]) == Classifier().fit(*LABELLED).predict(TEST[0])
    assert "The model leaves the raw text out." in str(report(model))
