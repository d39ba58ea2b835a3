"""Write the demo's addresses as the ordinary files that docs/tutorial.md uses. `addresses.py` credits their source."""

import csv
import json
import random
from pathlib import Path

from addresses import FOLDER, N_HELD_OUT, N_LABELLED, fetch_addresses


def as_json(tokens: list[str], tags: list[str]) -> str:
    """An address as doccano exports it: the text, and `[start, end, label]` for each part."""
    spans, start = [], 0
    for token, tag in zip(tokens, tags, strict=True):
        if tag.startswith("B-"):
            spans.append([start, start, tag.removeprefix("B-")])
        spans[-1][1] = start + len(token)
        start += len(token) + 1
    return json.dumps({"text": " ".join(tokens), "label": spans})


def write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def main() -> None:
    addresses = fetch_addresses()
    random.Random(0).shuffle(addresses)
    labelled = [as_json(*address) for address in addresses[: N_LABELLED + N_HELD_OUT]]
    raw = [" ".join(tokens) for tokens, _ in addresses[N_LABELLED + N_HELD_OUT :]]

    write_lines(FOLDER / "labelled.jsonl", labelled[:N_LABELLED])
    write_lines(FOLDER / "test.jsonl", labelled[N_LABELLED:])
    write_lines(FOLDER / "raw.txt", raw)
    with (FOLDER / "customers.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "address"), *enumerate(raw[:20], 1)])
    print(f"Wrote labelled.jsonl, test.jsonl, raw.txt and customers.csv to {FOLDER}")


if __name__ == "__main__":
    main()
