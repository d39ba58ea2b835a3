import json
import random
import sys

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pytest
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from fewlabel import Corpus, InputError, Tagger, read
from fewlabel.cli import main
from tests.labelled.test_offsets import tagged
from tests.language import sample
from tests.readers.files import as_csv, as_jsonl, as_workbook, saved
from tests.readers.test_annotation_tools import CLASSES, FILES, TEXTS, rows_read, said

TEXT, TAGGED = "Ada Holt flew to Oslo", "Ada/B-PER Holt/I-PER flew to Oslo/B-LOC"
SPANS = [(0, 8, "PER"), (17, 21, "LOC")]


def objects(*keys):
    return [{key: v for key, v in zip(keys, (*span, TEXT[span[0] : span[1]]), strict=False) if key} for span in SPANS]


def piece(tag, word, start, end, key="entity"):
    return {key: tag, "score": 0.9, "word": word, "start": start, "end": end}


PIECES = [("B-PER", "ada", 0, 3), ("I-PER", "ho", 4, 6), ("B-PER", "##lt", 6, 8), ("I-LOC", "oslo", 17, 21)]
SHAPES = [
    objects("", "", "label", "text"),
    objects("", "", "Type", "entity"),
    objects("", "", "category", "name"),
    objects("start", "end", "entity_type"),
    objects("start", "end", "entity", "value"),
    objects("start_position", "end_position", "entity_type", "entity_value"),
    [{"name": "-", "span": [start, end], "type": label} for start, end, label in SPANS],
    objects("start_index", "end_index", "label"),
    {"PER": ["Ada Holt"], "LOC": ["Oslo"], "ORG": []},
    {"PER": "Ada Holt", "LOC": "Oslo", "ORG": None},
    {"Ada Holt": "PER", "Oslo": "LOC"},
    {"start": [0, 17], "end": [8, 21], "label": ["PER", "LOC"]},
    {"entities": SPANS},
    [{"PER": "Ada Holt"}, {"LOC": "Oslo"}],
    [["Ada Holt", "PER"], ["Oslo", "LOC"]],
    [["PER", "ada  holt"], ["LOC", " Oslo"]],
    [piece(*parts) for parts in PIECES],
    [piece(tag, word, None, None) for tag, word, *_ in PIECES],
    [piece(*parts, "entity_group") for parts in [("PER", "ada ho", 0, 6), ("PER", "##lt", 6, 8), ("LOC", "o", 16, 21)]],
]


@pytest.mark.parametrize("spans", SHAPES, ids=lambda spans: str(spans)[:40])
def test_shapes_of_spans_in_json_and_in_cells(tmp_path, spans):
    table = [("text", "entities"), (TEXT, json.dumps(spans))]
    printed = as_csv([table[0], (TEXT, repr(spans))], delimiter=";")
    for content in (as_jsonl([{"text": TEXT, "entities": spans}]), as_csv(table), as_workbook(a=table), printed):
        assert tagged(data := read(saved(tmp_path, content))) == TAGGED
        assert not data.notes


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("quoted-entities.jsonl", "John/B-PER Smith/I-PER flew to Oslo/B-LOC . | Mary/B-PER left Rome ."),
        ("entity-group.jsonl", "John/B-PER Smith/I-PER flew to Oslo . | Mary/B-PER left Rome ."),
        ("gliner.jsonl", "John/B-PER Smith/I-PER flew to Oslo/B-LOC | Mary/B-PER left Rome/B-LOC"),
        ("docbin.spacy", "John/B-PER Smith/I-PER flew to Oslo"),
    ],
)
def test_sample_files(name, start):
    assert tagged(read(FILES / name)).startswith(start)


def test_presidio_and_spans_under_any_key(tmp_path):
    spans = objects("start_position", "end_position", "entity_type", "entity_value")
    row = {"full_text": TEXT, "masked": "a person flew to a city", "spans": spans, "template_id": 3}
    assert tagged(rows_read(tmp_path, [row])) == TAGGED
    assert tagged(rows_read(tmp_path, [{"text": TEXT, "found": SPANS, "source": "mail"}])) == TAGGED
    data = rows_read(tmp_path, [{"text": TEXT, "found": SPANS, "category": "trip"}])
    assert data.y == ["trip"] and "'found'" in said(data)


@pytest.mark.parametrize(
    ("text", "entities", "expected", "note"),
    [
        ("Al met Alan and Al", [["Al", "P"]], "Al/B-P met Alan and Al/B-P", ""),
        ("New York is not York", [["York", "A"], ["New York", "B"]], "New/B-B York/I-B is not York/B-A", ""),
        ("Paris saw Paris", [["Paris", "P"], ["Paris", "L"]], "Paris/B-P saw Paris/B-L", ""),
        ("Will will come", [["Will", "P"]], "Will/B-P will come", ""),
        ("Ada left Oslo", [["Ada", "P"], ["Rome", "L"], ["Os", "L"]], "Ada/B-P left Oslo", "L 'Rome'"),
        ("to New York", [["York", "A"], ["New York", "B"]], "to New/B-B York/I-B", "gives way"),
        ("我住在北京。", [["北京", "L"]], "我 住 在 北/B-L 京/I-L 。", ""),
        ("राम रामायण", [["राम", "P"]], "राम/B-P रामायण", ""),
    ],
)
def test_quotes_are_found_as_whole_words(tmp_path, text, entities, expected, note):
    assert tagged(data := rows_read(tmp_path, [{"text": text, "entities": entities}])) == expected
    assert note in said(data) if note else not data.notes


def test_random_spans_read_alike_in_every_new_form(tmp_path):
    choose = random.Random(0)
    for _ in range(20):
        words = [f"w{n}" for n in choose.sample(range(200), 12)]
        cuts = sorted(choose.sample(range(13), 6))
        spans = [(a, b, choose.choice("XY")) for a, b in zip(cuts[::2], cuts[1::2], strict=True)]
        tags, marked = ["O"] * 12, words.copy()
        for a, b, kind in spans:
            tags[a:b] = [f"B-{kind}"] + [f"I-{kind}"] * (b - a - 1)
            marked[a] = f"[{marked[a]}"
            marked[b - 1] += f"]({kind})"
        for data in (
            read([{"text": " ".join(words), "entities": [(" ".join(words[a:b]), kind) for a, b, kind in spans]}]),
            read([{"tokenized_text": words, "ner": [(a, b - 1, kind) for a, b, kind in spans]}]),
            read(saved(tmp_path, " ".join(marked)), format="inline"),
            read(saved(tmp_path, docbin(Doc(Vocab(), words, ents=tags)))),
        ):
            assert (data.X, data.y) == ([words], [tags])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"tokenized_text": ["a"], "ner": [[0, 1, "X"]]}', "line 1: cannot read the span .* from 0 to 0"),
        ('{"text": "a", "entities": [{"text": "a"}]}', "line 1: cannot read the span"),
        ('text,label\na,"[[0, 1, ""X""]]"\nb,"[[0, 1"', "line 3: the cell .* is not a whole list"),
        ('{"text": "a", "entities": [{"label": "X", "where": 0}]}', "line 1: cannot read the span"),
        ('{"text": "a", "entities": ["a"], "source": "mail"}', "line 1: cannot read the span 'a'"),
        ('{"text": "a", "entities": [["b", "X"]]}', "no row has a label.* quote is not in the text"),
        ("fly to [Oslo](city)\nstay in [Rome](city)\ngo to [Bern](city)", "--format inline"),
        ("fly to [Oslo](city), now\nno, thanks\ngo to [Bern](city), please", "--format inline"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, content))


def test_a_table_with_classes_and_spans(tmp_path):
    path = saved(tmp_path, as_csv([("text", "label", "entities"), (TEXT, "trip", json.dumps(SPANS))]))
    assert (data := read(path)).y == ["trip"] and "'entities'" in said(data)
    assert tagged(read(path, label_column="entities")) == TAGGED


def test_gliner_spans_that_overlap_are_reported():
    data = read([{"tokenized_text": ["New", "York"], "ner": [[1, 1, "A"], [0, 1, "big city"]]}])
    assert data.y == [["B-big city", "I-big city"]] and "A 'York' gives way" in said(data)


def test_lists_as_numpy_prints_them(tmp_path):
    content = as_csv([("tokens", "ner_tags"), (np.array(["Ada", "it's", "me"]), np.array([1, 0, 0]))])
    assert tagged(read(saved(tmp_path, content), label_names=["O", "B-P"])) == "Ada/B-P it's me"


def test_a_table_that_predict_wrote_reads_back(tmp_path):
    sentences, tags = sample(30, seed=0)
    Tagger().fit(sentences, tags).save(model := tmp_path / "model")
    table = saved(tmp_path, as_csv([("id", "body"), *enumerate(map(" ".join, sentences))]), "new.csv")
    assert main(["predict", str(model), str(table), "-o", str(answers := tmp_path / "answers.csv")]) == 0
    assert read(answers).y == tags
    assert main(["predict", str(model), str(answers), "-o", str(tmp_path / "again.csv")]) == 0


@pytest.mark.parametrize(("to", "name"), [("doccano", "a.jsonl"), ("doccano", "a.csv"), ("label-studio", "a.json")])
def test_answers_for_the_tools_read_back_with_emoji_and_other_columns(tmp_path, to, name):
    texts = [f"{'😀' * (k % 3)}昨日、山田さんは東京へ{k}回行きました。" for k in range(20)]
    data = read([{"text": text, "entities": {"P": ["山田"], "L": ["東京"]}} for text in texts])
    Tagger().fit(data.X, data.y).save(model := tmp_path / "model")
    table = saved(
        tmp_path, as_csv([("id", "channel", "text"), *((k, "mail", t) for k, t in enumerate(texts))]), "in.csv"
    )
    assert main(["predict", str(model), str(table), "--to", to, "-o", str(tmp_path / name)]) == 0
    assert read(tmp_path / name, label_column="predictions" if to == "label-studio" else None).y == data.y


def test_inline_marks(tmp_path):
    with pytest.raises(InputError, match="--format inline"):
        read(FILES / "inline-marks.txt")
    data = read(FILES / "inline-marks.txt", format="inline")
    assert tagged(data).startswith("book a table in Oslo/B-city for two/B-n | find thai/B-cuisine")
    rasa = """version: "3.1"
nlu:
- intent: fly
  examples: |
    - to [NYC](city:New York) or [Rome]{"entity": "city", "role": "to"}
    - hello there
- synonym: New York
  examples: |
    - big apple
"""
    assert tagged(read(saved(tmp_path, rasa), format="inline")) == "to NYC/B-city or Rome/B-city | hello there"
    link = saved(tmp_path, "see [Oslo](city) [here](https://example.org)")
    assert {tag for row in read(link, format="inline").y for tag in row} == {"O", "B-city"}
    with pytest.raises(InputError, match="line 1: cannot read the mark"):
        read(saved(tmp_path, "[Bank of [Oslo](city)](org)"), format="inline")


def docbin(*docs):
    return DocBin(docs=docs).to_bytes()


def test_spacy_files(tmp_path):
    def doc(cats=None, **annotation):
        (made := Doc(Vocab(), TEXT.split(), **annotation)).cats = cats or {}
        return made

    partial, grouped = doc(), doc()
    partial.set_ents([Span(partial, 4, 5, "LOC")], outside=[partial[2:4]], default="missing")
    data = read(path := saved(tmp_path, docbin(partial, doc(), doc(ents=["O"] * 5))))
    assert data.y == [[None, None, "O", "O", "B-LOC"], ["O"] * 5] and "document 2" in said(data)
    assert len(list(Corpus(path).items())) == 3
    grouped.spans["sc"] = [Span(grouped, 0, 2, "PER"), Span(grouped, 4, 5, "LOC")]
    assert tagged(read(saved(tmp_path, docbin(grouped, doc())))) == TAGGED
    path = saved(tmp_path, docbin(doc({"A": 1.0}, tags=list("NNVPN")), doc({"A": 0.0})))
    assert (data := read(path)).y == ["A", "NOT_A"] and "'tag'" in said(data)
    assert read(path, label_column="tag").y == [list("NNVPN")]
    with pytest.raises(InputError, match="not a whole spaCy file"):
        read(saved(tmp_path, docbin(grouped)[:-9]))


def test_a_spacy_file_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy.tokens", None)
    with pytest.raises(InputError, match=r"docbin.spacy: is a spaCy file.*fewlabel\[spacy\]"):
        read(FILES / "docbin.spacy")


@pytest.mark.parametrize(
    "rows",
    [
        [{"id": k, "text": text, "label": [*CLASSES[:3], None][k]} for k, text in enumerate(TEXTS)],
        [{"body": text, "stars": [1, 2, None, 1][k]} for k, text in enumerate(TEXTS)],
        [{"tokens": ["Ada", "left"], "ner_tags": ["B-P", "O"]}, {"tokens": ["so"], "ner_tags": None}],
        [{"text": TEXT, "spans": spans} for spans in (objects("start", "end", "label"), [], None)],
    ],
)
def test_data_from_python_reads_as_its_file_does(tmp_path, rows):
    expected, frame = rows_read(tmp_path, rows), pd.DataFrame(rows)
    dataset = datasets.Dataset.from_list(rows)
    frames = frame, frame.convert_dtypes(), dataset.to_pandas(), pl.DataFrame(rows), pl.DataFrame(rows).lazy()
    others = dataset, dataset.with_format("numpy"), dataset.to_iterable_dataset(), dataset.to_dict(), iter(rows)
    for given in (rows, *frames, *others, frame.to_dict("records")):
        data = read(given)
        assert (data.X, data.y, data.unlabelled) == (expected.X, expected.y, expected.unlabelled)


def test_frames_of_categories_tokens_and_exports():
    frame = pd.DataFrame({"text": TEXTS, "label": pd.Categorical([*CLASSES[:3], None])}, index=[9, 3, 5, 1])
    assert read(frame).y == read(pl.from_pandas(frame)).y == CLASSES[:3]
    assert read(pd.DataFrame(zip(TEXTS, CLASSES, strict=True))).y == CLASSES
    tokens = pd.DataFrame({"Sentence #": [1, None, 2], "Word": ["Ada", "left", "Bo"], "Tag": ["B-P", "O", "B-P"]})
    assert tagged(read(tokens)) == "Ada/B-P left | Bo/B-P"
    assert read(pd.read_csv(export := FILES / "label-studio-spans.csv")).y == read(export).y
    assert tagged(read([(TEXT, {"entities": SPANS})])) == TAGGED


def test_datasets_bring_the_names_of_their_labels():
    classes = datasets.Dataset.from_dict({"text": TEXTS, "label": [0, 1, 0, -1]})
    assert read(classes.cast_column("label", datasets.ClassLabel(names=CLASSES[:2]))).y == CLASSES[:3]
    tags = datasets.Dataset.from_dict({"tokens": [["Ada", "left"]], "ner_tags": [[1, 0]]})
    assert read(tags.cast_column("ner_tags", datasets.List(datasets.ClassLabel(names=["O", "B-P"])))).y == [
        ["B-P", "O"]
    ]
    with pytest.raises(InputError, match=r"splits 'train', 'test'. Give one, as in data\['train'\]"):
        read(datasets.DatasetDict(train=classes, test=classes))


@pytest.mark.parametrize(
    "given", [None, 3, [], ["a.csv"], {"text": "a"}, [1], pd.DataFrame([[1, 2]], columns=["a"] * 2)]
)
def test_other_objects_are_refused(given):
    with pytest.raises(InputError):
        read(given)


@pytest.mark.parametrize("shown", [json.dumps, str, lambda items: str(np.array(items)), " ".join])
@pytest.mark.parametrize("delimiter", ",\t")
def test_short_sentences_in_cells_are_not_a_token_a_row(tmp_path, shown, delimiter):
    X, y = [["Ada", "left"], ["Oslo"], ["Bo", "came"]], [["B-PER", "O"], ["B-LOC"], ["B-PER", "O"]]
    rows = [("tokens", "tags"), *zip(map(shown, X), map(shown, y), strict=True)]
    data = read(saved(tmp_path, as_csv(rows, delimiter=delimiter)))
    assert (data.X, data.y) == (X, y)


def test_json_in_a_language_models_fence(tmp_path):
    def fenced(text):
        return f"```json\n{text.strip()}\n```\n"

    rows = [{"text": TEXT, "entities": [{"text": "Ada Holt", "label": "PER"}, {"text": "Oslo", "label": "LOC"}]}] * 2
    cells = [row | {"entities": fenced(json.dumps(row["entities"]))} for row in rows]
    table = as_csv([cells[0].keys(), *(row.values() for row in cells)])
    for content in (fenced(json.dumps(rows, indent=1)), fenced(as_jsonl(rows)), as_jsonl(cells), table):
        assert tagged(read(saved(tmp_path, content))) == f"{TAGGED} | {TAGGED}"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("B-PER\tw[0]=Ada\tp=N\nO\tp=V\tq=x\nO\tw[0]=home\tp=N\n", "line 2: has no attribute"),
        ("B-PER w[0]=Ada p=N\nO w[0]=left p=V\n", "without its tabs"),
    ],
)
def test_damaged_crfsuite_data_is_not_read_as_columns(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, content))


def test_an_object_in_a_cell_is_never_a_class(tmp_path):
    def table(value, *more):
        return saved(
            tmp_path, as_csv([("text", "output", *more), *((t, json.dumps(value), *more) for t in [TEXT] * 2)])
        )

    entities = [{"text": "Ada Holt", "label": "PER"}, {"text": "Oslo", "label": "LOC"}]
    assert tagged(read(table({"entities": entities}))) == f"{TAGGED} | {TAGGED}"
    mentions = table({"PER": ["Ada Holt"], "LOC": ["Oslo"]})
    with pytest.raises(InputError, match="--label-column"):
        read(mentions)
    assert tagged(read(mentions, label_column="output")) == f"{TAGGED} | {TAGGED}"
    assert read(table({"source": "web"}, "topic")).y == ["topic"] * 2
