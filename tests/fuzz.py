"""Damages files of every format, and models, at random. Anything but success or one of our errors is a fault.

python -m tests.fuzz [ROUNDS [SEED]]
"""

import collections
import copy
import faulthandler
import functools
import io
import json
import logging
import random
import resource
import sys
import tempfile
import traceback
from pathlib import Path

import fewlabel
from fewlabel.io.readers.batches import read_batches
from fewlabel.io.readers.options import Purpose, ReadOptions
from fewlabel.io.writers import formats
from fewlabel.io.writers.answers import Answer, answered
from fewlabel.io.writers.rows import Same
from fewlabel.modelfile import container
from tests.language import sample
from tests.readers.files import as_jsonl, classification_files, saved, tagging_files

MAX_BYTES, MAX_SECONDS = 6 << 30, 60  # a case; the first may wait for kernels to compile
FILES = Path(__file__).parent / "inputs" / "files"
SAMPLES = ["label-studio-[opst]*", "doccano-utf16*", "prodigy*", "spacy*", "quoted-e*", "entity*", "gliner*", "inline*"]
PIECES = [
    *(character.encode() for character in "\t\n\r ,;|\"'#@\\:=-_[]{}0\0²😀\ufeff"),
    *(
        b"\n\n",
        b"\xff",
        b"null",
        b"-1",
        b"1e999",
        b"9" * 5000,
        b"[]",
        b"{}",
        b'""',
        b"\\ud800",
        b"-DOCSTART-",
        b"[" * 200,
    ),
]
VALUES = [
    None,
    True,
    -1,
    0,
    2**70,
    1e300,
    float("nan"),
    "",
    "x",
    "\U0010ffff",
    [],
    {},
    [[]],
    [None],
    ["x"] * 3,
    {"x": 1},
]


def damaged(content, choose):
    data = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(choose.choice([1, 1, 2, 8])):
        at = choose.randint(0, min(len(data), choose.choice([40, 10**9])))
        other = choose.randint(0, len(data))
        new = choose.choice([b"", choose.choice(PIECES), choose.choice(PIECES), data[other : other + 20]])
        new *= choose.choice([1] * 50 + [50_000 // (len(new) + 1)])  # long runs bring out quadratic time
        data[at : at + choose.choice([0, 0, 1, 3, 20, 10**9])] = new
    return bytes(data)


def with_odd_value(value, choose):
    """A copy of nested lists and dicts, with one part replaced."""
    if not (isinstance(value, dict | list | tuple) and value) or choose.random() < 0.1:
        return choose.choice(VALUES)
    value = list(value) if isinstance(value, tuple) else copy.copy(value)
    key = choose.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_odd_value(value[key], choose)
    return value


def use_data(path):
    def answers(records):
        return (Answer("label", "x") if r.tokens is None else Answer("tags", ["O"] * len(r.tokens)) for r in records)

    yield lambda: fewlabel.read(path)
    yield lambda: fewlabel.read(path, format="inline")
    yield lambda: list(fewlabel.Corpus(path).items())
    for format in (None, ".csv", ".jsonl"):
        batches = answered(read_batches([path], ReadOptions(purpose=Purpose.TO_PREDICT)), answers)
        yield functools.partial(formats.write, batches, Same(), format, io.BytesIO())


def use_model(path):
    def use():
        model = fewlabel.load(path)
        if isinstance(model, fewlabel.CRF):
            model.predict_marginals([[{"word": "it"}, {}]])
            return
        (model.predict_spans if isinstance(model, fewlabel.Tagger) else model.predict_proba)(["Ada flew to 東京."])

    yield use


def cases(folder, choose):
    """Endless: a file, and the uses to which it is put."""
    sentences, tags = sample(4, seed=0)
    texts, labels = list(map(" ".join, sentences)), ["a", "b", "a", "b"]
    files = [*tagging_files(folder, sentences, tags).items(), *classification_files(folder, texts, labels).items()]
    files += [(path.name, path.read_text("utf-8")) for kind in SAMPLES for path in sorted(FILES.glob(kind))]
    models = []
    tokens = [[(word, word[-1]) for word in row] for row in sentences]
    for model in (
        fewlabel.Tagger().fit(sentences, tags),
        fewlabel.Tagger(templates=["U:%x[-4,1]"], word_lists={"a": ["it"]}).fit(tokens, tags, raw=sample(9, 1)[0]),
        fewlabel.Classifier("nb").fit(texts, labels),
        fewlabel.CRF().fit([[{"word": word} for word in row] for row in sentences], tags),
    ):
        model.save(folder / "model")
        with container.opened(folder / "model") as stored:
            models.append(stored)
    while True:
        for number, (_, content) in enumerate(files):
            if isinstance(content, dict):
                content = content | {(name := choose.choice(list(content))): damaged(content[name], choose)}
            elif isinstance(content, bytes):  # these formats are parsed by libraries
                continue
            elif content.startswith('{"') and content.endswith("}\n") and choose.random() < 0.5:
                content = as_jsonl(
                    with_odd_value(json.loads(line), choose) for line in content.splitlines()[: choose.randint(1, 2)]
                )
            elif content.startswith("[{") and choose.random() < 0.5:
                content = json.dumps(with_odd_value(json.loads(content), choose))
            else:
                content = damaged(content, choose)
            yield saved(folder, content, f"{number}{choose.choice(['', '', '.csv'])}"), use_data
        for stored in models * 3:
            header, arrays = stored.header, dict(stored.arrays)
            if choose.random() < 0.7:
                header = with_odd_value(header, choose)
            else:
                array = arrays[name := choose.choice(list(arrays))]
                arrays[name] = choose.choice([array[:-1], array[:0], array.T, array[None], array > 0, -array])
            container.write(folder / "model", container.Stored(header, arrays))
            yield folder / "model", use_model


def main(n_rounds=1000, seed=0):
    logging.disable(logging.WARNING)
    faulthandler.enable()
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    faults, n_uses, n_refused = {}, collections.Counter(), collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for _, (path, uses) in zip(range(n_rounds), cases(Path(folder), random.Random(seed)), strict=False):
            faulthandler.dump_traceback_later(MAX_SECONDS, exit=True)
            for use in uses(path):
                n_uses[uses] += 1
                try:
                    use()
                except fewlabel.FewlabelError:
                    n_refused[uses] += 1
                except Exception as error:
                    where = traceback.extract_tb(error.__traceback__)[-1]
                    content = path.read_bytes()[:200] if uses is use_data and path.is_file() else path.name
                    faults[f"{where.filename}:{where.lineno}"] = f"{error!r:.200} on {content}"
    faulthandler.cancel_dump_traceback_later()
    for uses in (use_data, use_model):  # refusing everything would pass too, and would reach none of the later code
        if n_refused[uses] >= 0.95 * n_uses[uses]:
            faults[uses.__name__] = f"{n_refused[uses]} of {n_uses[uses]} uses were refused"
    return "\n".join(f"{where}: {fault}" for where, fault in faults.items()) or 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
