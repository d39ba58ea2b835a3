import json
import random

import pytest

from fewlabel import InputError, Tagger, read
from tests.readers.files import as_jsonl, saved, task


def tagged(data):
    pairs = (zip(*pair, strict=True) for pair in zip(data.X, data.y, strict=True))
    return " | ".join(" ".join(word if tag == "O" else f"{word}/{tag}" for word, tag in row) for row in pairs)


def doccano(tmp_path, text, *spans, copies=1, **options):
    return read(saved(tmp_path, as_jsonl([{"text": text, "label": spans}] * copies)), **options)


def test_prose_is_cut_to_fit_the_spans_and_new_text_is_cut_alike(tmp_path):
    text = "Ada's Oslo-based firm, Yahoo! Inc, grew. It fell."
    data = doccano(tmp_path, text, (0, 3, "P"), (6, 10, "L"), (23, 33, "C"), copies=3)
    assert tagged(data).startswith("Ada/B-P 's Oslo/B-L - based firm , Yahoo/B-C !/I-C Inc/I-C , grew .")
    assert not data.notes
    tagger = Tagger().fit(data.X, data.y)
    assert tagger.tokenizer_ == data.tokenizer
    assert [span.text for span in tagger.predict_spans([text])[0]][:2] == ["Ada", "Oslo"]


def test_each_bad_span_is_listed_with_its_place_and_what_became_of_it(tmp_path):
    spans = (0, 3, "A"), (10, 18, "B"), (14, 24, "C"), (9, 10, "D"), (24, 30, "E"), (24, 30, "E")
    data = doccano(tmp_path, "Londoners New York Times today, then.", *spans)
    assert tagged(data) == "Londoners/B-A New York/B-C Times/I-C today/B-E , then ."
    assert sorted(case.partition("data, ")[2] for cases in data.notes.values() for case in cases) == [
        "line 1: A 'Lon' becomes 'Londoners'",
        "line 1: B 'New York' gives way to C 'York Times'",
        "line 1: D ' '",
        "line 1: E ' today' becomes 'today'",
    ]


def test_random_spans_are_kept_or_noted(tmp_path):
    choose = random.Random(0)
    for _ in range(100):
        text = "".join(choose.choices(["ab", "C", " ", " ", ".", "-", "\n", "東", "'s"], k=30))
        spans = [(*sorted(choose.sample(range(len(text)), 2)), f"L{n}x") for n in range(4)]
        data = doccano(tmp_path, text, *spans, encoding="utf-8")
        assert "".join(word for row in data.X for word in row).replace("\v", "") == "".join(text.split())
        for start, end, label in spans:
            pairs = (pair for rows in zip(data.X, data.y, strict=True) for pair in zip(*rows, strict=True))
            covered = "".join(word for word, tag in pairs if tag[2:] == label).replace("\v", "")
            assert covered == "".join(text[start:end].split()) or f": {label} " in str(list(data.notes.values()))


@pytest.mark.parametrize(
    ("text", "start"), [("😀😀 in Oslo now", 6), ("😀😀 in Oslo now", 8), ("a\r\nb\r\nin Oslo now", 7)]
)
def test_offsets_may_count_utf_16_units_or_line_ends(tmp_path, text, start):
    quoted = task(text, [{"start": start, "end": start + 4, "text": "Oslo", "labels": ["L"]}])
    for data in (read(saved(tmp_path, json.dumps([quoted]))), doccano(tmp_path, text, (start, start + 4, "L"))):
        assert tagged(data).endswith("in Oslo/B-L now")


@pytest.mark.parametrize(
    ("span", "message"),
    [
        ({"start": 0, "end": 2, "text": "Oslo", "label": "L"}, "line 1: the span 0-2 covers 'in', but is quoted as"),
        ([3, 99, "L"], "does not lie in the text"),
        ({"start": "/p[1]", "end": "/p[1]", "labels": ["L"]}, "cannot read the span"),
    ],
)
def test_offsets_that_cannot_be_right_are_refused(tmp_path, span, message):
    with pytest.raises(InputError, match=message):
        doccano(tmp_path, "in Oslo", span)


def test_brat_keeps_line_ends_and_says_what_it_leaves_out(tmp_path):
    entities = "T1\tL 7 11\tOslo\r\nT2\tB 12 16;27 30\tleft arm\r\nR1\tIn Arg1:T1 Arg2:T2\r\n"
    data = read(saved(tmp_path, {"a.txt": "Hi\r\nin Oslo left and right arm", "a.ann": entities, "b.txt": "to do"}))
    assert tagged(data) == "Hi | in Oslo/B-L left/B-B and right arm/B-B"
    assert [cases[0].split("data/")[1][:13] for cases in data.notes.values()] == ["a.ann, line 2", "b.txt"]


@pytest.mark.parametrize(
    ("text", "start", "splitter", "expected"),
    [
        ("我住在北京。", 3, "auto", "我 住 在 北/B-L 京/I-L 。"),
        ("私は東京に住む。", 2, "none", "私 は 東/B-L 京/I-L に 住 む 。"),
        ("私は東京に住む。", 2, "ja", "私 は 東京/B-L に 住む 。"),
    ],
)
def test_unspaced_scripts_are_tagged_from_offsets(tmp_path, text, start, splitter, expected):
    data = doccano(tmp_path, text, (start, start + 2, "L"), splitter=splitter)
    assert tagged(data) == expected
    (spans,) = Tagger().fit(data.X, data.y).predict_spans([text])
    assert [span[:2] for span in spans] == [(start, start + 2)]


@pytest.mark.parametrize("text", ["we saw Oslo", "we saw Oslø"])
def test_a_span_may_end_at_the_end_of_its_text_but_not_after_it(text):
    assert read([{"text": text, "spans": [[7, 11, "LOC"]]}]).y == [["O", "O", "B-LOC"]]
    with pytest.raises(InputError, match="7-12 does not lie in the text"):
        read([{"text": text, "spans": [[7, 12, "LOC"]]}])
