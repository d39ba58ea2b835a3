"""What users would run instead, each at one fixed setting. Each takes a draw, and answers its test texts."""

import tempfile
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import SelfTrainingClassifier

from benchmarks.classifier.words import tokens


def vectorise(draw):
    """TF-IDF of the labelled and raw texts together, and of the test texts."""
    vectoriser = TfidfVectorizer(analyzer=tokens, sublinear_tf=True, min_df=2)
    return vectoriser.fit_transform(draw.texts + draw.raw), vectoriser.transform(draw.test_texts)


def logistic_regression(draw, rows, test_rows):
    labelled = rows[: len(draw.texts)]
    used = np.unique(labelled.indices)  # the same model as with every column, sooner
    return LogisticRegression(C=100).fit(labelled[:, used], draw.labels).predict(test_rows[:, used])


def self_training(draw, rows, test_rows):
    classes, y = np.unique(draw.labels, return_inverse=True)
    # In float32 and by Newton steps, since L-BFGS is far slower on this many weights.
    rows, test_rows = rows.astype(np.float32), test_rows.astype(np.float32)
    learner = SelfTrainingClassifier(LogisticRegression(C=100, solver="newton-cg"))
    return classes[learner.fit(rows, np.concatenate([y, np.full(len(draw.raw), -1)])).predict(test_rows)]


def train_fasttext(draw):
    import fasttext

    lines = [
        f"__label__{label} {' '.join(tokens(text))}\n" for text, label in zip(draw.texts, draw.labels, strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        path.write_text("".join(np.random.default_rng(0).permutation(lines)), "utf-8")
        # Its default 5 epochs at rate 0.1 learn nothing from so few labels.
        return fasttext.train_supervised(str(path), epoch=50, lr=1.0, dim=50, thread=1, verbose=0)


def fasttext_answers(draw):
    answers, _ = train_fasttext(draw).predict([" ".join(tokens(text)) for text in draw.test_texts])
    return np.array([labels[0].removeprefix("__label__") for labels in answers])
