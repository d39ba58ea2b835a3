import json

import pytest

import fewlabel
from fewlabel.cli import main
from tests.language import as_columns, sample
from tests.tagger.test_own_features import with_kinds
from tests.tagger.test_unknown_tags import hidden

TRAIN, TEST = sample(80, seed=0), sample(60, seed=1)


def wide(sentences, tags):
    return as_columns([[" ".join(token) for token in row] for row in with_kinds(sentences)], tags)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in {"train": wide(*TRAIN), "test": wide(*TEST), "narrow": as_columns(*TEST)}.items():
        (tmp_path / name).write_text(text)

    def run(command, status=0):
        assert main(command.split()) == status, capsys.readouterr().err
        return capsys.readouterr()[status]

    return run


def f1(run, file):
    return json.loads(run(f"evaluate model {file} --json"))["f1"]


@pytest.mark.parametrize("option", ["--feature-columns 2", "--templates template"])
def test_a_column_is_found_again_or_filled_in(run, tmp_path, option):
    (tmp_path / "template").write_text("U0:%x[0,1]\nB\n")
    run(f"train train {option} -o model")
    model = fewlabel.load("model")
    assert f1(run, "test") == model.score(with_kinds(TEST[0]), TEST[1]) > 0.9
    assert f1(run, "narrow") == model.score(*TEST) < 0.9
    rows = [{"tokens": [w for w, _ in row], "kinds": [k for _, k in row]} for row in with_kinds(TEST[0])]
    (tmp_path / "json").write_text("\n".join(map(json.dumps, rows)))
    expected = model.predict(with_kinds(TEST[0]))
    assert [json.loads(line)["prediction"] for line in run("predict model json").splitlines()] == expected
    (tmp_path / "untagged").write_text(as_columns(TEST[0], [[kind for _, kind in row] for row in with_kinds(TEST[0])]))
    for file in ("test", "untagged"):
        answers = [line.split()[-1] for line in run(f"predict model {file}").splitlines() if line]
        assert answers == [tag for row in expected for tag in row]


def test_every_format_with_columns_gives_the_same_tokens(tmp_path):
    rows = [
        [(*token, tag) for token, tag in zip(*pair, strict=True)]
        for pair in zip(with_kinds(TRAIN[0]), TRAIN[1], strict=True)
    ]

    def lines(line):
        return "".join("".join(line(i + 1, *token) + "\n" for i, token in enumerate(row)) + "\n" for row in rows)

    files = {
        "Kind": "word;kind;tag\n" + lines(lambda i, w, k, t: f"{w};{k};{t}"),
        "lemma": lines(lambda i, w, k, t: f"{i}\t{w}\t{k}\t{t}\t_\t_\t0\t_\t_\t_"),
        "k[0]": lines(lambda i, w, k, t: f"{t}\tw[0]={w}\tk[0]={k}"),
        "k": "\n".join(json.dumps(dict(zip(["tokens", "k", "tags"], zip(*r, strict=True), strict=True))) for r in rows),
    }
    for column, text in files.items():
        (tmp_path / "data").write_text(text)
        data = fewlabel.read(tmp_path / "data", feature_columns=[column])
        assert (data.X, data.y) == (with_kinds(TRAIN[0]), TRAIN[1])


def test_columns_that_cannot_be_features_are_refused(run, tmp_path):
    (tmp_path / "template").write_text("U0:%x[0,2]\n")
    assert "holds the words or tags" in run("train train --feature-columns 3 -o model", 1)
    assert "templates read column 2" in run("train train --templates template -o model", 1)


@pytest.mark.parametrize(("mark", "option"), [("_", ""), ("?", ""), ("TODO", "--unknown-tag TODO")])
def test_unknown_tags_in_a_file(run, tmp_path, mark, option):
    tags = hidden(TRAIN[1], 0.4)
    (tmp_path / "partial").write_text(as_columns(TRAIN[0], [[tag or mark for tag in row] for row in tags]))
    assert "with unknown tags" in run(f"train partial {option} -o model")
    assert fewlabel.load("model").predict(TEST[0]) == fewlabel.Tagger().fit(TRAIN[0], tags).predict(TEST[0])


def test_nbest_pins_and_threshold(run, tagger, tmp_path):
    tagger.save("model")
    (tmp_path / "one").write_text("nobody _\nremembers O\nZuzu B-LOC|B-ORG\n. ?\n")
    words, allowed = ["nobody", "remembers", "Zuzu", "."], [None, "O", {"B-LOC", "B-ORG"}, None]
    blocks = [block.splitlines() for block in run("predict model one --nbest 3 --pinned").split("\n\n")]
    for rank, (tags, probability) in enumerate(tagger.predict_nbest([words], 3, allowed=[allowed])[0]):
        assert blocks[rank][0] == f"# {rank} {probability:.6g}"
        assert [line.split()[-1] for line in blocks[rank][1:]] == tags
    (tmp_path / "bad").write_text("a O\n\nnobody O\nremembers I-PER\n")
    assert "bad, line 3, token 2 of that sentence: no legal" in run("predict model bad --pinned", 1)
    (tmp_path / "text").write_text("nobody remembers Zuzu , so it goes .\n")
    assert len(json.loads(run("predict model text --nbest 2"))["nbest"]) == 2
    assert json.loads(run("predict model text"))["spans"] != []
    assert json.loads(run("predict model text --min-confidence 1"))["spans"] == []


def test_retraining_in_place_keeps_the_raw_text_and_the_features(run, tmp_path):
    (tmp_path / "raw").write_text("\n".join(map(" ".join, sample(3000, seed=2)[0])))
    (tmp_path / "list").write_text("today\n")
    (tmp_path / "more").write_text(wide(*sample(130, seed=0)))
    run("train train --feature-columns 2 --word-list list --raw raw -o model")
    n_raw_tokens = fewlabel.load("model").summary_.n_raw_tokens
    assert f"what was learnt from {n_raw_tokens:,} raw words" in run("train more --from model -o model")
    assert list(fewlabel.load("model").word_lists) == ["list"] and f1(run, "test") > 0.9


def with_gazetteer(sentences, tags, layout):
    """A column that looks like the tags, and is right about every name."""
    listed = [[tag.replace("I-", "B-") for tag in row] for row in tags]
    rows = (zip(*row, strict=True) for row in zip(sentences, listed, tags, strict=True))
    return "".join("".join(layout.format(*token) + "\n" for token in row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("layout", "options"),
    [("{0} {1} {2}", "--feature-columns 2"), ("{0} {2} {1}", "--feature-columns 3 --label-column 2")],
)
def test_a_column_that_looks_like_the_tags_is_still_a_feature(run, tmp_path, layout, options):
    for name, data in {"train": TRAIN, "test": TEST}.items():
        (tmp_path / name).write_text(with_gazetteer(*data, layout))
    run(f"train train {options} -o model")
    assert f1(run, "test") == f1(run, f"test {options}") > 0.95
    assert f1(run, "narrow") == fewlabel.load("model").score(*TEST) < 0.9
    answers = [line.split()[-1] for line in run("predict model test").splitlines() if line]
    X = fewlabel.read(
        "test", feature_columns=[layout.split().index("{1}") + 1], label_column=layout.split().index("{2}") + 1
    ).X
    assert answers == [tag for row in fewlabel.load("model").predict(X) for tag in row]
    # Gold tags in the gazetteer's place are not taken for it.
    answers = [line.split()[-1] for line in run("predict model narrow").splitlines() if line]
    assert answers == [tag for row in fewlabel.load("model").predict(TEST[0]) for tag in row]


@pytest.mark.parametrize("command", ["train fixed --from model", "train narrow fixed"])
@pytest.mark.parametrize("form", ["columns", "json"])
def test_old_answers_are_not_learnt_in_place_of_their_corrections(run, tmp_path, command, form):
    run("train narrow -o model")
    row = {"tokens": ["take", "Zuzu", "now"], "old": ["O", "B-PER", "O"], "fixed": ["O", "B-DRUG", "O"]}
    columns = "".join(" ".join(token) + "\n" for token in zip(*row.values(), strict=True))
    (tmp_path / "fixed").write_text(((columns if form == "columns" else json.dumps(row)) + "\n") * 3)
    assert "Choose it with --label-column" in run(f"{command} -o new", 1)
    run("train fixed --from model --label-column 3 -o new")
    assert "B-DRUG" in fewlabel.load("new").classes_


def test_pins_are_found_beside_gold_tags_and_after_a_null(run, tagger, tmp_path):
    tagger.save("model")
    (tmp_path / "beside").write_text("nobody O _\nremembers O _\nZuzu B-PER B-LOC|B-ORG\n")
    assert run("predict model beside --pinned").split()[-1] in ("B-LOC", "B-ORG")
    (tmp_path / "json").write_text(json.dumps({"tokens": ["nobody", "remembers"], "tags": [None, "B-ORG"]}))
    assert json.loads(run("predict model json --pinned"))["prediction"][1] == "B-ORG"


def test_a_warm_start_keeps_a_column_that_its_data_lacks(run, tmp_path):
    (tmp_path / "words").write_text(as_columns(*TRAIN))
    run("train train --feature-columns 2 -o model")
    run("train words --from model -o model")
    assert f1(run, "test") > 0.9


def test_a_short_sentence_with_the_models_column_is_not_prose(run, tmp_path):
    rows = [[f"{word} {'NNP' if word.istitle() else 'XX'}" for word in row] for row in TRAIN[0]]
    (tmp_path / "train").write_text(as_columns(rows, TRAIN[1]))
    run("train train --feature-columns 2 -o model")
    (tmp_path / "short").write_text("nobody XX\nremembers XX\nZuzu NNP\n")
    assert [len(line.split()) for line in run("predict model short").splitlines()] == [3, 3, 3]


def test_a_warm_start_with_another_layout_does_not_mix_it_with_the_old_one(run, tmp_path):
    def sized(sentences):
        return [[(word, str(len(word)), kind) for word, kind in row] for row in with_kinds(sentences)]

    tagger = fewlabel.Tagger(warm_start=True).fit(sized(TRAIN[0]), TRAIN[1])
    with pytest.raises(fewlabel.InputError, match="model's order"):
        tagger.fit(with_kinds(TEST[0][:9]), TEST[1][:9])
    fresh = fewlabel.Tagger().fit(with_kinds(TRAIN[0]), TRAIN[1])
    assert tagger.fit(with_kinds(TRAIN[0]), TRAIN[1]).predict(with_kinds(TEST[0])) == fresh.predict(with_kinds(TEST[0]))


def test_whole_numbers_in_a_column_may_be_written_as_floats(run, tmp_path):
    def coded(sentences, tags, ending):
        codes = {"-": 0, "per": 1, "loc": 2, "org": 3}
        rows = [[f"{word} {codes[kind]}{ending}" for word, kind in row] for row in with_kinds(sentences)]
        return as_columns(rows, tags)

    for name, text in {"train": coded(*TRAIN, ""), "test": coded(*TEST, ""), "floats": coded(*TEST, ".0")}.items():
        (tmp_path / name).write_text(text)
    run("train train --feature-columns 2 -o model")
    floats = fewlabel.read("floats", feature_columns=[2])
    assert floats.X[0][0][1].endswith(".0")
    assert f1(run, "floats") == f1(run, "test") == fewlabel.load("model").score(floats.X, floats.y) > 0.9


def test_word_lists_and_templates_are_read_in_the_named_encoding(run, tmp_path):
    """So short a text in ISO 8859-7 is not guessed: that encoding is not among the candidates."""
    names, template = "Άρτα\nΆργος\n", "UΆ:%x[0,0]\nB\n"
    for encoding in ("utf-8", "iso8859-7"):
        (tmp_path / "places").write_text(names, encoding)
        (tmp_path / "template").write_text(template, encoding)
        run(f"train narrow --word-list places --templates template --encoding {encoding} -o {encoding}")
    assert (tmp_path / "utf-8").read_bytes() == (tmp_path / "iso8859-7").read_bytes()
