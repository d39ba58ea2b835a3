import random
import textwrap

import pytest

from fewlabel.text.lines import items
from tests.text.cutting import adapted, as_written, cut

PROSE = (
    "On Monday the board of Northern Rail Works met Mira Holt in Oslo, where she had been living since the spring. "
    "She told Karl Dunn and Rosa Finch that the well-known line to New Riga would open in 2031, if the Bank of Lima "
    "agreed. Nobody at the Ministry of Transport would comment on it. Mr. Dunn then left for Quito by train."
)


@pytest.mark.parametrize("width", range(30, 121, 5))
@pytest.mark.parametrize(("margin", "line_end"), [("", "\n"), ("> ", "\r\n"), ("    ", "\n"), (">>", "\r")])
def test_wrapped_prose_is_cut_as_if_it_were_not(width, margin, line_end):
    lines = textwrap.wrap(PROSE, width)
    text = "".join(f"{margin}{line}{line_end}" for line in ["A new line", *lines, "", *lines])
    assert cut(text) == cut(f"A new line\n\n{PROSE}\n\n{PROSE}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We met Mira\nHolt in Oslo last year.", "We met Mira Holt in Oslo last year ."),
        ("We met Dr.\nHolt in Oslo last year.", "We met Dr. Holt in Oslo last year ."),
        (
            "Notes On The Meeting With Karl Dunn\nMira Holt left.",
            "Notes On The Meeting With Karl Dunn|Mira Holt left .",
        ),
        (
            "Ferry sinks. OSLO, Norway 2031-08-30\nKarl Dunn said so.",
            "Ferry sinks .|OSLO , Norway 2031-08-30|Karl Dunn said so .",
        ),
        ("We flew to\nOslo with all of the others.", "We flew to Oslo with all of the others ."),
        ("Mira Holt\nflew to Oslo with the others.", "Mira Holt flew to Oslo with the others ."),
        ("Our trip to Oslo\nMira Holt flew there on a Monday.", "Our trip to Oslo|Mira Holt flew there on a Monday ."),
        ("Mira Holt\nKarl Dunn\nRosa Finch", "Mira Holt|Karl Dunn|Rosa Finch"),
        ("Ask:\n- the old Mira\n- karl\n2) an Oslo\n• tea.", "Ask :|- the old Mira|- karl|2 ) an Oslo|• tea ."),
        ("From: Mira Holt, of the sales desk\nTo: Karl Dunn.", "From : Mira Holt , of the sales desk|To : Karl Dunn ."),
        ("book a table\nplay some jazz\nwake me up", "book a table|play some jazz|wake me up"),
        ("We like Hel-\nsinki. Helsinki is cold.", "We like Helsinki .|Helsinki is cold ."),
        ("We like Hel\xad\nsinki.", "We like Helsinki ."),
        ("It is an Oslo-\nbased firm.", "It is an Oslo-based firm ."),
    ],
)
def test_a_line_end_is_judged_by_its_paragraph(text, expected):
    assert cut(text) == expected


def test_wrapped_japanese_is_joined_without_spaces():
    text = "私は昨日の朝早くに東京から大阪まで新幹線で行きました。そこで山田さんに会って、一緒に昼ご飯を食べました。"
    assert cut("見出し\n" + textwrap.fill(text, 20)) == cut(f"見出し\n\n{text}")


@pytest.mark.parametrize("endings", [[""], ["."], ["", "", ".", "?"]])
@pytest.mark.parametrize("casings", [[str.lower], [str.capitalize], [str.lower, str.capitalize]])
def test_a_file_with_a_text_a_line_keeps_its_lines(endings, casings):
    choose, words = random.Random(0), PROSE.replace(".", "").split()
    texts = (" ".join(choose.choices(words, k=choose.randint(2, 16))) for _ in range(1000))
    lines = [choose.choice(casings)(text) + choose.choice(endings) for text in texts]
    text = "\n".join(lines)
    assert [text[begin:end] for begin, end in items(text)] == lines


def test_a_wrapped_file_without_empty_lines_is_joined():
    paragraph = textwrap.fill(f"{PROSE} Yes.", 70)
    text = "\n".join([paragraph] * 100)
    assert [text[begin:end] for begin, end in items(text)] == [paragraph] * 100


def test_line_ends_are_tokens_where_the_labels_show_that_they_matter():
    tokenizer = adapted(*[f"{{Mira Holt}}\n{{Sales dept.}}\n{{{n} Pond Road\nRiga}}" for n in range(5)])
    assert cut("Karl Dunn\r\nDr. of law\nOslo", tokenizer) == "Karl Dunn ¶ Dr. of law ¶ Oslo"
    assert as_written("Karl\nOslo", tokenizer) == ["Karl", "\n", "Oslo"]


def test_wrapped_labelled_texts_do_not_make_line_ends_tokens():
    marked = PROSE.replace("Mira Holt", "{Mira Holt}").replace("Karl Dunn", "{Karl Dunn}")
    assert adapted(*[textwrap.fill(marked, width) for width in range(40, 80)]).line_ends == "judged"
