import json

import pytest

from fewlabel.text.conventions import GENERAL
from fewlabel.text.tokenizer import Tokenizer
from tests.text.cutting import adapted, cut

PLAIN = ["We met {Mira Holt} in {Oslo}.", "{Karl Dunn} left."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dunn's, Holt’s, IBM's and Jones' don't", "Dunn 's , Holt ’s , IBM 's and Jones ' do n't"),
        ("Ankara'da l'Italie dell'Austria O'Neill", "Ankara 'da l' Italie dell' Austria O'Neill"),
        ("in Oslo.Then metMira,Karl and J.Holt or Dr.Who", "in Oslo .|Then met Mira , Karl and J. Holt or Dr. Who"),
        ("400kr 3.5kg 3M B2B iPhone McDonald", "400 kr 3.5 kg 3M B2B iPhone McDonald"),
        ("Mira.Holt@a.org www.Example.org Node.js U.S.A.", "Mira.Holt@a.org www.Example.org Node.js U.S.A."),
        ("すごい！次は雨？はい", "す ご い !|次 は 雨 ?|は い"),
        ("می\u200cروم 👩🏽\u200d👩\u200d👧🙂", "میروم 👩🏽\u200d👩\u200d👧 🙂"),
    ],
)
def test_general_rules_need_no_example(text, expected):
    assert cut(text, adapted(*PLAIN)) == cut(text, GENERAL) == expected


@pytest.mark.parametrize(
    ("labelled", "text", "expected"),
    [
        (["An {Oslo}-based firm"], "Riga-born", "Riga - born"),
        (["At {14th Street}", "On {2nd Avenue}"], "41st floor", "41st floor"),
        (["At {14th Street}", "On {2nd Avenue} for {40}kr"], "7kr", "7 kr"),
        (["Pay {EUR}{40} now", "Pay {USD}{7}"], "NOK12", "NOK 12"),
        (["Ask {Miller, L}. now", "Ask {Acme Inc}. now"], "Holt, M. of Bo Ltd. left", "Holt , M . of Bo Ltd . left"),
        (["{서울}에서 {김민수}는 잤다", "{IBM}은 크다"], "부산에서는 LG가 논다", "부산 에서 는 LG 가 논다"),
        (["Asun {Oulu}ssa", "Menen {Espoo}seen"], "Turussa talossa", "Turu ssa talossa"),
        (["גר ב{חיפה}", "נסע ל{אילת} ו{עכו}"], "ובירושלים", "ו ב ירושלים"),
        (["يسكن ب{القاهرة}", "سافر ل{مصر}"], "بدمشق", "ب دمشق"),
    ],
)
def test_tokens_are_cut_where_spans_end(labelled, text, expected):
    tokenizer = adapted(*labelled)
    assert cut(text, tokenizer) == expected
    assert Tokenizer.from_dict(json.loads(json.dumps(tokenizer.as_dict()))) == tokenizer


def test_korean_with_too_many_endings_to_list_is_cut_into_syllables():
    tokenizer = adapted(*[f"{{서울}}{ending} 간다" for ending in "은는이가을를의에로와과도"])
    assert cut("부산만 간다", tokenizer) == "부 산 만   간 다"


def test_an_annotators_slips_teach_no_affix():
    tokenizer = adapted(*["We met {Karl Dunn} in {London}."] * 50, "In {Londo}n.", "In {Berli}n.", "In O{slo}.")
    assert cut("London Oslo", tokenizer) == "London Oslo"


def test_short_records_stay_whole():
    tokenizer = adapted(*[f"{{Holt, M}}. ({{200{n}}}). {{On trains}}. {{Rail Review}}." for n in range(5)])
    assert "|" not in cut("Dunn, K. (1999). Why? A study. Oslo: Pond Press.", tokenizer)
    assert cut("He left. She came.", adapted(*PLAIN)) == "He left .|She came ."


def test_long_texts_are_not_cut_at_stops_if_their_spans_hold_several_sentences():
    tokenizer = adapted(*["We agree. " * 60 + "{Rent is payable monthly. It may rise.} That is all."] * 3)
    assert "|" not in cut("He left. She came.", tokenizer)


def test_a_stop_inside_spans_marks_an_abbreviation():
    tokenizer = adapted("We saw {Ft. Worth} at last. " + "Then we left. " * 50)
    assert cut("To Ft. Lee. Then home.", tokenizer) == "To Ft. Lee .|Then home ."


@pytest.mark.parametrize("labelled", [[], [""], [" { } "], ["No span."], ["{\u200b}", "<b>{<i>}"], ["{a}\0{b}"]])
def test_any_labels_give_a_tokenizer(labelled):
    assert cut("We left", adapted(*labelled)) == "We left"
