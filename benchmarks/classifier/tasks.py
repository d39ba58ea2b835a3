"""Eighteen tasks: eight in one domain, five under a domain shift and five meant to break EM."""

import functools
import zlib
from typing import NamedTuple

import numpy as np

from benchmarks.classifier.data import collection, split

MAX_RAW, MAX_TEST = 10_000, 1000
SKEW = np.array([69, 21, 7, 3])
SOURCE_GROUPS = (
    *("comp.graphics", "comp.os.ms-windows.misc", "rec.autos", "rec.motorcycles"),
    *("sci.crypt", "sci.electronics", "talk.politics.guns", "talk.politics.mideast"),
)


class Task(NamedTuple):
    """Labels come from `source` or, without one, from `target`, which also gives the raw and test documents.

    `mix` thins the target's classes to these proportions. Labels are balanced unless `natural`.
    """

    target: list
    source: list | None = None
    mix: np.ndarray | None = None
    natural: bool = False
    off_topic: tuple = ()


class Draw(NamedTuple):
    texts: list
    labels: list
    raw: list
    test_texts: list
    test_labels: np.ndarray


@functools.cache
def tasks(data):
    """Each group's tasks by name."""

    def of(name, **wanted):
        distinct = {document["text"]: document for document in collection(data, name)}.values()
        return [d for d in distinct if all(d[field] in values for field, values in wanted.items())]

    news, agnews = of("20news"), of("agnews")
    comp = [d for d in news if d["label"].startswith("comp.")]
    clusters = split(data, "20news_comp_shift")
    k_means = Task(*(of("20news", id=set(clusters[side])) for side in ("target", "source")))
    broad = [
        {**d, "label": topic, "source": d["label"] in SOURCE_GROUPS}
        for d in news
        if (topic := d["label"].split(".")[0]) in ("comp", "rec", "sci", "talk")
    ]
    universities = ("cornell", "texas", "washington", "wisconsin")
    products = {name: of("amazon", domain=[name]) for name in ("books", "dvd", "electronics", "kitchen")}
    return {
        "in-domain": {
            "20news": Task(news),
            "20news comp": Task(comp),
            "WebKB": Task(of("webkb")),
            "livedoor": Task(of("livedoor")),
            "AG News": Task(agnews),
            "Banking77": Task(of("banking77")),
            "Amazon, four products": Task(of("amazon")),
            "Amazon kitchen": Task(products["kitchen"]),
        },
        "shift": {
            "comp, k-means halves": k_means,
            "WebKB, to other sites": Task(of("webkb", domain=["misc"]), of("webkb", domain=universities)),
            "20news, to other subtopics": Task(*([d for d in broad if d["source"] == s] for s in (False, True))),
            "books to kitchen": Task(products["kitchen"], products["books"]),
            "electronics to dvd": Task(products["dvd"], products["electronics"]),
        },
        "stress": {
            "k-means halves, skewed labels": k_means._replace(natural=True),
            "skewed AG News, balanced labels": Task(agnews, mix=SKEW),
            "skewed AG News, skewed labels": Task(agnews, mix=SKEW, natural=True),
            "Zipf 20news, balanced labels": Task(news, mix=1 / np.arange(1, 21)),
            "comp, 75 % off-topic raw text": Task(
                comp, off_topic=tuple(d for d in news if not d["label"].startswith("comp."))
            ),
        },
    }


def draw(name, task, per_class, seed, max_raw=MAX_RAW):
    """Which classes are the rare ones changes with the seed: each is the commonest in turn."""
    random = np.random.default_rng([seed, per_class, zlib.crc32(name.encode())])

    def shuffled(documents):
        return [documents[i] for i in random.permutation(len(documents))]

    classes = sorted({d["label"] for d in task.target})
    kept = dict.fromkeys(classes, 1.0)
    if task.mix is not None:
        kept = dict(zip(classes, np.roll([task.mix[0], *shuffled(task.mix[1:])], seed) / task.mix[0], strict=True))

    def thinned(documents):
        return [d for d in documents if random.random() < kept[d["label"]]]

    target = shuffled(thinned(task.target) if task.natural else task.target)
    pool = shuffled(task.source) if task.source else target
    by_class = [[d for d in pool if d["label"] == label] for label in classes]
    if task.natural:  # as they come, but with an example of every class
        chosen = pool[: per_class * len(classes)] + [members[0] for members in by_class]
    else:
        share = 1 if task.source else 2 / 3
        chosen = [d for members in by_class for d in members[: min(per_class, int(share * len(members)))]]
    labelled = {d["id"]: d for d in chosen}
    rest = [d for d in target if d["id"] not in labelled]
    rest = rest if task.natural else thinned(rest)
    test = rest[: min(MAX_TEST, len(rest) // 3)]
    raw = rest[len(test) :][: max_raw // 4 if task.off_topic else max_raw]
    raw = shuffled(raw + shuffled(task.off_topic)[: 3 * len(raw)])

    def field(documents, key="text"):
        return [d[key] for d in documents]

    examples = labelled.values()
    return Draw(field(examples), field(examples, "label"), field(raw), field(test), np.array(field(test, "label")))
