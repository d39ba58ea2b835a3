"""The peers as whole programs, which import no more than they need: `peer JOB MODEL FILE`."""

import json
import pickle
import re
import sys
from pathlib import Path


def _lines(path):
    return Path(path).read_text("utf-8").split("\n")[:-1]


def _sentences(path):
    blocks = Path(path).read_text("utf-8").split("\n\n")
    return [[line.split("\t") for line in block.split("\n")] for block in blocks if block]


def _tagging(model):
    import pycrfsuite

    from benchmarks.tagger.crfsuite import features, to_iob2

    (tagger := pycrfsuite.Tagger()).open(model)
    iob2 = to_iob2(tagger.labels())
    return lambda words: [iob2[tag] for tag in tagger.tag(features(words))]


def splitter(sample):
    """What a user would cut texts like this one with."""
    if not re.search("[ぁ-ん]", sample):
        return re.compile(r"\w+|\S").findall
    import fugashi

    parse = fugashi.Tagger("-Owakati").parse
    return lambda text: parse(text).split()


def crfsuite_train(model, path):
    import pycrfsuite

    from benchmarks.tagger.crfsuite import TRAINERS, features, to_bioes

    trainer = pycrfsuite.Trainer("pa", TRAINERS["pa"], verbose=False)
    for rows in _sentences(path):
        trainer.append(features([row[0] for row in rows]), to_bioes([row[1] for row in rows]))
    trainer.train(model)


def crfsuite_columns(model, path):
    tag = _tagging(model)
    for rows in _sentences(path):
        tags = tag([row[0] for row in rows])
        print("\n".join("\t".join([*row, answer]) for row, answer in zip(rows, tags, strict=True)), end="\n\n")


def crfsuite_text(model, path):
    tag, lines = _tagging(model), _lines(path)
    split = splitter(lines[0])
    for line in lines:
        print(json.dumps({"text": line, "tags": tag(split(line))}, ensure_ascii=False))


def fit_pipeline(texts, labels, raw):
    """TF-IDF on the labelled and raw texts, and logistic regression on the labelled ones."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from threadpoolctl import threadpool_limits

    from benchmarks.classifier.words import tokens

    analyzer = tokens if re.search("[ぁ-ん]", texts[0]) else "word"
    vectoriser = TfidfVectorizer(analyzer=analyzer, sublinear_tf=True, min_df=2)
    rows = vectoriser.fit_transform(texts + raw)
    with threadpool_limits(1):  # it is slower on more
        return make_pipeline(vectoriser, LogisticRegression(C=100).fit(rows[: len(texts)], labels))


def pipeline_train(model, path, raw):
    texts, labels = zip(*((row["text"], row["label"]) for row in map(json.loads, _lines(path))), strict=True)
    Path(model).write_bytes(pickle.dumps(fit_pipeline(list(texts), labels, _lines(raw))))


def pipeline_predict(model, path):
    lines = _lines(path)
    for line, label in zip(lines, pickle.loads(Path(model).read_bytes()).predict(lines), strict=True):
        print(json.dumps({"text": line, "label": label}, ensure_ascii=False))


def fasttext_predict(model, path):
    import fasttext

    from benchmarks.classifier.words import tokens

    lines = _lines(path)
    answers, _ = fasttext.load_model(model).predict([" ".join(tokens(line)) for line in lines])
    for line, (label,) in zip(lines, answers, strict=True):
        print(json.dumps({"text": line, "label": label}, ensure_ascii=False))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
