"""Time and memory as the raw text grows, and on Dask workers. Run nothing else meanwhile.

Past the news's own 28M words the text is made up, so it shows speed and memory only, and says nothing of accuracy.
"""

import collections
import lzma
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import fewlabel
from benchmarks.tagger.data import arguments, print_head, print_row, read
from benchmarks.timing import run
from fewlabel import Corpus, Tagger, progress

_RARE = 5  # words that the news has at most this often are respelt in later copies
_SWAPPED = 0.1  # of a copy's words are swapped for one about as common, which makes new neighbours and pairs


def write_copies(data: Path, folder: Path, n_copies: int) -> list[int]:
    """Copy 0 is the news. The vocabulary grows by Heaps' law, with the news's own exponent. Returns its sizes."""
    text = "".join(lzma.decompress(path.read_bytes()).decode() for path in sorted((data / "raw").glob("news-*.xz")))
    words = text.replace("\n", " \n ").split(" ")
    spellings, counts = zip(*collections.Counter(words).most_common(), strict=True)
    ranks = np.fromiter(map({word: rank for rank, word in enumerate(spellings)}.get, words), np.int32)
    rng, spellings, n_common = (
        np.random.default_rng(0),
        np.array(spellings, object),
        int((np.array(counts) > _RARE).sum()),
    )
    exponent = np.log(len(spellings) / len(np.unique(ranks[::8]))) / np.log(8)
    phases, sizes, seen = rng.random(len(spellings) - n_common), [], set()
    for copy in range(n_copies):
        variants = (phases + ((copy + 1) ** exponent - 1) * len(spellings) / len(phases)).astype(int)
        endings = np.array(["", *(a + b for a in "aeiou" for b in "bdgklmnprst")], object)
        respelt = np.r_[spellings[:n_common], spellings[n_common:] + endings[variants % len(endings)]]
        seen.update(respelt)
        sizes.append(len(seen))
        if (path := folder / f"{copy:03}.txt").exists():
            continue
        rng, mixed = np.random.default_rng(copy), ranks.copy()
        swapped = np.flatnonzero((rng.random(len(ranks), np.float32) < _SWAPPED * (copy > 0)) & (ranks > 100))
        mixed[swapped] = np.minimum(mixed[swapped] * rng.uniform(0.9, 1.1, len(swapped)), len(spellings) - 1)
        path.with_suffix(".part").write_text(" ".join(respelt[mixed].tolist()).replace(" \n ", "\n"), encoding="utf-8")
        path.with_suffix(".part").rename(path)
    return sizes


def growth(data: Path, folder: Path, copies: list[int]) -> None:
    with ProcessPoolExecutor(1) as pool:  # a child's peak memory would otherwise start from this process's
        sizes = pool.submit(write_copies, data, folder, max(copies)).result()
    print_head("Raw words", "Distinct words", "Seconds", "Peak memory, GB", "Model, MB", "Compact, MB")
    models = [folder / f"{n}.fewlabel" for n in copies]
    command = "-m", "fewlabel", "train", data / "tagging" / "conll2003" / "train.txt", "--tokenized", "--raw"
    runs = [run(*command, *sorted(folder.glob("*.txt"))[:n], "-o", out) for n, out in zip(copies, models, strict=True)]
    for n, path, (seconds, gigabytes) in zip(copies, models, runs, strict=True):
        (tagger := fewlabel.load(path)).save(compact := path.with_suffix(".compact"), compact=True)
        megabytes = (file.stat().st_size / 1e6 for file in (path, compact))
        print_row(f"{tagger.summary_.n_raw_tokens:,}", f"{sizes[n - 1]:,}", seconds, gigabytes, *megabytes)


def on_workers(data: Path, folder: Path, n_copies: int) -> None:
    from distributed import LocalCluster

    train, test = (read(data, "conll2003", part) for part in ("train", "test"))
    raw, seconds = Corpus(*sorted(folder.glob("*.txt"))[:n_copies], tokenized=True), collections.Counter()

    @contextmanager
    def stopwatch(description: str, total: float | None, unit: str):
        start = time.perf_counter()
        yield lambda amount: None
        seconds[unit] += time.perf_counter() - start

    def fit(**where) -> tuple[float, np.ndarray]:
        seconds.clear()
        with progress.shown_by(stopwatch):
            tagger = Tagger(n_jobs=where.pop("n_jobs", None)).fit(*train, raw=raw, work_dir=work_dir, **where)
        return seconds["words"], np.concatenate(tagger.predict(test.sentences))

    print_head("Run on", "Seconds in the raw passes", "Tags that are the threads' model's, %")
    with tempfile.TemporaryDirectory() as work_dir:
        for n in (1, 2):
            taken, expected = fit(n_jobs=n)
            print_row(f"{n} threads", taken, "")
        for n in (1, 2):
            with LocalCluster(n_workers=n, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
                taken, tags = fit(scheduler=cluster.scheduler_address)
            print_row(f"{n} one-thread workers", taken, 100 * float((tags == expected).mean()))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="for the text: 160 MB a copy, which later runs use again")
    parser.add_argument("--copies", type=int, nargs="*", default=[1, 10, 36], help="of the news, in each run")
    parser.add_argument("--workers", type=int, default=0, metavar="COPIES", help="time Dask on this many copies")
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    if options.copies:
        growth(options.data, options.folder, options.copies)
    if options.workers:
        write_copies(options.data, options.folder, options.workers)
        on_workers(options.data, options.folder, options.workers)
