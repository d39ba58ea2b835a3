"""Micro-F1 with several labels a text, from 200 labelled texts, beside a regression for each label on n-grams."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.classifier.data import arguments, collection, print_header, print_row
from fewlabel import Classifier

COLLECTIONS = ("nlupp-banking", "goemotions")
MAX_RAW = 5000


def draw(data, name, n_labelled, seed, tuning=False):
    """The labelled, raw and scored documents. nlupp-banking has no test set, so every fourth text serves as one."""
    documents = collection(data, name)
    splits = [document.get("split", "train" if i % 4 else "test") for i, document in enumerate(documents)]
    train, dev, test = (
        [d for d, s in zip(documents, splits, strict=True) if s == part] for part in ("train", "dev", "test")
    )
    train = [train[i] for i in np.random.default_rng(seed).permutation(len(train))]
    if tuning:
        test, train = (dev, train) if dev else (train[:400], train[400:])
    return train[:n_labelled], train[n_labelled:][:MAX_RAW], test


def texts(documents):
    return [document["text"] for document in documents]


def micro_f1(answers, documents):
    pairs = [(set(answer), set(document["label"])) for answer, document in zip(answers, documents, strict=True)]
    return 200 * sum(len(given & gold) for given, gold in pairs) / sum(len(given) + len(gold) for given, gold in pairs)


def peer(labelled, test):
    """Balanced logistic regressions, cut where they give as many labels a text as the labelled texts have."""
    binarizer = MultiLabelBinarizer()
    y = binarizer.fit_transform([document["label"] for document in labelled])
    model = make_pipeline(
        make_union(
            TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
        ),
        OneVsRestClassifier(LogisticRegression(C=10, class_weight="balanced", solver="liblinear")),
    )
    scores = model.fit(texts(labelled), y).decision_function(texts(test))
    return binarizer.inverse_transform(scores >= np.quantile(scores, 1 - y.mean()))


def answers(labelled, raw, test, rename=str):
    y = [list(map(rename, document["label"])) for document in labelled]
    names = {rename(label): label for document in labelled for label in document["label"]}
    given = Classifier(n_jobs=1).fit(texts(labelled), y, raw=texts(raw)).predict(texts(test))
    return [[names[label] for label in labels] for labels in given]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--labelled", type=int, default=200)
    parser.add_argument("--tuning", action="store_true", help="use other draws, and score dev items")
    options = parser.parse_args()
    print_header("Micro-F1", "Collection", "Peer", "Labels only", "With raw text", "With raw text, numbered labels")
    for name in COLLECTIONS:
        scores = []
        for seed in range(100 * options.tuning, 100 * options.tuning + 3):
            labelled, raw, test = draw(options.data, name, options.labelled, seed, options.tuning)
            numbers = {label: i for i, label in enumerate(sorted({x for d in labelled for x in d["label"]}))}
            found = [peer(labelled, test), answers(labelled, [], test), answers(labelled, raw, test)]
            scores.append([micro_f1(one, test) for one in (*found, answers(labelled, raw, test, numbers.get))])
        print_row(name, *np.mean(scores, axis=0).tolist())


if __name__ == "__main__":
    main()
