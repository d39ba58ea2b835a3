"""The same data in every format, written with other code than the readers'."""

import csv
import io
import itertools
import json

import duckdb
import openpyxl
from seqeval.metrics.sequence_labeling import get_entities


def saved(folder, content, name="data"):
    """`content` is text, bytes, or for a folder, a mapping from names to either."""
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        for inner, part in content.items():
            saved(path, part, inner)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def as_csv(rows, **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows(rows)
    return file.getvalue()


def as_jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def as_workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_parquet(folder, rows, metadata="{}"):
    source, target = saved(folder, as_jsonl(rows), "source.jsonl"), folder / "target.parquet"
    query = f"SELECT *, now() AS saved_at FROM read_json('{source}')"
    duckdb.connect().execute(f"COPY ({query}) TO '{target}' (KV_METADATA {{huggingface: '{metadata}'}})")
    return target.read_bytes()


def task(text, values, **more):
    return {"id": 1, "data": {"text": text}, "annotations": [{"result": [{"value": v} for v in values], **more}]}


def tagging_files(folder, sentences, tags):
    pairs = list(zip(sentences, tags, strict=True))
    texts = []
    for tokens, row in pairs:
        text, at = " ".join(tokens), list(itertools.accumulate((len(token) + 1 for token in tokens), initial=0))
        edges = [(at[first], at[last + 1] - 1, kind) for kind, first, last in get_entities(row)]
        texts.append((text, [{"start": a, "end": b, "label": kind, "text": text[a:b]} for a, b, kind in edges]))
    triples = [(text, [[s["start"], s["end"], s["label"]] for s in spans]) for text, spans in texts]
    cells = [(k, i, *pair) for k, rows in enumerate(pairs, 1) for i, pair in enumerate(zip(*rows, strict=True), 1)]
    names = sorted({tag for row in tags for tag in row})

    def lines(form):
        return "".join("\n" * (i == 1 < k) + form.format(i=i, word=word, tag=tag) + "\n" for k, i, word, tag in cells)

    table = [("Sentence #", "Word", "Tag"), *((f"Sentence: {k}" * (i == 1), word, tag) for k, i, word, tag in cells)]
    numbered = [{"tokens": tokens, "ner_tags": [names.index(tag) for tag in row]} for tokens, row in pairs]
    features = {"info": {"features": {"ner_tags": {"feature": {"names": names}}}}}
    brat = {f"{k}.txt": text for k, (text, _) in enumerate(texts)} | {"annotation.conf": "[entities]"}
    for k, (_, spans) in enumerate(texts):
        brat[f"{k}.ann"] = "".join("T1\t{label} {start} {end}\t{text}\nA1\tNeg T1\n".format(**span) for span in spans)
    return {
        "columns": lines("{word} X {tag}"),
        "numbered columns": lines("{i}\t{word}\t{tag}"),
        "conllu": lines("{i}\t{word}\t_\t_\t_\t_\t_\t_\t_\tNER={tag}"),
        "crfsuite": lines("{tag}\tbias\tw[0]={word}\tpos[0]=X"),
        "token csv": as_csv(table),
        "token tsv with an empty row": as_csv([*table[:3], (), *table[3:]], delimiter="\t"),
        "quoted tsv": as_csv(
            [r for pair in pairs for r in [*zip(*pair, strict=True), ()]], delimiter="\t", quoting=csv.QUOTE_ALL
        ),
        "token csv with no header": as_csv((k, word, tag) for k, _, word, tag in cells),
        "token sheet": as_workbook(tokens=table),
        "tokens": as_jsonl({"id": "a", "tokens": tokens, "pos_tags": tokens, "ner_tags": row} for tokens, row in pairs),
        "parquet": as_parquet(folder, numbered, json.dumps(features)),
        "doccano": as_jsonl({"id": 1, "text": text, "label": spans, "Comments": []} for text, spans in triples),
        "older doccano": as_jsonl({"data": text, "labels": spans} for text, spans in triples),
        "doccano entities": as_jsonl(
            {"text": text, "entities": [{"start_offset": a, "end_offset": b, "label": kind} for a, b, kind in spans]}
            for text, spans in triples
        ),
        "spacy": json.dumps([[text, {"entities": spans}] for text, spans in triples]),
        "prodigy": as_jsonl(
            [{"text": "no", "answer": "reject"}]
            + [{"text": text, "answer": "accept"} | ({"spans": spans} if spans else {}) for text, spans in texts]
        ),
        "label studio": json.dumps(
            [task("no", [], was_cancelled=True)]
            + [task(text, [span | {"labels": [span["label"]]} for span in spans]) for text, spans in texts],
            indent=2,
        ),
        "brat": brat,
    }


def classification_files(folder, texts, labels):
    pairs = list(zip(texts, labels, strict=True))
    rows = [{"text": text, "label": label} for text, label in pairs]
    titled = [("Export of May",), (), ("Nr", "Beschwerde", "Abteilung"), *((n, *pair) for n, pair in enumerate(pairs))]
    return {
        "csv": as_csv([("text", "label"), *pairs]),
        "other names": as_csv([("id", "Category", "Body"), *((n, b, a) for n, (a, b) in enumerate(pairs))]),
        "unknown names and a title": as_csv(titled, delimiter=";"),
        "no header": as_csv(pairs),
        "tsv with no header": as_csv((pair[::-1] for pair in pairs), delimiter="\t"),
        "excel": as_workbook(notes=[("Read me",)], data=[("Export",), (), ("Text", "Label"), *pairs]),
        "jsonl": as_jsonl(rows),
        "json": json.dumps(rows),
        "wrapped json": json.dumps({"version": 1, "rows": rows}, indent=1),
        "data frame": json.dumps({"text": dict(enumerate(texts)), "label": dict(enumerate(labels))}),
        "parquet": as_parquet(folder, rows),
        "fasttext": "".join(f"__label__{label} , {text}\n" for text, label in pairs),
        "doccano": as_jsonl({"text": text, "label": [label]} for text, label in pairs),
        "prodigy": as_jsonl({"text": text, "accept": [label], "answer": "accept"} for text, label in pairs),
        "label studio": json.dumps([task(text, [{"choices": [label]}]) for text, label in pairs]),
        "folders": {f"{label}/{n}.txt": text for n, (text, label) in enumerate(pairs)} | {".hidden/a": "x"},
    }
