import json
import random
from pathlib import Path

import pytest

from fewlabel import InputError, read
from tests.labelled.test_offsets import tagged
from tests.readers.files import as_csv, as_jsonl, as_workbook, saved

FILES = Path(__file__).parents[1] / "inputs" / "files"
TEXTS = ["my card was charged twice", "the parcel never came", "please send a new invoice", "where is my order"]
CLASSES = ["billing", "shipping"] * 2
TRIP = "Ada flew to Oslo"
ADA, OSLO = ({"start": a, "end": b, "text": TRIP[a:b], "labels": [c]} for a, b, c in [(0, 3, "PER"), (12, 16, "LOC")])


def said(data):
    return str(dict(data.notes))


def rows_read(tmp_path, rows, **options):
    return read(saved(tmp_path, as_jsonl(rows)), **options)


@pytest.mark.parametrize(
    ("name", "expected", "note"),
    [
        ("label-studio-per-region.json", "Ada/B-PER flew to Oslo today", "'note'"),
        (
            "label-studio-spans.csv",
            "Ada/B-PER flew to Oslo/B-LOC today | Bo/B-PER stayed in Rome/B-LOC all week | It rained all day long",
            "disagree.*line 3.*no labels.*line 6",
        ),
        ("prodigy-rejected-span.jsonl", "Ada/B-PER fed a sandwich to Bo", "rejected"),
        ("prodigy-span-a-row.jsonl", "Ada/B-PER fed a sandwich to Bo/B-PER", "joined"),
    ],
)
def test_exports_with_spans(name, expected, note):
    assert tagged(data := read(FILES / name)) == expected
    assert all(part in said(data) for part in note.split(".*"))


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("label-studio-old-label.json", CLASSES),
        ("label-studio-taxonomy.json", CLASSES),
        ("prodigy-binary.jsonl", ["BILLING", "NOT_BILLING"] * 2),
        ("spacy-binary-cats.jsonl", ["BILLING", "NOT_BILLING"] * 2),
    ],
)
def test_exports_with_classes(name, labels):
    assert read(FILES / name).y == labels


def test_the_other_exports():
    data = read(FILES / "label-studio-min-ner.json")
    assert len(data.X) == len({row["id"] for row in json.loads((FILES / "label-studio-min-ner.json").read_text())})
    assert {row[0] for row in data.y} == {"B-PER"}
    assert "'label', as the labels are taken from 'sentiment'" in said(read(FILES / "label-studio-old-label.json"))
    assert len(read(FILES / "null-item.json").X) == 24
    assert "48 of 49" in (notes := said(read(FILES / "doccano-unvisited.jsonl"))) and "only approved" in notes
    data = read(FILES / "doccano-utf16-offsets.jsonl", splitter="none")
    assert "山/B-PER 田/I-PER さ ん は 東/B-LOC 京/I-LOC へ" in tagged(data) and not data.notes


def label_studio(form, tasks):
    """Each task is its imported data and its annotations, oldest first. An annotation maps controls to answers."""
    nested, flat = [], []
    for number, (data, annotations) in enumerate(tasks, 1):
        nested.append({"id": number, "data": data, "annotations": [], "predictions": []})
        rows = []
        for k, controls in enumerate(annotations, 1):
            results = [{"from_name": name, "value": value} for name, values in controls.items() for value in values]
            about = {"created_at": f"2024-01-0{k}T00:00:00Z", "lead_time": 1.5}
            nested[-1]["annotations"].append({"id": 10 * number + k, "completed_by": k, "result": results} | about)
            short = {name: v[0]["choices"][0] if "choices" in v[0] else v for name, v in controls.items()}
            rows.insert(0, data | {"id": number} | short | {"annotator": k, "annotation_id": 10 * number + k} | about)
        flat += rows or [data | {"id": number, "annotator": "", "annotation_id": ""}]
    if form in ("json", "min"):
        return json.dumps(nested if form == "json" else flat)
    names = sorted({name for row in flat for name in row})
    table = [names, *([json.dumps(v) if isinstance(v := r.get(n, ""), list) else v for n in names] for r in flat)]
    return as_workbook(export=table) if form == "xlsx" else as_csv(table, delimiter="," if form == "csv" else "\t")


FORMS = pytest.mark.parametrize("form", ["json", "min", "csv", "tsv", "xlsx"])


@FORMS
@pytest.mark.parametrize("control", ["label", "ner", "my_entities"])
def test_label_studio_spans_under_any_name(tmp_path, form, control):
    sure = {"start": 0, "end": 3, "choices": ["sure"]}
    tasks = [
        ({"id": "a7", "body": TRIP, "channel": "mail"}, [{control: [ADA]}, {control: [ADA, OSLO], "note": [sure]}]),
        ({"id": "a8", "body": "It rained all day", "channel": "chat"}, [{}]),
        ({"id": "a9", "body": "Nobody saw this one", "channel": "chat"}, []),
    ]
    data = read(saved(tmp_path, label_studio(form, tasks)))
    assert tagged(data) == "Ada/B-PER flew to Oslo/B-LOC | It rained all day"
    assert all(part in said(data) for part in ("disagree", "'note'", "no labels"))


@FORMS
@pytest.mark.parametrize(
    ("answer", "labels"),
    [
        (lambda name: {"choices": [name]}, CLASSES),
        (lambda name: {"taxonomy": [["help"], ["help", name]]}, [f"help / {name}" for name in CLASSES]),
        (lambda name: {"rating": len(name)}, [7, 8] * 2),
    ],
)
def test_label_studio_classes_under_any_name(tmp_path, form, answer, labels):
    pairs = zip(TEXTS, CLASSES, strict=True)
    tasks = [({"text": text, "label": "old"}, [{"mood": [answer("x")]}, {"mood": [answer(y)]}]) for text, y in pairs]
    data = read(path := saved(tmp_path, label_studio(form, [*tasks, ({"text": "new", "label": "old"}, [])])))
    assert (data.y, data.unlabelled) == (labels, ["new"])
    assert set(read(path, label_column="label").y) == {"old"}


@FORMS
def test_two_controls_of_classes_need_a_choice(tmp_path, form):
    tasks = [({"text": t}, [{"topic": [{"choices": [t[0]]}], "sentiment": [{"choices": ["ok"]}]}]) for t in TEXTS]
    path = saved(tmp_path, label_studio(form, tasks))
    with pytest.raises(InputError, match=r"'topic', 'sentiment'|'sentiment', 'topic'"):
        read(path)
    assert read(path, label_column="topic").y == [text[0] for text in TEXTS]


def test_label_studio_relations_predictions_and_two_tasks(tmp_path):
    results = [
        {"from_name": "a", "value": ADA},
        {"from_name": "b", "value": OSLO},
        {"type": "relation", "from_id": "x", "to_id": "y"},
    ]
    data = rows_read(tmp_path, [{"data": {"text": TRIP}, "annotations": [{"result": results}]}])
    assert tagged(data) == "Ada/B-PER flew to Oslo/B-LOC" and "'relation'" in said(data)
    guessed = [{"data": {"text": TRIP, "source": "mail"}, "predictions": [{"result": results}]}]
    with pytest.raises(InputError, match=r"no task has an annotation.*--label-column predictions"):
        rows_read(tmp_path, guessed)
    assert rows_read(tmp_path, guessed, label_column="predictions").y == data.y
    both = [{"data": {"text": TRIP}, "annotations": [{"result": [*results, {"value": {"choices": ["trip"]}}]}]}]
    with pytest.raises(InputError, match="--label-column"):
        rows_read(tmp_path, both)
    assert rows_read(tmp_path, both, label_column="choices").y == ["trip"]
    assert rows_read(tmp_path, both, label_column="spans").y == data.y


@pytest.mark.parametrize("name", ["annotator", "WorkerId", "completed_by", "createdAt", "lead_time", "user", "who"])
def test_bookkeeping_is_never_the_label(tmp_path, name):
    values = ["a@example.org", "b@example.org"] if name == "who" else [1, 2]
    rows = [{"text": text, name: values[k // 2], "team": CLASSES[k]} for k, text in enumerate(TEXTS)]
    for content in (as_jsonl(rows), as_csv([rows[0], *map(dict.values, rows)])):
        assert read(saved(tmp_path, content)).y == CLASSES
    with pytest.raises(InputError, match="found no label column"):
        rows_read(tmp_path, [{"text": row["text"], name: row[name]} for row in rows])


def test_a_column_named_user_may_hold_the_texts(tmp_path):
    assert read(saved(tmp_path, as_csv([("user", "intent"), *zip(TEXTS, CLASSES, strict=True)]))).X == TEXTS


def test_exports_whose_header_was_retyped(tmp_path):
    header, rest = (export := FILES / "label-studio-spans.csv").read_text().split("\n", 1)
    assert read(saved(tmp_path, header.title().replace("_", " ") + "\n" + rest)).y == read(export).y
    assert read(saved(tmp_path, "Text,Label,Answer\na,A ,accept\nb,A,reject")).y == ["A", "NOT_A"]


def test_doccano_comments_and_relations(tmp_path):
    entities = [{"id": 1, "label": "PER", "start_offset": 3, "end_offset": 6}]
    row = {"id": 1, "text": "😀 " + TRIP, "entities": entities, "relations": [{"from_id": 1, "to_id": 1, "type": "r"}]}
    data = rows_read(tmp_path, [row | {"Comments": ["this one needs a second look"]}])
    assert tagged(data) == "😀 Ada/B-PER flew to Oslo" and "relations" in said(data)
    table = [("id", "text", "label", "Comments"), *((1, *pair, "[]") for pair in zip(TEXTS, CLASSES, strict=True))]
    assert read(saved(tmp_path, as_csv(table))).y == CLASSES


@pytest.mark.parametrize(("filled", "warns"), [("1" * 20 + "0" * 5, True), ("1101" * 10, False), ("1000" * 5, True)])
def test_doccano_texts_that_may_be_unopened(tmp_path, filled, warns):
    rows = [{"text": f"Ada {k}", "label": [[0, 3, "P"]] * int(n), "Comments": []} for k, n in enumerate(filled)]
    assert ("never opened" in said(rows_read(tmp_path, rows))) == warns


@pytest.mark.parametrize("is_utf16", [False, True])
@pytest.mark.parametrize("more", [{}, {"id": 1}, {"id": 1, "Comments": []}])
def test_offsets_after_emoji_are_right_or_reported(tmp_path, is_utf16, more):
    choose, n_right = random.Random(0), 0
    for _ in range(40):
        before, name = "😀" * choose.randint(1, 3) + choose.choice(["昨日、", "", "私は", "我住在", "to "]), "東京"
        text = before + name + choose.choice(["へ行きました。", "市中心的房子", " and back again"])
        start = len(before.encode("utf-16-le")) // 2 if is_utf16 else len(before)
        data = rows_read(tmp_path, [{"text": text, "label": [[start, start + 2, "L"]]} | more], splitter="none")
        pairs = (pair for rows in zip(data.X, data.y, strict=True) for pair in zip(*rows, strict=True))
        n_right += (is_right := "".join(word for word, tag in pairs if tag != "O") == name)
        is_doccanos = "Comments" in more
        assert is_right if is_doccanos and is_utf16 else is_right or is_doccanos or "Offsets" in said(data), text
    assert n_right >= 30 or ("Comments" in more and not is_utf16)


def test_a_file_may_say_how_it_counts(tmp_path):
    rows = [{"text": "😀我住在北京市中心", "label": [[5, 7, "L"]], "offsets": "utf-16"}]
    assert "北/B-L 京/I-L" in tagged(data := rows_read(tmp_path, rows)) and not data.notes
    rows = [{"text": "😀我住在北京市中心", "entities": [{"start": 4, "end": 6, "entity_type": "L"}]}]
    assert "北/B-L 京/I-L" in tagged(data := rows_read(tmp_path, rows)) and not data.notes


def test_one_text_shows_how_the_whole_file_counts(tmp_path):
    rows = [{"text": "😀我住在北京市中心", "spans": [[5, 7, "L"]]}, {"text": "😀 in Oslo", "spans": [[6, 10, "L"]]}]
    assert "北/B-L 京/I-L" in tagged(data := rows_read(tmp_path, rows)) and not data.notes


def test_prodigy_classes(tmp_path):
    def row(text, answer="accept", **more):
        return {"text": text, "answer": answer, "_input_hash": 1, "_annotator_id": "a"} | more

    match = {"_view_id": "classification", "spans": [{"start": 0, "end": 1, "label": "A", "pattern": 1}]}
    rows = [
        row("a", label="A", **match),
        row("b", "reject", label="A", **match),
        row("c", "ignore", label="A", **match),
    ]
    assert rows_read(tmp_path, rows).y == ["A", "NOT_A"]
    table = [("text", "label", "answer"), *((r["text"], r["label"], r["answer"]) for r in rows)]
    assert read(saved(tmp_path, as_csv(table))).y == ["A", "NOT_A"]
    data = rows_read(tmp_path, [*rows, row("b", label="B", **match)])
    assert (data.X, data.y) == (["a", "b"], ["A", "B"]) and "rejected" in said(data)
    reviewed = [r | {"_view_id": "review", "view_id": "classification", "versions": [r]} for r in rows]
    assert rows_read(tmp_path, reviewed).y == ["A", "NOT_A"]
    for options, labels in (("AB", ["A"]), ("A", ["A", "NOT_A"])):
        choice = {"_view_id": "choice", "label": "Topic?", "options": [{"id": o, "text": o} for o in options]}
        rows = [row("a", accept=["A"], **choice), row("b", accept=[], **choice), row("c", "reject", accept=["A"])]
        assert rows_read(tmp_path, [r | choice for r in rows]).y == labels


def test_prodigy_spans(tmp_path):
    def row(view, spans, answer="accept"):
        tokens = [{"text": word, "id": k, "start": 0, "end": 1} for k, word in enumerate(TRIP.split())]
        return {"text": TRIP, "tokens": tokens, "spans": spans, "answer": answer, "_view_id": view}

    wrong = {"start": 4, "end": 8, "label": "LOC"}
    data = rows_read(tmp_path, [row("ner", [ADA]), row("ner", [wrong], "reject"), row("ner", [OSLO])])
    assert tagged(data) == "Ada/B-PER flew to Oslo/B-LOC" and "yes-or-no" in said(data)
    review = row("review", [ADA]) | {"view_id": "ner_manual", "versions": [row("ner_manual", [wrong])]}
    assert tagged(rows_read(tmp_path, [row("ner_manual", [wrong]), review])) == "Ada/B-PER flew to Oslo"


def test_scores_with_no_class_mean_no_label(tmp_path):
    data = rows_read(tmp_path, [{"text": "a", "cats": {"A": 1, "B": 0}}, {"text": "b", "cats": {"A": 0, "B": 0}}])
    assert (data.y, data.unlabelled) == ([["A"], []], [])


@FORMS
def test_a_column_in_which_annotations_differ_is_a_control(tmp_path, form):
    pairs = zip(TEXTS, CLASSES, strict=True)
    tasks = [({"text": t, "label": "old"}, [{"mood": [{"choices": [name]}]} for name in ("x", y)]) for t, y in pairs]
    assert read(saved(tmp_path, label_studio(form, tasks))).y == CLASSES
