from fewlabel import Corpus, Tagger
from tests.language import sample

POOL, TAGS = sample(1500, seed=5)


def test_token_lists_and_texts_come_back_as_given(tagger, tmp_path):
    chosen = tagger.suggest(iter(POOL), 20)
    assert len(set(map(id, chosen)) & set(map(id, POOL))) == 20
    texts = [" ".join(tokens) for tokens in POOL]
    assert tagger.suggest(texts, 20) == [" ".join(tokens) for tokens in chosen]
    mixed = tagger.suggest(texts[:700] + POOL[700:], 20)
    assert [item.split() if isinstance(item, str) else item for item in mixed] == chosen
    (tmp_path / "raw.txt").write_text("\n".join(texts))
    assert tagger.suggest(Corpus(tmp_path / "raw.txt", tokenized=True), 20) == chosen
    more = tagger.suggest(POOL, 20, exclude=chosen)
    assert len(more) == 20 and not any(tokens in chosen for tokens in more)


def test_the_chosen_sentences_hold_more_mistakes_than_random_ones():
    tagger = Tagger().fit(*sample(30, seed=1))
    chosen = tagger.suggest(POOL, 50)
    assert tagger.score(chosen, [TAGS[POOL.index(tokens)] for tokens in chosen]) < tagger.score(POOL, TAGS) - 0.15


def test_a_common_doubtful_word_comes_first_and_only_once(tagger):
    pool = [f"{aside} nobody remembers Zuzuzu ." for aside in ("so", "now", "yet", "also", "again")]
    pool += [f"so nobody remembers {name} ." for name in ("Xaxaxa", "Wywywy")]
    assert ["Zuzuzu" in text for text in tagger.suggest(pool, 3)] == [True, False, False]


def test_a_tagger_with_no_doubt_still_gives_what_there_is():
    tagger = Tagger().fit([["a", "b"]] * 3, [["X", "X"]] * 3)
    assert sorted(tagger.suggest(["a b", "c d e", ""])) == ["a b", "c d e"]
