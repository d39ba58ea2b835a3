import pickle
import random

import pytest
from sklearn.base import clone

import fewlabel
from fewlabel import InputError, Tagger
from fewlabel.tagger.features.word_lists import WordList
from fewlabel.text.sentences import Sentences
from tests.language import NAMES, sample

KINDS = {name: kind.lower() for kind, names in NAMES.items() for name in names}
TRAIN, TEST = sample(60, seed=0), sample(200, seed=1)


def with_kinds(sentences):
    return [[(word, KINDS.get(word, "-")) for word in row] for row in sentences]


def echoes(n, seed, offset):
    """The tag says whether the word that far away is `yes`."""
    rng = random.Random(seed)
    X = [rng.choices(["yes", "no"], k=12) for _ in range(n)]
    return X, [["Y" if 0 <= t + offset < 12 and row[t + offset] == "yes" else "N" for t in range(12)] for row in X]


@pytest.mark.parametrize("method", ["auto", "crf"])
def test_a_column_is_read_and_stored(method, tmp_path):
    tagger = Tagger(method).fit(with_kinds(TRAIN[0]), TRAIN[1])
    assert tagger.score(with_kinds(TEST[0]), TEST[1]) > 0.9 > 0.8 > Tagger(method).fit(*TRAIN).score(*TEST)
    tagger.save(tmp_path / "model")
    for X in (with_kinds(TEST[0]), TEST[0]):
        assert fewlabel.load(tmp_path / "model").predict_marginals(X) == tagger.predict_marginals(X)


@pytest.mark.parametrize("column", [lambda word: "cap" if word.istitle() else "low", str.upper], ids=["few", "many"])
def test_a_missing_cell_is_filled_in(column):
    X, y = sample(400, seed=0)
    full = [[(word, column(word)) for word in row] for row in X]
    tagger = Tagger().fit(full, y)
    gaps = [[[word, None] if t % 2 else (word,) for t, word in enumerate(row)] for row in X]
    expected = tagger.predict_marginals(full)
    assert tagger.predict_marginals(X) == tagger.predict_marginals(gaps) == expected
    assert [len(spans) for spans in tagger.predict_spans([" ".join(X[0])])] == [sum(tag[0] == "B" for tag in y[0])]


@pytest.mark.parametrize("method", ["auto", "jess-cm"])
def test_raw_text_may_have_the_column_or_not(method):
    raw, X = sample(3000, seed=2)[0], [[(word, str(word.istitle())) for word in row] for row in TRAIN[0]]
    given = [[(word, str(word.istitle())) for word in row] for row in raw]
    plain, with_column = (Tagger(method).fit(X, TRAIN[1], raw=text) for text in (raw, given))
    assert min(plain.score(*TEST), with_column.score(*TEST)) > Tagger(method).fit(X, TRAIN[1]).score(*TEST) + 0.03


@pytest.mark.parametrize("offset", [-8, 5])
def test_templates_reach_past_the_window_but_not_past_the_sentence(offset, tmp_path):
    (tmp_path / "template").write_text(f"# far\r\n\r\nU00:%x[{offset},0]\r\nB\r\n", encoding="utf-8-sig")
    train, test = echoes(100, 0, offset), echoes(50, 1, offset)
    tagger = Tagger(templates=tmp_path / "template").fit(*train)
    tagger.save(tmp_path / "model")
    loaded = fewlabel.load(tmp_path / "model")
    assert tagger.score(*test) == loaded.score(*test) == clone(loaded).fit(*train).score(*test) == 1
    assert Tagger().fit(*train).score(*test) < 0.9


def test_only_templates_is_the_model_of_crfsuite_on_the_expanded_lines():
    sklearn_crfsuite = pytest.importorskip("sklearn_crfsuite")
    X, y = with_kinds(TRAIN[0]), [[tag[2:] or "NONE" for tag in row] for row in TRAIN[1]]

    def cell(row, t, column):
        return f"_B{t}" if t < 0 else f"_B+{t - len(row) + 1}" if t >= len(row) else row[t][column]

    def expanded(row):
        # The first two lines share a prefix. The last two stand for the moves that open and close a sentence.
        return [
            [f"U0:{cell(row, t - 1, 0)}", f"U0:{cell(row, t + 3, 0)}", f"U1:{cell(row, t, 1)}/{cell(row, t - 2, 0)}"]
            + ["first"] * (t == 0)
            + ["last"] * (t == len(row) - 1)
            for t in range(len(row))
        ]

    ours = Tagger("crf", templates="U0:%x[-1,0]\nU0:%x[3,0]\nU1:%x[0,1]/%x[-2,0]\nB", only_templates=True).fit(X, y)
    theirs = sklearn_crfsuite.CRF(c2=0.5, all_possible_transitions=True).fit(map(expanded, X), y)
    for row in with_kinds(TEST[0][:20]):
        for a, b in zip(ours.predict_marginals([row])[0], theirs.predict_marginals_single(expanded(row)), strict=True):
            assert a == pytest.approx(b, abs=0.06)


@pytest.mark.parametrize("method", ["auto", "crf"])
def test_without_a_b_line_tags_are_independent(method):
    X, y = [["a"] * 6] * 20, [["P", "Q"] * 3] * 20
    with_b, without = (Tagger(method, templates=t, only_templates=True).fit(X, y) for t in (["U", "B"], ["U"]))
    assert with_b.predict(X[:1]) == y[:1] and len(set(without.predict(X[:1])[0])) == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("B01:%x[0,0]", "line 2: .* pairs of tags"),
        ('U01:%t[0,0,"^a"]', "line 2: .* other than %x"),
        ("U01:%x[0,0", "line 2: .* other than %x"),
        ("U01:%x[9,0]", "line 2: .* reads too far"),
        ("word", "line 2: .* is no template"),
        ("U01:%x[0,1]", "reads column 1, but the tokens have columns 0 to 0"),
    ],
)
def test_other_template_lines_are_refused(line, message):
    with pytest.raises(InputError, match=message):
        Tagger(templates=["U00:%x[0,0]", line]).fit(*TRAIN)


def test_an_entry_matches_whole_tokens_leftmost_and_longest():
    word_list = WordList.of("x", ["new york", "New York City ", "", "york", "U.S.", "10115", "東京都"])
    rows = ["in NEW York city York new", "york U . S . us Yorkshire", "10115 10116 東京 都"]
    roles = word_list.roles(Sentences.of_lists([row.split() for row in rows]))
    assert "".join("OBIES"[role] for role in roles) == "OBIESO" + "SBIIEOO" + "SOBE"


def test_a_word_list_is_read_as_people_save_it(caplog):
    composed, decomposed = "Z\u00fcrich", "Zu\u0308rich"
    for entry in (composed, decomposed):
        assert WordList.of("x", [entry]).roles(Sentences.of_lists([[composed, decomposed]])).all()
    for line in ("Paris\tLOC", "Paris,LOC", "Paris;LOC"):
        with pytest.raises(InputError, match="more than one column"):
            WordList.of("x", [line, ""])
    Tagger(word_lists={"x": ["Paris, Texas", "1,000"]}).fit(*TRAIN)
    assert "No entry of the word list 'x'" in caplog.text


def test_word_lists_tell_unseen_names_apart(tmp_path):
    (tmp_path / "places.txt").write_text("\r\n".join(NAMES["LOC"]), encoding="utf-16")
    tagger = Tagger(word_lists={"people": NAMES["PER"], "places": tmp_path / "places.txt"}).fit(*TRAIN)
    assert tagger.score(*TEST) > Tagger().fit(*TRAIN).score(*TEST) + 0.15
    tagger.save(tmp_path / "model")
    (tmp_path / "places.txt").unlink()
    for other in (fewlabel.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger))):
        assert other.predict_marginals(TEST[0]) == tagger.predict_marginals(TEST[0])
    with_raw = clone(fewlabel.load(tmp_path / "model")).fit(*TRAIN, raw=sample(2000, seed=2)[0])
    assert with_raw.score(*TEST) > tagger.score(*TEST) - 0.03


def test_slips_with_columns_are_caught(tagger):
    with pytest.raises(InputError, match="holds the tags themselves"):
        Tagger().fit([list(zip(*pair, strict=True)) for pair in zip(*TRAIN, strict=True)], TRAIN[1])
    with pytest.raises(InputError, match="words alone"):
        tagger.predict([[("a", "b")]])
    with pytest.raises(InputError, match=r"X\[0\]\[1\] is \('b', 3\)"):
        Tagger().fit([[("a", "x"), ("b", 3)]], [["P", "Q"]])
    with pytest.raises(InputError, match="No word list is at 'Oslo'"):
        Tagger(word_lists=["Oslo", "Rome"]).fit(*TRAIN)


def test_a_blank_is_a_value_if_training_had_it_and_else_a_gap(tmp_path):
    rng = random.Random(0)
    X = [[("word", rng.choice(["", "listed"])) for _ in range(5)] for _ in range(60)]
    y = [["yes" if cell else "no" for _, cell in row] for row in X]
    Tagger().fit(X, y).save(tmp_path / "model")
    assert fewlabel.load(tmp_path / "model").predict(X) == y
    assert len(fewlabel.load(tmp_path / "model").predict([["word"]])[0]) == 1
    dense, blank = Tagger().fit(with_kinds(TRAIN[0]), TRAIN[1]), [[(word, "") for word in row] for row in TEST[0]]
    assert dense.predict_marginals(blank) == dense.predict_marginals(TEST[0])


def test_a_warm_start_keeps_the_first_column_when_only_the_second_comes():
    X = [[(word, kind, str(len(word))) for word, kind in row] for row in with_kinds(TRAIN[0])]
    tagger = Tagger(warm_start=True).fit(X, TRAIN[1])
    tagger.fit([[(word, None, size) for word, _, size in row] for row in X], TRAIN[1])
    assert tagger.score(with_kinds(TEST[0]), TEST[1]) > 0.9
