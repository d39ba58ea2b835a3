"""The tagger's speed beside CRFsuite, on conll2003, from Python lists to Python lists. Run nothing else meanwhile."""

import lzma
import resource
import sys
import tempfile
from pathlib import Path

from benchmarks.tagger.crfsuite import Crfsuite
from benchmarks.tagger.data import arguments, print_head, print_row, read, score
from benchmarks.timing import timed
from fewlabel import Corpus, Tagger


def main(data: Path, n_jobs: int | None) -> None:
    train, test = read(data, "conll2003", "train"), read(data, "conll2003", "test")
    # Two other corpora, which no model here has seen, with or without labels.
    unseen = read(data, "conll2000", "train").sentences + read(data, "ud-ewt", "train").sentences
    singles = unseen[::5]
    few = train.sentences[:50], train.tags[:50]
    Tagger().fit(*few, raw=Corpus(data / "raw" / "news-wmt21.txt.xz", tokenized=True)).predict(few[0])  # compiles

    with tempfile.TemporaryDirectory() as folder:
        for path in (data / "raw").glob("news-*.xz"):
            Path(folder, path.stem).write_bytes(lzma.decompress(path.read_bytes()))
        raw_fit, with_raw = timed(lambda: Tagger(n_jobs=n_jobs).fit(*train, raw=Corpus(folder, tokenized=True)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    fit, tagger = timed(lambda: Tagger(n_jobs=n_jobs).fit(*train), repeats=5)
    peer_fit, peer = timed(lambda: Crfsuite().fit(*train))

    def row(job: str, theirs: float, ours: float) -> None:
        print_row(job, f"{theirs:.3g} s", f"{ours:.3g} s", f"{theirs / ours:.1f}")

    print_head("Job", "CRFsuite", "fewlabel", "Times faster")
    row("Fit on the labels only", peer_fit, fit)
    row(f"Fit with {with_raw.summary_.n_raw_tokens / 1e6:.0f}M raw words (CRFsuite: labels only)", peer_fit, raw_fit)
    for job, run in [
        (f"Tag {sum(map(len, unseen)):,} tokens", lambda system: system.predict(unseen)),
        (f"Tag {len(singles):,} sentences, one a call", lambda system: [system.predict([one]) for one in singles]),
    ]:
        theirs, _ = timed(lambda: run(peer), repeats=3)  # noqa: B023
        for name, system in (("labels-only model", tagger), ("model with raw text", with_raw)):
            row(f"{job}, {name}", theirs, timed(lambda: run(system), repeats=5)[0])  # noqa: B023
    scores = (score(system, test) for system in (peer, tagger, with_raw))
    print("\nTest F1: CRFsuite {:.1f}, labels only {:.1f}, with raw text {:.1f}.".format(*scores))
    print(f"Peak memory, up to the end of the fit with raw text: {peak:.1f} GB.")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    main(options.data, options.threads)
