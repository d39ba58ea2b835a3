"""What `precision=0.95` gives: the share of the answers that are right, and the share of the texts answered."""

import numpy as np

from benchmarks.classifier.data import arguments, collection, print_header, print_row
from fewlabel import Classifier

CELLS = (("banking77", 20), ("banking77", 5), ("clinc150", 10), ("trec", 50))
MAX_RAW = 5000


def draw(data, name, per_class, seed, tuning):
    """The labelled, raw and scored documents. For tuning, those scored are other training documents."""
    documents = [document for document in collection(data, name) if document["label"] != "oos"]
    train, test = ([d for d in documents if d["split"] == part] for part in ("train", "test"))
    labelled, rest, counts = [], [], {}
    for index in np.random.default_rng(seed).permutation(len(train)):
        counts[label] = counts.get(label := train[index]["label"], 0) + 1
        (labelled if counts[label] <= per_class else rest).append(train[index])
    rest = [rest[i] for i in np.random.default_rng(seed).permutation(len(rest))]
    return (labelled, rest[2000:][:MAX_RAW], rest[:2000]) if tuning else (labelled, rest[:MAX_RAW], test)


def measure(labelled, raw, test, precision):
    texts, raw_texts, test_texts = ([document["text"] for document in part] for part in (labelled, raw, test))
    classifier = Classifier(n_jobs=1).fit(texts, [document["label"] for document in labelled], raw=raw_texts)
    answers = classifier.predict(test_texts, precision=precision)
    right = [answer == document["label"] for answer, document in zip(answers, test, strict=True) if answer is not None]
    return 100 * np.mean(right) if right else np.nan, 100 * len(right) / len(test)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--precision", type=float, default=0.95)
    parser.add_argument("--tuning", action="store_true", help="use other draws, and score no test text")
    options = parser.parse_args()
    print_header(f"precision={options.precision}", "Collection", "Labels a class", "Right", "Worst draw", "Answered")
    for name, per_class in CELLS:
        seeds = range(100 * options.tuning, 100 * options.tuning + 3)
        draws = (draw(options.data, name, per_class, seed, options.tuning) for seed in seeds)
        right, answered = np.array([measure(*parts, options.precision) for parts in draws]).T
        print_row(name, per_class, np.nanmean(right), np.nanmin(right), answered.mean())


if __name__ == "__main__":
    main()
