"""The default on everyday jobs: short texts, typos, a rare class, useless raw text and out-of-scope questions.

The peer is TF-IDF over word 1-2-grams and character 2-5-grams, with a linear SVM, or with balanced logistic regression
where texts are ranked. `--dev` uses other draws, and no item of a collection's test split.
"""

import functools
import json
import time
import zlib
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from benchmarks.classifier.data import arguments, collection, print_header, print_row
from benchmarks.classifier.tasks import MAX_RAW, Draw
from fewlabel import Classifier
from fewlabel.corpus.documents import raw_documents

SHORT = ("trec", "sst2", "tweeteval-emotion", "sms-spam", "clinc150")
OUT_OF_SCOPE = "oos"
JUNK = ["N/A", "a", "", "Je voudrais savoir quel temps il fera demain à Paris."]


@functools.cache
def pools(data, name, dev):
    """The documents to train on and those to test on. A collection without a test split gives a fixed fifth."""
    documents = list({d["text"]: d for d in collection(data, name)}.values())

    def parted(documents, split, salt):
        has_split = sum(d.get("split") == split for d in documents) >= 400
        held = [
            d["split"] == split if has_split else zlib.crc32(d["text"].encode()) % 25 // 5**salt % 5 == 0
            for d in documents
        ]
        return ([d for d, is_held in zip(documents, held, strict=True) if is_held == side] for side in (False, True))

    train, test = parted(documents, "test", 0)
    return tuple(parted(train, "dev", 1)) if dev else (train, test)


def draw(options, name, seed, per_class=None, total=None):
    """`per_class` labels of each class, or a `total` of random ones. The other training documents are the raw text."""
    train, test = pools(options.data, name, options.dev)
    train, test = ([d for d in part if d["label"] != OUT_OF_SCOPE] for part in (train, test))
    train = [train[i] for i in np.random.default_rng(seed).permutation(len(train))]
    classes = sorted({d["label"] for d in train})
    chosen = train[:total] if total else [d for c in classes for d in [d for d in train if d["label"] == c][:per_class]]
    texts = [d["text"] for d in chosen]
    taken = set(texts)
    raw = [d["text"] for d in train if d["text"] not in taken][:MAX_RAW]
    return Draw(
        texts, [d["label"] for d in chosen], raw, [d["text"] for d in test], np.array([d["label"] for d in test])
    )


def fit_peer(case, ranks=False):
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    learner = LogisticRegression(C=10, class_weight="balanced") if ranks else LinearSVC()
    return make_pipeline(make_union(words, characters), learner).fit(case.texts, case.labels)


def fit_ours(case, ranks=False):
    return Classifier(n_jobs=1).fit(case.texts, case.labels, raw=case.raw or None)


def accuracy(model, case, texts=None):
    return 100 * float(np.mean(model.predict(texts or case.test_texts) == case.test_labels))


def with_typos(texts):
    """Three in ten words of four letters or more lose a letter, or have two swapped."""
    random = np.random.default_rng(0)

    def mistyped(word):
        if len(word) < 4 or random.random() > 0.3:
            return word
        i = random.integers(1, len(word) - 1)
        return word[:i] + word[i + 1] + word[i] * (random.random() < 0.5) + word[i + 2 :]

    return [" ".join(map(mistyped, text.split())) for text in texts]


def short_texts(options, fit, seed, name, size):
    case = draw(options, name, seed, **size)
    return {"accuracy": accuracy(fit(case), case)}


def typos(options, fit, seed):
    model = fit(case := draw(options, "banking77", seed, per_class=20))
    scores = {"accuracy": accuracy(model, case), "with typos": accuracy(model, case, with_typos(case.test_texts))}
    return scores | ({"most confidence in junk": 100 * model.predict_proba(JUNK).max()} if fit is fit_ours else {})


def rare_class(options, fit, seed):
    """The abstracts that are not labelled are both the raw text and the test, as in screening."""
    documents = collection(options.data, "kitchenham")
    order = np.random.default_rng(seed).permutation(len(documents))
    texts, truth = [documents[i]["text"] for i in order], np.array([documents[i]["label"] == "include" for i in order])
    found = fit(Draw(texts[:400], truth[:400], texts[400:], [], []), ranks=True).predict_proba(texts[400:])[:, 1]
    truth, constant = truth[400:], np.full(len(found), truth[:400].mean())
    return {
        "points off the true share": 100 * abs(found.mean() - truth.mean()),
        "average precision": 100 * average_precision_score(truth, found),
        "Brier score, % of a constant's": 100 * brier_score_loss(truth, found) / brier_score_loss(truth, constant),
    }


def out_of_scope(options, fit, seed):
    case = draw(options, "clinc150", seed, per_class=10)
    train, test = pools(options.data, "clinc150", options.dev)
    others = [d["text"] for d in test + (train if options.dev else []) if d["label"] == OUT_OF_SCOPE]
    confidence = fit(case, ranks=True).predict_proba(case.test_texts + others).max(axis=1)
    return {"AUROC": 100 * roc_auc_score(np.arange(len(confidence)) < len(case.test_texts), confidence)}


def raw_text_gain(options, fit, seed, name, size, source=None):
    """Over the same labels alone. The raw text is the collection's own, or the first of a file in `raw/`."""
    case = draw(options, name, seed, **size)
    if source:
        case = case._replace(raw=first_texts(options.data / "raw" / f"{source}.txt.xz"))
    return {"gain": accuracy(fit(case), case) - accuracy(fit(case._replace(raw=[])), case)}


@functools.cache
def first_texts(path):
    return [text for text, _ in zip(raw_documents(path), range(MAX_RAW // 2), strict=False)]


def fit_time(options, fit, seed, name):
    case = draw(options, name, seed, per_class=20)
    fit_ours(case._replace(raw=case.raw[:10]))  # loads the kernels
    start = time.process_time()
    fit(case)
    return {"CPU milliseconds": 1000 * (time.process_time() - start)}


def jobs():
    """By name: a function of the options, a fit and a seed; and whether the peer takes part."""
    bind, found = functools.partial, {}
    for name in SHORT:
        found[f"{name}, 10 a class"] = bind(short_texts, name=name, size={"per_class": 10}), True
        found[f"{name}, 2,000 labels"] = bind(short_texts, name=name, size={"total": 2000}), True
    found["banking77, 20 a class"] = typos, True
    found["kitchenham, 400 labels"] = rare_class, True
    found["clinc150, out of scope"] = out_of_scope, True
    for name, source, what in (
        ("agnews", "social-wnut17-pool", "tweets"),
        ("banking77", "social-wnut17-pool", "tweets"),
        ("trec", "bio-ohsumed", "medical"),
    ):
        for n in (10, 50):
            gain = bind(raw_text_gain, name=name, size={"per_class": n}, source=source)
            found[f"{name}, {n} a class, raw text is {what}"] = gain, False
    for n in (60, 100):
        found[f"banking77, {n} random labels"] = bind(raw_text_gain, name="banking77", size={"total": n}), False
    for name in ("20news", "banking77"):
        found[f"{name}, time of a fit"] = bind(fit_time, name=name), True
    return found


def main():
    parser = arguments(__doc__)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[""], help="run the jobs whose names hold one of these")
    parser.add_argument("--keep", type=Path, help="a JSON file of the peer's results, which are then not run again")
    options = parser.parse_args()
    kept = json.loads(options.keep.read_text()) if options.keep and options.keep.exists() else {}
    seeds = range(100 * options.dev, 100 * options.dev + options.draws)
    print_header(f"Mean of {options.draws} draws", "Job", "Measure", "Peer", "fewlabel")
    for name, (job, has_peer) in jobs().items():
        if not any(part in name for part in options.only):
            continue
        for seed in seeds if has_peer else ():
            kept[f"{name}|{seed}"] = kept.get(f"{name}|{seed}") or job(options, fit_peer, seed)
        if options.keep:
            options.keep.write_text(json.dumps(kept))
        ours = [job(options, fit_ours, seed) for seed in seeds]
        for measure in ours[0]:
            theirs = [kept.get(f"{name}|{seed}", {}).get(measure) for seed in seeds]
            peer = "" if None in theirs else float(np.mean(theirs))
            print_row(name, measure, peer, float(np.mean([scores[measure] for scores in ours])))


if __name__ == "__main__":
    main()
