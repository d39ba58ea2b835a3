"""The main figures: tagging on conll2003 beside CRFsuite, and classifying 20news beside scikit-learn and fastText."""

import lzma
from functools import partial

import fewlabel
from benchmarks.classifier.peers import train_fasttext
from benchmarks.classifier.tasks import draw, tasks
from benchmarks.classifier.words import tokens
from benchmarks.speed.bench import Bench, duration, figure
from benchmarks.speed.peer import fit_pipeline
from benchmarks.speed.tagger import one_a_call, reopened
from benchmarks.tagger.crfsuite import Crfsuite
from benchmarks.tagger.data import Split, print_head, print_row, read, score
from benchmarks.timing import timed


def faster(job: str, theirs: float, ours: float) -> None:
    print_row(job, duration(theirs), duration(ours), f"{figure(theirs / ours)} times as fast")


def share(job: str, theirs: float, ours: float) -> None:
    print_row(job, duration(theirs), duration(ours), f"{ours / theirs:.2f} of its time")


def tagging(bench: Bench) -> str:
    train, test = (Split(*map(bench.some, read(bench.data, "conll2003", part))) for part in ("train", "test"))
    # Two other corpora, which no model here has seen, with or without labels.
    unseen = bench.some([row for name in ("conll2000", "ud-ewt") for row in read(bench.data, name, "train").sentences])
    (news := bench.folder / "news").mkdir()
    for path in bench.data.glob("raw/news-wmt21*.xz" if bench.quick else "raw/news-*.xz"):
        (news / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
    few = train.sentences[:200], train.tags[:200]
    fewlabel.Tagger().fit(*few, raw=fewlabel.Corpus(news / "news-wmt21.txt", tokenized=True))  # compiles

    plain, with_raw, lbfgs, online = fewlabel.Tagger(), fewlabel.Tagger(), Crfsuite(), Crfsuite("pa")
    fit, lbfgs_fit = bench.seconds(lambda: plain.fit(*train), patience=3), timed(lbfgs.fit, *train)[0]
    faster("Tagger fit on labels only, beside CRFsuite's L-BFGS", lbfgs_fit, fit)
    faster("The same, beside its passive-aggressive trainer at 10 epochs", timed(online.fit, *train)[0], fit)
    raw_fit, _ = timed(lambda: with_raw.fit(*train, raw=fewlabel.Corpus(news, tokenized=True)))
    n_raw = figure(with_raw.summary_.n_raw_tokens / 1e6)
    share(f"Tagger fit with {n_raw}M raw words, beside its labels-only fit", lbfgs_fit, raw_fit)

    models = {"labels-only model": bench.folder / "plain", "model with raw text": bench.folder / "with-raw"}
    for tagger, path in zip((plain, with_raw), models.values(), strict=True):
        tagger.save(path)
    singles = unseen[::5]
    for job, work in {
        f"Tagging {sum(map(len, unseen)):,} tokens in bulk": lambda system: system.predict(unseen),
        f"Tagging {len(singles):,} sentences, one a call": partial(one_a_call, singles),
    }.items():
        theirs = bench.seconds(partial(work, lbfgs), patience=5)
        for name, path in models.items():
            faster(f"{job}, {name}", theirs, bench.seconds(work, partial(reopened, path, few[0]), patience=1.5))
    scores = (score(system, test) for system in (lbfgs, online, plain, with_raw))
    return "Test F1: L-BFGS {:.1f}, passive-aggressive {:.1f}, fewlabel {:.1f}, with raw text {:.1f}.".format(*scores)


def classifying(bench: Bench) -> None:
    cell = draw("20news", tasks(bench.data)["in-domain"]["20news"], 20, 0)
    raw, seconds = bench.some(cell.raw), partial(bench.seconds, patience=2)
    fit = partial(fewlabel.Classifier().fit, cell.texts, cell.labels, raw=raw)
    peer_fit = partial(fit_pipeline, cell.texts, cell.labels, raw)
    ours, pipeline, fasttext = fit(), peer_fit(), train_fasttext(cell)
    tokenised = [" ".join(tokens(text)) for text in raw]
    for job, peer, texts in [
        (f"Classifying {len(raw):,} texts in bulk, beside scikit-learn's pipeline", pipeline, raw),
        ("The same, beside fastText on tokenised text", fasttext, tokenised),
    ]:
        faster(job, *(seconds(partial(system.predict, texts)) for system in (peer, ours)))
    share("Default classifier fit with raw text, beside fitting that pipeline", seconds(peer_fit), seconds(fit))
    ours.save(bench.folder / "classifier")


def starting(bench: Bench) -> None:
    line = bench.lines("line.txt", ["Ada Lovelace flew to Oslo."])
    theirs = bench.process("-c", "import sklearn.linear_model", patience=3)
    job = "`fewlabel predict` on one line, whole process, beside importing scikit-learn's linear models"
    for model, name in {"plain": "tagger", "with-raw": "tagger with raw text", "classifier": "classifier"}.items():
        share(f"{job}: {name}", theirs, bench.command("predict", bench.folder / model, line, patience=3))
        job = "The same"


def main(bench: Bench) -> None:
    print_head("Job", "Peer", "fewlabel", "Ratio")
    scores = tagging(bench)
    classifying(bench)
    starting(bench)
    print(f"\n{scores}")
