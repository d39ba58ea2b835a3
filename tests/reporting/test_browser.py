"""The pages in headless Chromium, at the widths of a phone and of a desktop."""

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
WIDTHS = (360, 1100)

# The pages have no script, so one around them takes the measurements.
MEASURE = """
onload = () => {
  const results = [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    all("details").forEach(details => details.open = true);
    const box = element => element.getBoundingClientRect();
    const sticksOut = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;
    const labels = all("figure text");
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      charts: all("figure svg").map(chart => box(chart).width),
      clipped: labels.filter(text => sticksOut(box(text), box(text.closest("svg")))).map(text => text.textContent),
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
    return [
        report(tagger, test, title="".join(HOSTILE)),
        report(Classifier().fit(texts, labels, raw=raw), ([f"{HOSTILE[0]} {text}" for text in texts], labels[::-1])),
        compare(texts, labels, raw, methods=["nb-em", "nb"], folds=1),
    ]


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed, so the pages were not opened in a browser")
def test_pages_fit_the_screen_and_run_nothing(tmp_path):
    sources = [html.escape(page.html()) for page in pages()]
    frames = "".join(f'<iframe width="{width}" srcdoc="{source}"></iframe>' for source in sources for width in WIDTHS)
    (path := tmp_path / "frames.html").write_text(f"<meta charset=utf-8><script>{MEASURE}</script>{frames}", "utf-8")
    flags = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)  # root has no sandbox
    dump = subprocess.run([CHROMIUM, *flags, "--dump-dom", path.as_uri()], capture_output=True, check=True, timeout=120)

    results = json.loads(html.unescape(re.findall("<pre>(.*?)</pre>", dump.stdout.decode(), re.S)[-1]))
    assert len(results) == len(sources) * len(WIDTHS)
    for result in results:
        assert (result["overflow"], result["clipped"], result["foreign"], result["unmarked"]) == (0, [], 0, 0)
        assert min(result["charts"]) > 280
        assert result["smallest"] >= 9
    assert all(text in results[0]["text"] for text in HOSTILE)
    assert HOSTILE[0] in results[2]["text"]
