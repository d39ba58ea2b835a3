"""The pages in headless Chromium, at the widths of a phone and of a desktop, and with the styles for print."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from fewlabel import Classifier, Tagger, compare, report
from tests.classifier.synthetic import documents
from tests.language import sample
from tests.pages import HOSTILE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PRINTED = 700  # A4's width inside its margins
WIDTHS = (360, 1100, PRINTED)

# The pages have no script, so one around them takes the measurements.
MEASURE = """
onload = () => {
  const results = [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    all("details").forEach(details => details.open = true);
    const box = element => element.getBoundingClientRect();
    const sticksOut = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;
    const labels = all("figure text");
    const inked = element => {
      const range = page.createRange();
      range.selectNodeContents(element);
      return range.getBoundingClientRect();
    };
    const figures = all("td:not(.name, .bar), th:not(.bar), .tiles strong, .tiles small").filter(e => inked(e).width);
    const holders = element => [element.closest("td, th, .tiles div"), element.closest(".scroll, .tiles")];
    const ticks = all("figure svg").flatMap(chart => {
      const row = [...chart.querySelectorAll("text[text-anchor=middle]")].slice(0, -1);
      return row.slice(1).filter((text, i) => box(text).left < box(row[i]).right);
    });
    const outlines = selector => [...new Set(all(selector).map(mark => getComputedStyle(mark).borderTopStyle))];
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      charts: all("figure svg").map(chart => box(chart).width),
      clipped: labels.filter(text => sticksOut(box(text), box(text.closest("svg")))).map(text => text.textContent),
      cut: figures.filter(e => holders(e).some(holder => sticksOut(inked(e), box(holder)))).map(e => e.textContent),
      overlapping: ticks.map(text => text.textContent),
      outlines: {all: outlines("mark"), missed: outlines("mark.missed"), wrong: outlines("mark.wrong")},
      smallest: Math.min(...labels.map(text => box(text).height)),
      foreign: all("script, img, link").length + frame.contentWindow.performance.getEntriesByType("resource").length,
      unmarked: all("mark").filter(mark => getComputedStyle(mark).backgroundColor == "rgba(0, 0, 0, 0)").length,
      text: page.body.innerText,
    };
  });
  document.body.innerHTML = "<pre></pre>";
  document.querySelector("pre").textContent = JSON.stringify(results);
};
"""


def pages():
    names = dict(zip(["PER", "LOC", "ORG"], [HOSTILE[0], "東京都", "שלום" * 40], strict=True))

    def renamed(sentences, tags):
        return sentences, [[tag[:2] + names.get(tag[2:], "") for tag in row] for row in tags]

    tagger = Tagger().fit(*renamed(*sample(40, 1)), raw=sample(800, 2)[0])
    test = renamed([[*HOSTILE, "x" * 3000]] * 2, [["B-PER", "I-PER", "O", "B-LOC", "B-ORG", "I-ORG", "O", "B-LOC"]] * 2)
    (texts, labels), raw = documents([3] * 40, 0), documents([10] * 40, 1)[0]
    labels = [f"{HOSTILE[label % len(HOSTILE)]} {label}" for label in labels]
    uneven = documents([60, 40, 30] + [4] * 17, 0, on_topic=0.1)
    return [
        report(tagger, test, title="".join(HOSTILE)),
        report(Classifier().fit(texts, labels, raw=raw), ([f"{HOSTILE[0]} {text}" for text in texts], labels[::-1])),
        compare(texts, labels, raw, methods=["nb-em", "nb"], folds=1),
        report(Classifier().fit(*uneven, raw=raw[:200]), documents([1200, 300] + [10] * 18, 2, on_topic=0.1)),
        compare(*uneven, raw[:200], methods=["nb-em", "nb"], folds=2),
    ]


pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed, so no page was opened in a browser")


def frame(source, width):
    """A frame is never printed, so the rules for print are made to apply on the screen."""
    source = source.replace("@media print", "@media all") if width == PRINTED else source
    return f'<iframe width="{width}" srcdoc="{html.escape(source)}"></iframe>'


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """For each width, the measurements of each page."""
    tmp_path, sources = tmp_path_factory.mktemp("browser"), [page.html() for page in pages()]
    frames = "".join(frame(source, width) for source in sources for width in WIDTHS)
    (path := tmp_path / "frames.html").write_text(f"<meta charset=utf-8><script>{MEASURE}</script>{frames}", "utf-8")
    flags = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)  # root has no sandbox
    dump = subprocess.run([CHROMIUM, *flags, "--dump-dom", path.as_uri()], capture_output=True, check=True, timeout=120)

    results = json.loads(html.unescape(re.findall("<pre>(.*?)</pre>", dump.stdout.decode(), re.S)[-1]))
    assert len(results) == len(sources) * len(WIDTHS)
    return {width: results[i :: len(WIDTHS)] for i, width in enumerate(WIDTHS)}


@pytest.mark.parametrize("width", WIDTHS)
def test_pages_fit_the_screen_and_run_nothing(measured, width):
    for result in measured[width]:
        assert (result["overflow"], result["clipped"], result["foreign"], result["unmarked"]) == (0, [], 0, 0)
        assert min(result["charts"]) > 280
        assert result["smallest"] >= 9
    assert all(text in measured[width][0]["text"] for text in HOSTILE)
    assert HOSTILE[0] in measured[width][1]["text"]


@pytest.mark.parametrize("width", WIDTHS)
def test_no_number_is_cut_or_runs_into_another(measured, width):
    assert [result["cut"] + result["overlapping"] for result in measured[width]] == [[]] * len(measured[width])


def test_in_print_spans_show_without_their_backgrounds(measured):
    of_tagger, of_classifier = (result["outlines"] for result in measured[PRINTED][:2])
    assert "none" not in of_tagger["all"]
    assert (of_tagger["missed"], of_classifier["wrong"]) == (["dashed"], ["solid"])
