"""Tokenising labelled texts so that the tokens' edges agree with the spans' edges."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from fewlabel.text import conventions
from fewlabel.text.characters import PLAIN_QUOTES
from fewlabel.text.sentences import Sentences, Tokens, tokens_of_lines
from fewlabel.text.tokenizer import Tokenizer

_ATTACHED = re.compile(r"\w[,.!?;:](?!\S)|\w[、。，]|^(?=[^ \n]*+$).*?[\u3040-\u30ff\u3400-\u9fff]{2}", re.MULTILINE)
_DETACHED = re.compile(r" [,.!?;:、。，](?!\S)")
_SAMPLE_CHARACTERS = 1_000_000
_MAX_ROUNDS = 3
_MIN_SHARE_OF_EDGES = 0.005  # a punctuation mark at this share of the spans' edges is split off everywhere
_MAX_MISSED_BY_WORDS = 0.01


def _missed(tokens: Tokens, edges: np.ndarray) -> np.ndarray:
    """The span edges that lie inside a token."""
    if not len(tokens.begins):
        return edges[:0]
    before = np.searchsorted(tokens.begins, edges) - 1
    return edges[(before >= 0) & (edges < tokens.ends[before])]


def cut_to_fit(text: str, edges: np.ndarray, splitter: str, tokenizer: Tokenizer | None) -> Tokens:
    """Tokenise a text. One that is tokenised already is split at spaces, so it trains as its column file would.

    Prose is cut by `tokenizer`, or else by rules that are found here. A tagger learns its rules from the tokens, so the
    rules are learnt and applied until the tokens stop changing. New text is then cut as this text was.
    """
    if _is_tokenised(text, tokens := tokens_of_lines(text), edges):
        return tokens
    if tokenizer:
        return tokenizer.cut(text)
    tokens = _first_rules(text, edges, splitter).cut(text)
    for _ in range(_MAX_ROUNDS if len(tokens.begins) else 0):
        before, tokens = tokens, conventions.learn_tokenizer(Sentences.of(tokens), splitter).cut(text)
        if np.array_equal(tokens.begins, before.begins):
            break
    return tokens


def _is_tokenised(text: str, at_spaces: Tokens, edges: np.ndarray) -> bool:
    n_attached, n_detached = (len(pattern.findall(text, 0, _SAMPLE_CHARACTERS)) for pattern in (_ATTACHED, _DETACHED))
    n_missed = len(_missed(at_spaces, edges))
    if n_detached > n_attached:
        return n_missed <= 0.2 * len(edges)
    # Spans that keep their commas, as the fields of an address do, were also labelled on text split at spaces.
    return not n_missed and (not n_attached or any(text[edge - 1 : edge + 1] == ", " for edge in edges.tolist()))


def _first_rules(text: str, edges: np.ndarray, splitter: str) -> Tokenizer:
    """The default rules, without those that would join words across a span's edge, as in `[London]-based`."""
    rules = conventions.USUAL
    if dictionary := conventions.dictionary_for(conventions.is_japanese(text), splitter):
        by_words = replace(rules, dictionary=dictionary)
        if splitter != "auto" or len(_missed(by_words.cut(text), edges)) <= _MAX_MISSED_BY_WORDS * len(edges):
            rules = by_words
    missed = _missed(rules.cut(text), edges).tolist()
    marks = Counter(mark for edge in missed for mark in text[edge - 1 : edge + 1].translate(PLAIN_QUOTES))
    apart = dict.fromkeys(ord(mark) for mark, n in marks.items() if n >= _MIN_SHARE_OF_EDGES * len(edges))
    return replace(
        rules,
        leading=rules.leading.translate(apart),
        in_words=rules.in_words.translate(apart),
        in_numbers=rules.in_numbers.translate(apart),
    )
