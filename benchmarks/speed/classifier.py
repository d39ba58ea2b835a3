"""Each job of the default classifier, at 20 labels a class, beside scikit-learn's pipeline and fastText.

fastText's time includes cutting the texts into words, as ours and the pipeline's do.
"""

import json
import pickle
from functools import partial

import fasttext
from sklearn.metrics import classification_report

import fewlabel
from benchmarks.classifier.peers import train_fasttext
from benchmarks.classifier.tasks import Draw, draw, tasks
from benchmarks.classifier.words import tokens
from benchmarks.speed.bench import Bench, cell, print_columns
from benchmarks.speed.peer import fit_pipeline
from benchmarks.speed.tagger import one_a_call

N_SINGLE = 200
MAX_RAW = {"AG News": 10_000, "20news": 10_000, "Banking77": 10_000, "livedoor": 2000}

fasttext.FastText.eprint = lambda *_: None  # it warns at every load


class FastText:
    def __init__(self, model) -> None:
        self.model = model

    def predict(self, texts: list[str]) -> list:
        return self.model.predict([" ".join(tokens(text)) for text in texts])[0]


def in_python(bench: Bench, case: Draw) -> dict[str, str]:
    texts, labels, raw, *test = case
    seconds, singles, folder = partial(bench.seconds, patience=0.4), test[0][:N_SINGLE], bench.folder
    ours, pipeline, fast = (
        fewlabel.Classifier().fit(texts, labels, raw=raw),
        fit_pipeline(*case[:3]),
        train_fasttext(case),
    )
    ours.save(folder / "classifier")
    (folder / "pipeline").write_bytes(pickle.dumps(pipeline))
    fast.save_model(str(folder / "fasttext"))
    systems = ours, pipeline, FastText(fast)
    loaders = (
        lambda: fewlabel.load(folder / "classifier"),
        lambda: pickle.loads((folder / "pipeline").read_bytes()),
        lambda: FastText(fasttext.load_model(str(folder / "fasttext"))),
    )

    def job(work, among=systems, n: int = 1) -> str:
        return cell(*(seconds(partial(work, system)) / n for system in among))

    def fit(raw: list[str]) -> str:
        ours = seconds(lambda: fewlabel.Classifier().fit(texts, labels, raw=raw or None))
        peers = [partial(fit_pipeline, texts, labels, raw), *([] if raw else [partial(train_fasttext, case)])]
        return cell(ours, *map(seconds, peers))

    return {
        "Classes; labelled texts; raw texts": f"{len(ours.classes_)}; {len(texts):,}; {len(raw):,}",
        "Fit on the labels only": fit([]),
        "Fit with the raw texts": fit(raw),
        "Classify the raw texts": job(lambda system: system.predict(raw)),
        "Classify one text": job(partial(one_a_call, singles), n=len(singles)),
        "Probabilities of the raw texts": job(lambda system: system.predict_proba(raw), systems[:2]),
        "Evaluate": job(lambda system: classification_report(test[1], system.predict(test[0])), systems[:2]),
        "Suggest 50": cell(seconds(lambda: ours.suggest(raw))),
        "Report": cell(seconds(lambda: fewlabel.report(ours, tuple(test)).save(folder / "report.html"))),
        "Load, and classify a text": job(lambda load: load().predict(singles[:1]), loaders),
    }


def labelled_file(bench: Bench, name: str, texts: list[str], labels: list[str]):
    rows = ({"text": text, "label": label} for text, label in zip(texts, labels, strict=True))
    return bench.lines(name, [json.dumps(row, ensure_ascii=False) for row in rows])


def on_the_command_line(bench: Bench, case: Draw) -> dict[str, str]:
    train, test = labelled_file(bench, "train.jsonl", *case[:2]), labelled_file(bench, "test.jsonl", *case[3:])
    lines = [" ".join(text.split()) for text in case.raw]
    raw, line = bench.lines("raw.txt", lines), bench.lines("line.txt", lines[:1])
    model, pipeline, fast = (bench.folder / name for name in ("classifier", "pipeline", "fasttext"))
    command, peer = bench.command, bench.peer

    def predict(path) -> str:
        peers = peer("pipeline_predict", pipeline, path), peer("fasttext_predict", fast, path)
        return cell(command("predict", model, path), *peers)

    return {
        "`train`, with its cross-validation": cell(
            command("train", train, "--raw", raw, "-o", model), peer("pipeline_train", pipeline, train, raw)
        ),
        "`predict` the raw texts": predict(raw),
        "`predict` one line": predict(line),
        "`evaluate`": cell(command("evaluate", model, test)),
        "`suggest`": cell(command("suggest", model, raw)),
        "`report`": cell(command("report", model, test, "-o", bench.folder / "report.html")),
    }


def main(bench: Bench) -> None:
    python, whole = {}, {}
    for name, most in MAX_RAW.items():
        case = draw(name, tasks(bench.data)["in-domain"][name], 3 if bench.quick else 20, 0, most)
        case = case._replace(raw=bench.some(case.raw))
        python[name], whole[name] = in_python(bench, case), on_the_command_line(bench, case)
    print_columns("Classifier in Python (times as fast as scikit-learn, fastText)", python)
    print_columns("Classifier, whole process (times as fast as scikit-learn, fastText)", whole)
