import csv
import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from fewlabel import Tagger
from fewlabel.io.writers.spans import field_cells
from fewlabel.tagger import redaction
from tests.cli.test_named_formats import FORMATS, rows_of
from tests.language import NAMES, as_columns, sample
from tests.readers.files import as_csv, as_jsonl, saved

SENTENCES, TAGS = sample(30, seed=5)
TEXTS = ["it was late .", *(" ".join(tokens) for tokens in SENTENCES)]
TABLE = as_csv([("id", "text", "PER"), *((f"00{i}", text, "mine") for i, text in enumerate(TEXTS))])
SPAN_KEYS = ["start", "end", "text", "label", "confidence"]


@pytest.mark.parametrize("format", FORMATS)
def test_a_table_has_a_row_per_span_and_fields_a_column_per_type(command, tmp_path, tagger, format):
    saved(tmp_path, TABLE)
    found = tagger.predict_spans(TEXTS)
    command(f"predict tagger data --to table -o table.{format}")
    rows = rows_of(f"table.{format}")
    assert list(rows[0]) == ["id", "PER", "row", *SPAN_KEYS]
    assert [(r["id"], int(r["row"]), int(r["start"]), r["text"], r["label"]) for r in rows] == [
        (f"00{i}", i + 1, span.start, span.text, span.label) for i, spans in enumerate(found) for span in spans
    ]
    command(f"predict tagger data --to fields -o fields.{format}")
    for text, spans, row in zip(TEXTS, found, rows_of(f"fields.{format}"), strict=True):
        assert (row["text"], row["PER"]) == (text, "mine")
        for column, kind in {"PER_2": "PER", "LOC": "LOC", "ORG": "ORG"}.items():
            assert (row[column] or "") == "; ".join(span.text for span in spans if span.label == kind)


def test_repeated_types_lose_nothing():
    texts = ["a; b", 'say "x"', "a", "a"]
    cell = field_cells([{"text": text, "label": "X"} for text in texts], ["X"])["X"]
    assert next(csv.reader([cell], delimiter=";", skipinitialspace=True)) == texts


def test_without_a_name_text_tokens_and_folders_give_csv(command, tmp_path):
    saved(tmp_path, {"text": TEXTS[1], "tokens": as_columns(SENTENCES[:1], TAGS[:1]), "docs": {"a": TEXTS[1]}}, ".")
    tables = [command(f"predict tagger {name} --to table").out.decode() for name in ("text", "tokens", "docs")]
    rows = [list(csv.DictReader(table.splitlines())) for table in tables]
    assert len({tuple((row["row"], row["start"], row["text"]) for row in table) for table in rows}) == 1
    assert list(rows[0][0]) == list(rows[1][0]) == ["row", *SPAN_KEYS]
    assert rows[2][0]["file"] == str(Path("docs/a"))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("method", ["predict_table", "predict_fields"])
def test_frames_have_the_same_types_with_no_spans_and_no_texts(tmp_path, tagger, frame, method):
    schemas = []
    for texts in (TEXTS, TEXTS[:1], []):
        made = frame(getattr(tagger, method)(iter(texts)))
        (made.to_parquet if frame is pd.DataFrame else made.write_parquet)(tmp_path / "out")
        schemas.append(pl.read_parquet_schema(tmp_path / "out"))
    assert schemas[0] == schemas[1] == schemas[2] and schemas[0]["text"] == pl.String


def test_python_gives_the_commands_rows(command, tmp_path, tagger):
    saved(tmp_path, "\n".join(TEXTS))
    command("predict tagger data --to table -o table.parquet")
    command("predict tagger data --to fields -o fields.parquet")
    table = pl.DataFrame(tagger.predict_table(TEXTS)).rename({"text_index": "row"}).with_columns(pl.col("row") + 1)
    assert table.equals(pl.read_parquet("table.parquet"))
    assert pl.DataFrame(tagger.predict_fields(TEXTS)).equals(pl.read_parquet("fields.parquet"))


def test_a_type_named_text_replaces_nothing():
    tagger = Tagger().fit([["a", "b"]] * 3, [["B-text", "O"]] * 3)
    assert tagger.predict_fields(["a b"]) == {"text": ["a b"], "text_2": ["a"]}


@pytest.mark.parametrize("to", ["table", "fields", "redacted"])
def test_a_classifier_is_refused_by_name(command, to):
    assert f"--to {to} is for taggers" in command(f"predict pets --to {to}", 1).err


def test_redaction_hides_the_best_spans_and_every_word_that_may_be_in_one(tagger):
    rows = [*SENTENCES, *([word.lower() for word in tokens] for tokens in SENTENCES), ["Zork", "qux", "Blee", "."]]
    n_doubtful = 0
    for runs, tags, marginals in zip(
        redaction.hidden_tokens(tagger.model_, rows), tagger.predict(rows), tagger.predict_marginals(rows), strict=True
    ):
        doubtful = {i for i, p in enumerate(marginals) if 1 - p["O"] >= redaction.LEAST_PROBABILITY}
        best = {i for i, tag in enumerate(tags) if tag != "O"}
        assert [i for first, last, _ in runs for i in range(first, last + 1)] == sorted(doubtful | best)
        n_doubtful += len(doubtful - best)
    assert n_doubtful


def test_redacted_text_stays_text_and_says_that_it_is_no_guarantee(command, tmp_path):
    sentence = f"we flew to {NAMES['LOC'][0]} with {NAMES['PER'][0]} ."
    saved(tmp_path, {"text": f"{sentence}\n\n", "tokens": sentence.replace(" ", " O\n") + " O\n"}, ".")
    done = command("predict tagger text --to redacted")
    assert done.out == b"we flew to [LOC] with [PER] .\n\n" and "no guarantee" in done.err
    assert command("predict tagger tokens --to redacted").out == b"we flew to [LOC] with [PER] .\n"
    assert "--min-confidence" in command("predict tagger text --to redacted --min-confidence 0.9", 1).err


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("is_task", [False, True])
def test_no_other_column_gives_a_hidden_word_away(command, tmp_path, format, is_task):
    place, person, other = NAMES["LOC"][0], *NAMES["PER"][:2]
    text = f"we flew to {place} with {person} ."
    row = {"id": "007", "text": text, "copy": text, "mail": f"{person.lower()}@x.org", "channel": "web"}
    row |= {"subject": f"yesterday {other} said that it was late .", "found": [{"text": person}], "n": 3}
    saved(tmp_path, as_jsonl([{"data": row, "annotations": [{"text": person}]} if is_task else row] * 2))
    command(f"predict tagger data --to redacted -o out.{format}")
    written, _ = rows_of(f"out.{format}")
    assert not any(name.lower() in json.dumps(written).lower() for name in (place, person, other))
    kept = {"id": "007", "text": "we flew to [LOC] with [PER] .", "channel": "web", "mail": "[EMAIL]"}
    assert kept.items() <= written.items() and int(written["n"]) == 3


def test_a_cell_that_equals_a_short_name_is_hidden_and_a_small_id_is_not(command, tmp_path):
    Tagger().fit([["Bo", "has", "7"]] * 3, [["B-PER", "O", "B-NUM"]] * 3).save("short")
    saved(tmp_path, "id,name,text\n7,bo,Bo has 7\n", "in.csv")
    assert command("predict short in.csv --to redacted").out == b"id,name,text\n7,[PER],[PER] has [NUM]\n"


def test_personal_cells_and_json_in_cells_give_nothing_away(command, tmp_path):
    X = [["Zoë", "rang", "555-123-4567"], ["राहुल", "rang"], ["Zoë"], ["555-123-4567"], ["it", "rang"]]
    Tagger().fit(X * 3, [["B-PER", "O", "B-TEL"], ["B-PER", "O"], ["B-PER"], ["B-TEL"], ["O", "O"]] * 3).save("own")
    rows = [
        ("id", "text", "First name", "tel", "from", "earlier", "login"),
        ("1234567", "it rang", "Zoë", "555-123-4567", "zq@x.org", "", "web"),
        ("1234568", "Zoë rang", "", "", "", json.dumps([{"text": "Zoë"}]), "web"),
        ("1234569", "राहुल rang", "", "", "", "", "राहुल_7"),
    ]
    saved(tmp_path, as_csv(rows), "in.csv")
    assert command("predict own in.csv --to redacted").out.decode().splitlines()[1:] == [
        "1234567,it rang,[PER],[TEL],[EMAIL],,web",
        "1234568,[PER] rang,,,,,web",
        "1234569,[PER] rang,,,,,[PER]_7",
    ]
