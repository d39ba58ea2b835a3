import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import conllu
import pytest

from fewlabel import Classifier, read
from fewlabel.cli import main
from tests.language import as_columns, sample
from tests.readers.files import as_csv, as_jsonl, as_workbook, saved, tagging_files

SENTENCES, TAGS = sample(20, seed=5)
TEXTS = [" ".join(tokens) for tokens in SENTENCES]


@pytest.fixture
def run(tmp_path, monkeypatch, capsysbinary, tagger):
    """Runs a command on a file `data` with that content, and gives its output and messages."""
    monkeypatch.chdir(tmp_path)
    tagger.save("tagger")
    Classifier("nb").fit(["cat", "dog"], ["=cat()", "a;dog"]).save("classifier")

    def run(command, content=None):
        if content is not None:
            saved(tmp_path, content)
        status, (out, err) = main(command.split()), capsysbinary.readouterr()
        assert status == 0, err
        return out.decode(), err.decode()

    return run


def test_every_format_trains_the_same_tagger_and_gets_the_same_score(run, tmp_path):
    models, scores = set(), set()
    for number, content in enumerate(tagging_files(tmp_path, SENTENCES, TAGS).values()):
        saved(tmp_path, content, str(number))
        run(f"train {number} -o model")
        models.add(Path("model").read_bytes())
        scores.add(run(f"evaluate tagger {number} --json")[0])
    assert len(models) == len(scores) == 1


def test_train_says_what_it_understood_and_what_will_hurt(run, tmp_path):
    saved(tmp_path, "Bo B-PER\nsang O\n\nCy B-PER\n", "dev")
    said = run("train data --dev dev -o model", "Bo B-PER\nsang O\n\nAl B-PER\n\nAl B-per\n")[1]
    assert said.startswith("Read data as CoNLL columns (words in column 1, tags in column 2): 3 sentences, 4 tokens\n")
    assert "2 span types in IOB2: PER 2, per 1" in said
    assert "data, line 6: the label 'per' looks like 'PER'" in said
    assert "data, line 6: 'Al' has 'B-per', but 'B-PER' at data, line 4" in said
    assert "flatter the score (1):\n  dev, line 1: 'Bo sang'" in said

    said = run("train data -o model", "body,topic\na b c,Bug.\na b c,bug\nd e f,bug\ng h i,\n")[1]
    assert "CSV (text in column 'body', labels in column 'topic'): 3 labelled texts, and 1 with no label" in said
    assert "line 2: the label 'Bug.' looks like 'bug'" in said and "line 3: 'a b c' has 'bug'" in said


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            'May\r\n\r\n"id";text\r\n007;"a\ncat"\r\n\r\n=2;dog;\r\n',
            'May\r\n\r\n"id";text;prediction\r\n007;"a\ncat";\'=cat()\r\n\r\n=2;dog;"a;dog"\r\n',
        ),
        ('text\tprediction\n"cat\t1\n', "text\tprediction\tprediction_2\n\"cat\t1\t'=cat()\n"),
        ('{"n":1.50,"text":"\\u0063at"}\r\n', '{"n":1.50,"text":"\\u0063at", "prediction": "=cat()"}\r\n'),
        (
            '[{"text": "dog"}, "dog"]',
            '[\n{"text": "dog", "prediction": "a;dog"},\n{"text": "dog", "prediction": "a;dog"}\n]\n',
        ),
        (as_workbook(a=[("id", "text"), (1, "@cat")]), "\ufeffid,text,prediction\n1,'@cat,'=cat()\n"),
    ],
    ids=["csv", "tsv", "jsonl", "json", "excel"],
)
def test_predict_adds_its_answer_and_changes_nothing_else(run, given, expected):
    assert run("predict classifier data", given)[0] == expected


def test_a_tag_cannot_run_in_a_file_that_spreadsheets_open(run):
    run("train data -o model", "a =A1\nb B\n\n" * 3)
    Path("data.tsv").write_text("a\tx\nb\tx\n")
    assert run("predict model data.tsv")[0] == "a\tx\t'=A1\nb\tx\tB\n"


def test_conllu_stays_valid_and_keeps_its_other_lines(run, tagger):
    rows = [f"{n}\t{word}\t_\tX\t_\t_\t0\t_\t_\tSpaceAfter=No" for n, word in enumerate(SENTENCES[0], 1)]
    kept = ["# sent_id = 1", "1-2\tboth" + "\t_" * 8]
    out = run("predict tagger data", "\n".join([*kept, *rows, "", ""]))[0]
    (tags,) = tagger.predict(SENTENCES[:1])
    assert out.split("\n") == [*kept, *(f"{row}|NER={tag}" for row, tag in zip(rows, tags, strict=True)), "", ""]
    assert [token["misc"]["NER"] for token in conllu.parse(out)[0][1:]] == tags


def test_a_tagger_answers_rows_of_texts_and_of_tokens(run, tagger):
    spans = [[span._asdict() for span in found] for found in tagger.predict_spans(["", *TEXTS])]
    out = run("predict tagger data", as_csv([("id", "text"), *enumerate(["", *TEXTS])]))[0]
    assert [json.loads(row["prediction"]) for row in csv.DictReader(io.StringIO(out))] == spans
    out = run("predict tagger data", as_jsonl({"tokens": tokens} for tokens in [[], *SENTENCES]))[0]
    assert [json.loads(line)["prediction"] for line in out.splitlines()] == tagger.predict([[], *SENTENCES])


@pytest.mark.parametrize("content", ["\n".join(TEXTS), as_columns(SENTENCES, TAGS)], ids=["text", "columns"])
def test_spans_for_annotation_tools_come_back_as_training_data(run, tagger, content):
    run("predict tagger data --to doccano -o corrected", content)
    assert (read("corrected").X, read("corrected").y) == (SENTENCES, tagger.predict(SENTENCES))
    tasks = run("predict tagger data data --to label-studio")[0]
    assert len(json.loads(tasks)) == 2 * len(TEXTS)
    Path("corrected").write_text(tasks.replace('"predictions"', '"annotations"'))
    assert read("corrected").y == tagger.predict(SENTENCES) * 2


def test_predict_answers_before_its_input_ends(run):
    command = [sys.executable, "-m", "fewlabel", "predict", "classifier"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for text in ("a dog", "", "one more\u2028cat"):
            process.stdin.write(f"{text}\n".encode())
            assert json.loads(process.stdout.readline())["text"] == text
