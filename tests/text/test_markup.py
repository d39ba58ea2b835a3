import random
import re
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fewlabel import Tagger, read
from fewlabel.text.conventions import GENERAL
from tests.text.cutting import adapted, as_written, cut


@pytest.mark.parametrize(
    "text",
    [
        "**Mira Holt** flew to __Oslo__.",
        "***Mira* Holt** ~~flew~~ to `Oslo`.",
        "_Mira\nHolt_ flew to *Oslo*.",
        '[Mira Holt](https://example.org/a_(b)) flew to ![Oslo](a.png "A map").',
        "## [**Mira Holt**][1] flew to Oslo.",
        '<P>Mira&nbsp;Holt flew to <a href="x?a>b" class=c>Oslo</a>.<br/></P>',
        "<!DOCTYPE html><style>p > a {}</style><!-- <b> --><script>a<b</script><name>Mira Holt</name> flew to Oslo.",
        "<td nowrap align=left><font size=2>Mira Holt flew to <a href=/a/b/>Oslo</a>.",
        "<span>Mira</span><span>Holt</span> flew to Oslo<o:p></o:p>.",
        ">Mira Holt flew to Oslo.",
        "> > Mira Holt flew\r\n> > to Oslo.\r\n>",
        "&gt; Mira Holt flew to Oslo.",
    ],
)
def test_markup_leaves_the_words_and_their_offsets(text):
    assert cut(text) == "Mira Holt flew to Oslo ."
    assert as_written(text) == ["Mira", "Holt", "flew", "to", "Oslo", "."]


def test_a_small_model_finds_only_the_names_among_marks_that_it_never_saw():
    folder = Path(__file__).parents[1] / "inputs" / "documents"
    data = read(folder / "possessive" / "train.jsonl")
    tagger = Tagger().fit(data.texts, data.spans)
    lines = (folder / "markup.txt").read_text("utf-8").splitlines()
    for line, spans in zip(lines, tagger.predict_spans(lines), strict=True):
        assert [line[span.start : span.end] for span in spans] == re.findall("Mira Holt|Oslo", line)


def test_a_token_covers_the_markup_inside_it():
    text = "<b>O</b>slo AT&amp;T Jos&#233; &amp;lt; **Ada**'s"
    assert cut(text) == "Oslo AT&T José < Ada 's"
    assert as_written(text) == ["O</b>slo", "AT&amp;T", "Jos&#233;", "&amp;lt;", "Ada", "'s"]


def test_blocks_end_sentences():
    assert cut("<h1>In Oslo</h1><ul><li>we met<li>Ada</ul><td>a</td><td>b</td>") == "In Oslo|we met|Ada|a|b"
    assert cut("# We met Mira\nHolt in Oslo.") == "We met Mira|Holt in Oslo ."


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d, a<b and c>d, x<5, <3, if a<b then c=1 and d>2",
        "2*3*4, 2 * 3 * 4, 2**3**4, *.txt or *.*, f(*args, **kwargs)",
        "snake_case and other_long_name, __init__, _private",
        "<john@x.org>, List<String>, <unknown>, <Mira Holt>, <your name>",
        "C# and F#, #1, #tag\n#tag\n# of guests\n# 5 Elm St",
        "* one\n* two\n\n***\n",
        "AT&T; R&D &c; x&y",
        "a[i](x), [12](2003), [1][2], ~5 to ~7, ``said'' and ``so''",
        ">5 mg\n\n>= 3\n\n>_<",
    ],
)
def test_text_that_only_looks_like_markup_is_kept(text):
    assert "".join(as_written(text)) == "".join(text.split())


def test_markup_is_kept_where_spans_hold_it():
    tokenizer = adapted(*[f"Put {{<b>}} before **word** {n}, and {{</b>}} after." for n in range(5)])
    assert cut("A <i> **here**", tokenizer) == "A < i > here"
    tokenizer = adapted(*[f"See [it]({{http://a.example/{n}}}) <b>now</b>." for n in range(5)])
    assert "http://b.example/x" in as_written("See [that](http://b.example/x).", tokenizer)


def test_markup_is_kept_where_only_it_tells_spans_from_other_words():
    names = ["Ada", "Bo", "Cy", "Di"]
    assert "html" not in adapted(*[f"Ask <b>{{{a}}}</b> or {b}." for a in names for b in names]).markup
    assert "html" in adapted(*[f"Ask <b>{{{a}}}</b> or me." for a in names]).markup


PIECES = [
    *"<>*_`~[]()&;#!-\"'/=. \n\n\r\0aB1東é\u0301\u200d\xadﬁ",
    "<b>",
    "</b>",
    "<p>",
    "<br>",
    "<!--",
    "-->",
    "<a b=",
]
PIECES += [
    "<script>",
    "</script>",
    "&amp;",
    "&#10;",
    "&#0;",
    "&#xfb01;",
    "](a/b)",
    "**",
    "\n> ",
    "\n# ",
    "word ",
    "The ",
]
TOKENIZERS = [GENERAL, adapted(*["{Ada}\n{Oslo}ssa {a}1"] * 3), replace(GENERAL, splits=("characters", "spaces"))]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_random_markup_gives_ordered_offsets_that_do_not_depend_on_other_texts(tokenizer):
    choose = random.Random(0)
    texts = ["".join(choose.choices(PIECES, k=choose.randint(0, 60))) for _ in range(1500)]
    together = tokenizer.segment(texts)
    assert np.all(np.diff(together.tokens.starts) > 0)
    for i, text in enumerate(texts):
        alone, (first, last) = tokenizer.segment([text]), together.token_starts[i : i + 2]
        assert alone.begins.tolist() == together.begins[first:last].tolist()
        assert alone.ends.tolist() == together.ends[first:last].tolist()
        starts = together.tokens.starts[together.text_starts[i] : together.text_starts[i + 1] + 1]
        assert alone.tokens.starts.tolist() == (starts - first).tolist()
        assert np.all((alone.begins >= 0) & (alone.begins < alone.ends) & (alone.ends <= len(text)))
        assert np.all(np.diff(alone.begins) >= 0) and np.all(np.diff(alone.ends) >= 0)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_repeated_markup_does_not_hang(tokenizer):
    """One quadratic rule would take minutes on any of these, which take milliseconds."""
    choose, started = random.Random(1), time.process_time()
    for _ in range(60):
        head, unit = ("".join(choose.choices(PIECES, k=choose.randint(1, 3))) for _ in range(2))
        text = head + unit * (100_000 // len(unit))
        assert np.all(tokenizer.segment([text]).ends <= len(text))
    assert time.process_time() - started < 120


def test_a_mark_before_a_wrap_opens_no_emphasis():
    assert cut("<b>2 *\n3</b> is six*").count("*") == 2
