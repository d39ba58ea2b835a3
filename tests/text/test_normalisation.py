import random
import unicodedata

import numpy as np
import pytest

from fewlabel.text.normalisation import fold_case, normalise, normalise_in
from fewlabel.text.rewriting import Rewrite

FAMILY = "👩🏽\u200d👩\u200d👧"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Jose\u0301 \u212bse", "José Åse"),
        (unicodedata.normalize("NFD", "서울 Việt がっこう"), "서울 Việt がっこう"),
        ("oﬃce ﬁle Ĳssel", "office file IJssel"),
        ("𝐌𝐢𝐫𝐚 𝓗𝓸𝓵𝓽 Ｏｓｌｏ１ ⓐ ﾊﾞｽ", "Mira Holt Oslo1 a バス"),
        ("Hel\xadsin\u200bki \u200eOslo\u200f \u2066Riga\u2069\ufeff", "Helsinki Oslo Riga"),
        ("a\xa0b\u3000c…", "a b c..."),
        ("می\u200cخواهم ﻣﺼﺮ مـصر", "میخواهم مصر مصر"),
        (f"{FAMILY} a\u200db ❤\ufe0f ❤\ufe0f\u200d🔥", f"{FAMILY} ab ❤ ❤\u200d🔥"),
        ("Acme™ m² 1½ ㅋㅋ\n\0", "Acme™ m² 1½ ㅋㅋ\n\0"),
    ],
)
def test_variants_get_one_spelling(text, expected):
    assert normalise(text) == expected


@pytest.mark.parametrize(
    "casings", [("IŞIK", "Işık", "ışık"), ("İPTAL", "iptal", "İptal".lower()), ("ΟΔΟΣ", "οδος"), ("STRASSE", "Straße")]
)
def test_casings_fold_to_one(casings):
    assert len(set(map(fold_case, casings))) == 1


def test_canonically_equal_texts_are_normalised_alike():
    characters = [c for c in map(chr, range(0x30000)) if unicodedata.normalize("NFD", c) != c]
    text = " ".join(characters)
    assert normalise(text).split(" ") == normalise(unicodedata.normalize("NFD", text)).split(" ")


def test_offsets_lead_back_to_each_word():
    choose = random.Random(0)
    pieces = [*"aIßıﬃ𝐌한ﾊ…", "e\u0301", "ﾊﾞ", "\u1112\u1161\u11ab", "a\xadb", "a\u200b\u0323\u0302", FAMILY]
    for _ in range(200):
        words = ["".join(choose.choices(pieces, k=choose.randint(1, 4))) for _ in range(5)]
        text = "".join(word + choose.choice([" ", "\u200e \u200f", "\xa0"]) for word in words)
        normalise_in(rewrite := Rewrite(text))
        assert rewrite.text == normalise(text) == normalise(rewrite.text)
        lengths = np.array([len(word) for word in rewrite.text.split()])
        ends = np.cumsum(lengths + 1) - 1
        found = rewrite.original(ends - lengths, ends)
        assert [text[begin:end] for begin, end in zip(*found, strict=True)] == words
        assert np.array_equal(rewrite.rewritten(*found), (ends - lengths, ends))
