import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabel.io.markup import blocks, render
from fewlabel.io.markup.charts import LineChart, Series, round_ticks
from tests.pages import HOSTILE, Parsed


@pytest.mark.parametrize("text", HOSTILE)
def test_text_stays_text_in_every_block(text):
    everything = [
        blocks.Heading(text, [text]),
        blocks.Section(text, [blocks.Tiles([blocks.Tile(text, text, text)])], text),
        blocks.Folded(text, [blocks.Table([text, text, ""], [[text, text, blocks.Bar(0.5, 0.1, 0.6)]])]),
        blocks.SideBySide([blocks.Heatmap(text, [text], [[1]]), blocks.Words([(text, [(text, text)])])]),
        blocks.Quote([(text, [blocks.TextRun(text), blocks.TextRun(text, text)])], [text]),
        LineChart(text, text, [Series(text, [1, 2], [3, 4])]),
    ]
    for html in (render.page(text, everything), render.fragment(everything)):
        parsed = Parsed(html)
        assert parsed.within("mark") == parsed.within("figcaption") == parsed.within("h2") == [text]
        assert parsed.within("bdi").count(text) >= 9


def test_what_html_cannot_hold_is_replaced_and_long_names_keep_both_ends():
    table = blocks.Table(["name"], [["a\0b\udc80\u202e"], ["start" + "x" * 5000 + "end"]])
    first, second = Parsed(render.fragment([table]).encode().decode()).within("bdi")
    assert first == "a\ufffdb\ufffd\ufffd"
    assert (second[:5], second[-3:], len(second) < 70) == ("start", "end", True)


@given(st.floats(-1e9, 1e9), st.floats(0, 1e9) | st.just(0))
def test_ticks_enclose_the_values(low, span):
    ticks = round_ticks(low, low + span)
    slack = 1e-6 * (ticks[1] - ticks[0])
    assert len(ticks) <= 8
    assert ticks[0] - slack <= low <= low + span <= ticks[-1] + slack


def test_a_log_axis_spaces_equal_ratios_evenly_and_higher_values_lie_higher():
    layout = LineChart("", "", [Series("", [10, 1000, 100_000], [1, 2, 3])], log_x=True).layout()
    (first, _), (middle, name), (last, _) = layout["x_ticks"]
    assert (middle, name) == ((first + last) / 2, "1k")
    dots = layout["series"][0][3]
    assert [dot[:2] for dot in dots] == [(first, LineChart.bottom), (middle, 97), (last, LineChart.top)]
