"""Learn to parse US addresses from 150 labelled ones, and a thousand more without labels.

The addresses are the training data of usaddress 0.5.16 (https://github.com/datamade/usaddress), by DataMade and
its contributors; MIT licence, copyright 2014 The Atlanta Journal Constitution. pip fetches its source package.
"""

import itertools
import logging
import random
import subprocess
import sys
import tarfile
from pathlib import Path
from xml.etree import ElementTree

from fewlabel import Tagger, report, show_progress

FOLDER = Path("build/demo")
N_LABELLED, N_HELD_OUT = 150, 400


def fetch_addresses() -> list[tuple[list[str], list[str]]]:
    """Each distinct address, as its tokens and their IOB2 tags."""
    archive = FOLDER / "usaddress-0.5.16.tar.gz"
    if not archive.exists():
        print("Downloading the addresses from the usaddress project (MIT licence)...", file=sys.stderr)
        options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--no-binary=usaddress", f"--dest={FOLDER}"]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, "usaddress==0.5.16"], check=True)
    with tarfile.open(archive) as package:
        root = ElementTree.parse(package.extractfile("usaddress-0.5.16/training/labeled.xml")).getroot()
    addresses = {}
    for address in root:
        words = [(word, part.tag) for part in address for word in (part.text or "").split()]
        kinds = itertools.pairwise(["", *(kind for _, kind in words)])
        tags = [("I-" if kind == before else "B-") + kind for before, kind in kinds]
        addresses[" ".join(word for word, _ in words)] = tags
    return [(text.split(), tags) for text, tags in addresses.items()]


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    addresses = fetch_addresses()
    random.Random(0).shuffle(addresses)
    sentences, tags = zip(*addresses[:N_LABELLED], strict=True)
    held_out = list(zip(*addresses[N_LABELLED : N_LABELLED + N_HELD_OUT], strict=True))
    raw = [" ".join(tokens) for tokens, _ in addresses[N_LABELLED + N_HELD_OUT :]]

    with show_progress():
        labels_only = Tagger().fit(sentences, tags)
        tagger = Tagger().fit(sentences, tags, raw=raw)

    print(f"\nSpan F1 on {N_HELD_OUT} held-out addresses")
    print(f"  {100 * labels_only.score(*held_out):.1f}  from {N_LABELLED} labelled addresses, without raw text")
    print(f"  {100 * tagger.score(*held_out):.1f}  with {len(raw)} unlabelled addresses as raw text")
    texts = [" ".join(tokens) for tokens in held_out[0][:3]]
    for text, spans in zip(texts, tagger.predict_spans(texts), strict=True):
        print(f"\n{text}")
        for span in spans:
            print(f"  {span.text:24} {span.label:26} {span.confidence:.2f}")

    tagger.save(FOLDER / "addresses.fewlabel")
    print(f'\nTry your own:\n  echo "12 Elm St, Boston, MA" | .venv/bin/fewlabel predict {FOLDER}/addresses.fewlabel')

    page = report(tagger, held_out, raw=raw, title="US addresses")
    page.save(FOLDER / "report.html")
    print(f"\n{page}\nOpen {FOLDER / 'report.html'} in a browser for the whole report.")


if __name__ == "__main__":
    main()
