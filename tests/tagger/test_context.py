"""Context from the rest of a document. In the made-up language, only another sentence can tell some names' types."""

import dataclasses
import itertools
import pickle

import pytest

import fewlabel
from fewlabel import Tagger, api
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers import batches, document_marks
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Sentence
from fewlabel.tagger import model as model_module
from tests.language import as_columns, documents, sample

TEXTS, SPANS = documents(40, seed=2)


@pytest.fixture(scope="module")
def fitted():
    return Tagger().fit(*documents(60, seed=1))


def rows_of(texts):
    return [Sentence.of(line.split(), i) for i, text in enumerate(texts) for line in text.split("\n\n")]


def column_file(path, tagger, mark="-DOCSTART- O\n\n"):
    data, _ = tagger.model_.gold(LabelledData.of((TEXTS, SPANS), "X"))
    groups = itertools.groupby(zip(data.X, data.y, strict=True), lambda pair: pair[0].document)
    path.write_text("".join(mark + as_columns(*zip(*pairs, strict=True)) for _, pairs in groups))
    return path


def test_a_name_takes_its_type_from_another_sentence(fitted):
    for first, kind in (("we flew to Zuzuki with Kiki .", "LOC"), ("shares of Zuzuki rose .", "ORG")):
        (spans,) = fitted.predict_spans([f"nobody remembers Zuzuki .\n\n{first}"])
        assert (spans[0].text, spans[0].label) == ("Zuzuki", kind)
    alone = dataclasses.replace(fitted.model_, context_weight=0)
    assert fitted.score(TEXTS, SPANS) > api.evaluate(alone, LabelledData.of((TEXTS, SPANS), "X")).score + 0.1


def test_a_number_votes_only_for_itself(fitted):
    first, second = (fitted.predict_spans([f"nobody remembers Zu1 .\n\nshares of Zu{n} rose ."])[0][0] for n in (1, 2))
    assert first != second == fitted.predict_spans(["nobody remembers Zu1 ."])[0][0]


def test_an_answer_does_not_depend_on_the_batch(fitted, monkeypatch):
    rows = rows_of(TEXTS)
    spans, tags = fitted.predict_spans(TEXTS), fitted.predict(rows)
    assert spans == [fitted.predict_spans([text])[0] for text in TEXTS]
    monkeypatch.setattr(model_module, "_TOKENS_A_BATCH", 7)
    assert fitted.predict(rows) == tags != fitted.predict([*map(list, rows)])
    assert fitted.predict(pickle.loads(pickle.dumps(rows))) == tags


def test_confidences_marginals_and_the_n_best_agree(fitted):
    rows, spans = rows_of(TEXTS[:5]), itertools.chain.from_iterable(fitted.predict_spans(TEXTS[:5]))
    answers = fitted.predict(rows), fitted.predict_marginals(rows), fitted.predict_nbest(rows, 1000)
    for tags, marginals, ranking in zip(*answers, strict=True):
        assert ranking[0][0] == tags
        for i in (i for i, tag in enumerate(tags) if tag != "O"):
            total = sum(p for other, p in ranking if other[i] == tags[i])
            assert total == pytest.approx(marginals[i][tags[i]], abs=2e-3)
            assert total == pytest.approx(next(spans).confidence, abs=2e-3)  # every name is one word
    best = fitted.model_.predict_nbest_spans(TEXTS[:5], 2)
    assert [ranking[0][0] for ranking in best] == fitted.predict_spans(TEXTS[:5])


def test_a_file_with_documents_scores_as_its_texts_do(fitted, tmp_path):
    data = fewlabel.read(column_file(tmp_path / "marked", fitted))
    assert fitted.score(data) == fitted.score(data.X, data.y) == fitted.score(TEXTS, SPANS)
    assert fitted.score(fewlabel.read(column_file(tmp_path / "plain", fitted, ""))) < fitted.score(data)


def test_conllu_marks_documents_and_a_long_one_is_cut(tmp_path, monkeypatch):
    sentence = "# text = Hi\n1\tHi\t_\tINTJ\t_\t_\t0\troot\t_\t_\n\n"
    (path := tmp_path / "data.conllu").write_text(f"{sentence}# newdoc id = a\n{sentence * 4}# newdoc\n{sentence * 2}")
    monkeypatch.setattr(document_marks, "MAX_SENTENCES", 3)
    assert fewlabel.read(path).texts == ["Hi", "Hi\nHi\nHi", "Hi", "Hi\nHi"]


def test_a_stream_ends_no_batch_inside_a_document(fitted, tmp_path, monkeypatch):
    path = column_file(tmp_path / "marked", fitted)
    monkeypatch.setattr(batches, "_MAX_RECORDS", 5)
    parts = list(batches.read_batches([str(path)], api.read_options(fitted.model_, ReadOptions())))
    answers = (api.predict(fitted.model_, [r for r in part.records if r.tokens]) for part in parts)
    assert [answer.value for part in answers for answer in part] == fitted.predict(fewlabel.read(path).X)
    assert len(parts) > 30


def test_held_out_labels_turn_context_down_where_it_misleads():
    def types_by_sentence(texts):
        """The types are those that a sentence alone suggests, whatever the document says of the same name."""
        alone = dataclasses.replace(usual.model_, context_weight=0)
        return texts, alone.predict_spans(texts)

    train = documents(60, seed=1)
    usual = Tagger().fit(*train)
    assert Tagger().fit(*train, dev=(TEXTS, SPANS)).model_.context_weight >= usual.model_.context_weight > 0
    assert Tagger().fit(*train, dev=types_by_sentence(TEXTS)).model_.context_weight == 0


def test_plain_tags_and_the_published_methods_take_no_votes(fitted, tmp_path):
    X, y = sample(40, seed=0)
    assert Tagger().fit(X, [[tag[2:] or "O" for tag in row] for row in y]).model_.context_weight == 0
    assert Tagger("crf").fit(X, y).model_.context_weight == 0
    fitted.save(path := tmp_path / "model")
    assert fewlabel.load(path).predict_spans(TEXTS) == fitted.predict_spans(TEXTS)
