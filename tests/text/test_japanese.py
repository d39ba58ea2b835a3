import sys

import fugashi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabel import InputError, Tagger, load
from fewlabel.text import japanese
from fewlabel.text.tokenizer import Tokenizer

WORDS = Tokenizer(dictionary=japanese.DICTIONARY)
LABELLED = [["私", "は", "東京", "へ", "行き", "まし", "た", "。"]], [["O", "O", "B-LOC", "O", "O", "O", "O", "O"]]


def cut(tokenizer, text):
    _, begins, ends, _ = tokenizer.cut(text)
    return [text[begin:end] for begin, end in zip(begins, ends, strict=True)]


def test_words_are_mecabs_and_the_rest_is_cut_by_the_rules():
    text = "昨日、名古屋の図書館でアクロバティックな本を読みました。"
    assert cut(WORDS, text) == [word.surface for word in fugashi.Tagger()(text)]
    assert cut(WORDS, "価格は1,000.5円、well-known") == ["価格", "は", "1,000.5", "円", "、", "well-known"]


@given(st.lists(st.sampled_from([*"東京はアー。aÐ1 \u3000\n\r\t😀\ud800\u3099", "ア" * 1100])).map("".join))
def test_words_cover_all_but_the_spaces_in_order(text):
    assert "".join(cut(WORDS, text)) == "".join(text.split())


def test_a_model_remembers_its_splitter_and_names_the_missing_extra(tmp_path, monkeypatch, caplog):
    Tagger().fit(*LABELLED).save(tmp_path / "words")
    Tagger(splitter="none").fit(*LABELLED).save(tmp_path / "characters")
    assert cut(load(tmp_path / "words").tokenizer_, "大阪へ") == ["大阪", "へ"]
    assert cut(load(tmp_path / "characters").tokenizer_, "大阪へ") == ["大", "阪", "へ"]

    japanese._mecab.cache_clear()
    monkeypatch.setitem(sys.modules, "fugashi", None)
    assert load(tmp_path / "words").predict(LABELLED[0]) == LABELLED[1]
    with pytest.raises(InputError, match=r"\.\[ja\]"):
        load(tmp_path / "words").predict_spans(["大阪へ"])
    with pytest.raises(InputError, match=r"\.\[ja\]"):
        Tagger(splitter="ja").fit(*LABELLED)
    assert not Tagger().fit(*LABELLED).tokenizer_.dictionary and ".[ja]" in caplog.text
