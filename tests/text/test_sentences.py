import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fewlabel.kernels.words import GAP
from fewlabel.numerics.ragged import cut_evenly, starts_of
from fewlabel.text.keys import KeyTable, Tally
from fewlabel.text.sentences import Sentences, tokens_of_lines

ROWS = st.lists(st.lists(st.text(max_size=4) | st.sampled_from(["a", "\0", " ", "\ud800"]), max_size=5), max_size=6)


def as_lists(sentences):
    spellings = sentences.spellings()
    tokens = [spellings[word] for word in sentences.words[sentences.positions()]]
    assert len(sentences.words) == len(tokens) + GAP * (len(sentences) + 1)
    return [tokens[begin:end] for begin, end in zip(sentences.starts, sentences.starts[1:], strict=False)]


@given(ROWS)
def test_any_tokens_survive_interning(rows):
    sentences = Sentences.of_lists(rows)
    expected = [[token.replace("\0", "\ufffd") for token in row] for row in rows]
    assert as_lists(sentences) == as_lists(sentences.compact()) == expected
    assert len(set(sentences.spellings())) == sentences.n_words
    assert as_lists(sentences.select(np.arange(len(rows))[::-2])) == expected[::-2]
    runs = cut_evenly(starts_of(rows), 3)
    assert [row for run in runs for row in as_lists(sentences.run(*run))] == expected


@given(st.text("ab \t\n\xa0\u3000é"))
def test_lines_split_at_spaces_and_tabs_only(text):
    expected = [[token for token in line.replace("\t", " ").split(" ") if token] for line in text.split("\n")]
    assert as_lists(Sentences.of(tokens_of_lines(text))) == expected


@given(st.lists(st.integers(1, 40).map(lambda n: n << 20)), st.lists(st.integers(1, 40).map(lambda n: n << 20)))
def test_tallies_and_tables_hold_when_keys_crowd_one_slot(first, second):
    tally = Tally.total([Tally.of(np.array(keys, np.uint64)) for keys in (first, second)])
    both = first + second
    assert dict(zip(tally.keys.tolist(), tally.counts.tolist(), strict=True)) == {key: both.count(key) for key in both}
    asked = np.arange(1, 42, dtype=np.uint64) << np.uint64(20)
    assert KeyTable(tally.keys, tally.counts).find(asked).tolist() == [both.count(key) for key in asked.tolist()]
