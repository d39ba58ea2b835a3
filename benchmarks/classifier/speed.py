"""The default's fitting and classifying times beside scikit-learn's pipeline and fastText, in one run."""

import time
import warnings

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.classifier import peers
from benchmarks.classifier.data import arguments, print_header, print_row
from benchmarks.classifier.tasks import draw, tasks
from fewlabel.classifier.estimator import Classifier
from fewlabel.engines.threads import thread_count

N_SINGLE = 300


def seconds(work, *arguments, **keywords):
    """The best of three runs."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work(*arguments, **keywords)
        times.append(time.perf_counter() - start)
    return min(times)


def fit_pipeline(cell, analyzer):
    vectoriser = TfidfVectorizer(analyzer=analyzer, sublinear_tf=True, min_df=2)
    rows = vectoriser.fit_transform(cell.texts + cell.raw)
    with threadpool_limits(1):  # it is slower on more
        return make_pipeline(vectoriser, LogisticRegression(C=100).fit(rows[: len(cell.texts)], cell.labels))


def one_at_a_time(model, texts):
    return [model.predict([text]) for text in texts[:N_SINGLE]]


def compare(name, cell):
    analyzer = peers.tokens if name == "livedoor" else "word"
    pipeline, texts = fit_pipeline(cell, analyzer), cell.raw[:2000] if name == "livedoor" else cell.raw
    ours = [Classifier(n_jobs=n).fit(cell.texts, cell.labels, raw=cell.raw) for n in (1, None)]

    def row(job, theirs, times):
        print_row(name, job, f"{theirs:.3f}", *(f"{time:.3f} ({theirs / time:.1f}×)" for time in times))

    fits = [seconds(model.fit, cell.texts, cell.labels, raw=cell.raw) for model in ours]
    row(f"fit, {len(cell.texts):,} labels, {len(cell.raw):,} raw", seconds(fit_pipeline, cell, analyzer), fits)
    row(f"classify {len(texts):,}", seconds(pipeline.predict, texts), [seconds(m.predict, texts) for m in ours])
    singles = [seconds(one_at_a_time, model, texts) for model in (pipeline, *ours)]
    row(f"classify {N_SINGLE}, one a call", singles[0], singles[1:])
    if name == "20news":
        tokenised = [" ".join(peers.tokens(text)) for text in texts]
        theirs = seconds(peers.train_fasttext(cell).predict, tokenised)
        row("classify tokenised text (peer: fastText)", theirs, [seconds(m.predict, tokenised) for m in ours])


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tasks", nargs="+", default=["20news", "AG News", "Banking77", "livedoor"])
    options = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    columns = ("Data", "Job", "Peer", "fewlabel, 1 thread", f"fewlabel, {thread_count(None)} threads")
    print_header("Seconds (and times as fast as the peer)", *columns)
    for name in options.tasks:
        compare(name, draw(name, tasks(options.data)["in-domain"][name], 20, 0))


if __name__ == "__main__":
    main()
