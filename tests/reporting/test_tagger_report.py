import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from seqeval.metrics import classification_report, f1_score

from fewlabel import InputError, Tagger, load, report
from fewlabel.cli import main
from tests.language import NAMES, as_columns, sample
from tests.pages import HOSTILE, Parsed

LABELLED, TEST, RAW = sample(80, seed=1), sample(150, seed=3), sample(1500, seed=2)[0]


def page(*arguments, **options):
    return Parsed(report(*arguments, **options).html())


def test_the_verdict_has_the_summarys_scores_and_survives_saving(tagger, tmp_path):
    found = report(tagger).as_dict()
    assert found["verdict"] == "The raw text helped."
    assert found["held_out"]["without_raw"]["value"] == pytest.approx(tagger.summary_.without_raw)
    assert found["held_out"]["with_raw"]["value"] == pytest.approx(tagger.summary_.with_raw)
    tagger.save(tmp_path / "model")
    assert report(load(tmp_path / "model")).html() == report(pickle.loads(pickle.dumps(tagger))).html()
    shown = page(tagger)
    assert "epoch" in shown.section("Training curve")
    assert "Gain from raw text" in shown.section("Scores per label")
    assert "fewlabel report MODEL FILE" in shown.section("Worst mistakes")


@pytest.mark.parametrize("method", ["auto", "jess-cm", "crf"])
def test_the_stored_numbers_on_a_dev_set_are_the_models_own(method):
    tagger = Tagger(method).fit(*LABELLED, raw=RAW, dev=TEST)
    answers, shown = tagger.predict(TEST[0]), page(tagger)
    for label, row in classification_report(TEST[1], answers, output_dict=True).items():
        scores = " ".join(f"{100 * row[name]:.1f}" for name in ("precision", "recall", "f1-score"))
        assert "avg" in label or f"{label} {row['support']} {scores}" in shown.section("Scores per label")
    spans = [span for found in tagger.predict_spans(map(" ".join, TEST[0])) for span in found]
    assert f"{100 * np.mean([span.confidence for span in spans]):.1f} % sure" in shown.section("Calibration")

    def within(sentences):
        words = {word for sentence in sentences for word in sentence}
        return np.array([words.issuperset(sentence) for sentence in TEST[0]])

    seen, right = within(LABELLED[0]), np.array([a == b for a, b in zip(answers, TEST[1], strict=True)])
    table = shown.section("Sentences with unseen words")
    assert f"Sentences {(~seen).sum()} " in table
    assert f"raw text, % {100 * right[~seen].mean():.1f} {100 * right[seen].mean():.1f}" in table
    covered = within(sentence for sentence in RAW if sentence not in LABELLED[0])
    assert (f"Covered by the raw text, % {100 * covered[~seen].mean():.1f}" in table) == (method != "crf")
    assert "dev set" in str(report(tagger, TEST))


def test_the_command_quotes_mistakes_with_their_places(tagger, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tagger.save("model")
    wrong = ["shares", "of", NAMES["ORG"][0], "rose", "."], ["O", "O", "B-PER", "O", "O"]
    Path("test.txt").write_text(as_columns([*LABELLED[0][:1], wrong[0]], [*LABELLED[1][:1], wrong[1]]))
    assert main(["report", "model", "test.txt", "-o", "page.html"]) == 0
    assert capsys.readouterr().out.startswith("The raw text helped.")
    shown, name = Parsed(Path("page.html").read_text(encoding="utf-8")), NAMES["ORG"][0]
    line = len(LABELLED[0][0]) + 2
    assert f"test.txt, line {line} Gold shares of {name} PER rose . Model shares of {name} ORG" in shown.text
    assert shown.within("mark") == [name, name]


def test_test_data_is_scored_and_training_data_recognised(tagger):
    found = report(tagger, TEST).as_dict()["test"]
    assert found["score"]["value"] == pytest.approx(f1_score(TEST[1], tagger.predict(TEST[0])))
    assert found["warnings"] == []
    assert "All of these sentences seem to be ones that the model was trained on" in page(tagger, LABELLED).text
    with pytest.raises(InputError, match="test: Cannot score"):
        report(tagger, ([["a"]], [["NOUN"]]))


def test_the_listed_words_are_each_types_own_and_come_from_the_given_text(tagger, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tagger.save("model")
    Path("raw.txt").write_text("\n".join(map(" ".join, RAW)))
    assert main(["report", "model", "--raw", "raw.txt", "-o", "page.html"]) == 0
    labelled = {word for sentence in LABELLED[0] for word in sentence}
    for shown in (Parsed(Path("page.html").read_text(encoding="utf-8")), page(tagger, raw=RAW)):
        for kind, names in NAMES.items():
            new = set(shown.listed("Words known only")[kind])
            assert len(new & set(names)) >= 8
            assert labelled.isdisjoint(new)
    given = {word for sentence in TEST[0][:9] for word in sentence}
    few = page(tagger, (TEST[0][:9], TEST[1][:9])).listed("Words known only")
    assert set() < {word for words in few.values() for word in words} <= given
    assert "said" in page(Tagger().fit(*LABELLED), TEST).listed("Strongest features")["PER"]
    assert "--raw TEXT" in page(tagger).section("Strongest features")


def test_a_model_says_what_it_lacks(tagger, tmp_path):
    alone = page(Tagger().fit(*LABELLED))
    assert "learnt from no raw text" in alone.text
    assert "--dev FILE" in alone.section("Did the raw text help?")
    assert "needs labelled data" in alone.section("Calibration")
    assert "cannot tell whether" in page(Tagger("jess-cm").fit(*sample(10, 1), raw=RAW[:50])).text
    assert "too few labels to tell" in page(Tagger().fit(*sample(10, 1), raw=RAW)).text

    tagger.save(tmp_path / "compact", compact=True)
    assert b"evidence" not in (tmp_path / "compact").read_bytes()
    shown = page(load(tmp_path / "compact"), TEST)
    assert shown.within("strong")[1] == f"{100 * tagger.summary_.with_raw:.1f}"
    for title in ("Did the raw", "Training curve", "Words known only", "Sentences with unseen", "Vocabulary overlap"):
        assert "without --compact" in shown.section(title)
    assert all(shown.listed("Strongest features")[kind] for kind in NAMES)


def test_raw_text_that_was_left_out_is_called_so():
    noise = [[f"w{i * j % 97}" for j in range(8)] for i in range(300)]
    shown = page(Tagger().fit(*LABELLED, raw=noise))
    assert "The raw text helped" not in shown.text
    assert "leaves the raw text out" in shown.section("Did the raw text help?")
    assert "uses no raw text" in shown.section("Words known only")


@pytest.mark.parametrize("keeps_old_labels", [True, False])
def test_a_warm_start_says_whose_numbers_it_shows(tagger, keeps_old_labels):
    new = sample(30, seed=9)
    data = [old * keeps_old_labels + more for old, more in zip(LABELLED, new, strict=True)]
    warm = pickle.loads(pickle.dumps(tagger)).set_params(warm_start=True).fit(*data)
    shown = page(warm, TEST)
    assert report(warm).as_dict()["held_out"] == report(tagger).as_dict()["held_out"]
    assert "Held-out labels of the earlier fit" in shown.section("Did the raw text help?")
    assert "Covered by the raw text" in shown.text
    assert any(name in shown.section("Words known only") for name in NAMES["PER"])
    assert all("trained on" in str(report(warm, seen)) for seen in (LABELLED, new))


def test_plain_tags_columns_unknown_tags_and_any_text():
    tags = [*HOSTILE, *map(str, range(193))]
    sentences = [[(f"w{i}", "A"), (filler, "B"), ("x" * 2000, "B")] for filler in "abc" for i in range(200)]
    rows = [[tag, None, tags[0]] for tag in tags] * 3
    tagger = Tagger().fit(sentences[200:], rows[200:], dev=(sentences[:200], rows[:200]))
    shown = page(tagger, ([[], *([word, "w1"] * 40 for word in HOSTILE)], [[], *([tag, None] * 40 for tag in HOSTILE)]))
    assert set(HOSTILE) <= set(shown.within("bdi"))
    assert set(HOSTILE[1:]) <= set(shown.within("mark"))
    assert "accuracy on 200 held-out sentences" in shown.text
    assert max(map(len, shown.text.split())) < 500


def test_tagged_text_shows_in_a_notebook_and_stays_a_list(tagger):
    name = NAMES["PER"][0]
    tokens = [HOSTILE[0], "yesterday", name, "said", "that"]
    tags, spans = tagger.predict(iter([tokens] * 25)), tagger.predict_spans(iter([" ".join(tokens)] * 25))
    for answer in (tags, spans, spans[0]):
        shown = Parsed(answer._repr_html_())
        assert f"yesterday {name} PER said" in shown.text
        assert ("and 5 more" in shown.text) == (len(answer) == 25)
        restored = pickle.loads(pickle.dumps(answer))
        assert (restored, type(restored), repr(restored)) == (answer, list, repr(answer))
        assert json.dumps(answer) == json.dumps(restored)
    assert {type(row) for row in tags} == {list}
    assert "word features" in Parsed(tagger.summary_._repr_html_()).text
    assert Parsed(report(tagger)._repr_html_()).text in page(tagger).text


def test_training_sentences_in_the_dev_set_are_not_scored():
    new = [i for i, row in enumerate(TEST[0]) if row not in LABELLED[0]]
    dev = [[rows[i] for i in new] for rows in TEST]
    mixed = Tagger().fit(*LABELLED, raw=RAW, dev=[ours + theirs for ours, theirs in zip(LABELLED, dev, strict=True)])
    assert mixed.summary_ == Tagger().fit(*LABELLED, raw=RAW, dev=dev).summary_
    assert Tagger().fit(*LABELLED, raw=RAW, dev=LABELLED).summary_ == Tagger().fit(*LABELLED, raw=RAW).summary_


def test_raw_tokens_may_have_feature_columns(tagger):
    with_columns = [[(word, "x") for word in row] for row in RAW[:200]]
    assert report(tagger, raw=with_columns).html() == report(tagger, raw=RAW[:200]).html() != report(tagger).html()
