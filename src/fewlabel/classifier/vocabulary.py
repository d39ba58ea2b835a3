"""Feature selection: which terms a model keeps, and their inverse document frequencies."""

from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from fewlabel.classifier.problem import TermBlocks
from fewlabel.classifier.weighting import are_long, document_frequencies, idf
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.text.keys import KeyTable, Tally
from fewlabel.text.term_counts import UNKNOWN, Vocabulary, ones_at
from fewlabel.text.terms import PAIR, SYMBOL, WORD, keys_of, kinds_of, ngrams_of


class Features(NamedTuple):
    """The default's terms: words, symbols, UNKNOWN, pairs and character n-grams, in that order."""

    keys: np.ndarray
    idf: np.ndarray
    blocks: TermBlocks


def usefulness(in_labelled: np.ndarray, in_raw: np.ndarray, terms: np.ndarray, published: bool) -> np.ndarray:
    """From each term's document frequencies: how common it is, or 0 if it is of no use.

    A term must be in a labelled document or in two raw ones. The `published` systems use only words, and no English
    stop words.
    """
    frequencies, kinds = 2 * in_labelled + in_raw, kinds_of(terms)
    if published:
        frequencies[(kinds != WORD) | (KeyTable(keys_of(list(ENGLISH_STOP_WORDS))[0]).find(terms) > 0)] = 0
    frequencies[(kinds == PAIR) & (in_labelled == 0)] = 0
    return frequencies * (frequencies >= 2)


def published_columns(labelled: CSRMatrix, raw: CSRMatrix, terms: np.ndarray, limit: int) -> np.ndarray:
    """The useful words. Past the `limit` commonest, only the labelled documents' words are kept."""
    in_labelled = document_frequencies(labelled)
    frequencies = usefulness(in_labelled, document_frequencies(raw), terms, published=True)
    return _commonest(frequencies, terms, limit, in_labelled > 0)


def default_features(
    labelled: CSRMatrix, raw: CSRMatrix, terms: np.ndarray, spellings: np.ndarray, limit: int
) -> Features:
    """Up to `limit` terms of each kind, and every token of a labelled document."""
    in_labelled, in_raw, kinds = document_frequencies(labelled), document_frequencies(raw), kinds_of(terms)
    frequencies, n_documents = usefulness(in_labelled, in_raw, terms, published=False), len(labelled) + len(raw)
    if are_long(labelled, kinds != PAIR):  # most of their pairs will never be seen again
        frequencies[(kinds == PAIR) & (in_labelled + in_raw < 2)] = 0
    words, symbols, pairs = (
        _commonest(frequencies * (kinds == kind), terms, limit, (in_labelled > 0) & (kinds != PAIR))
        for kind in (WORD, SYMBOL, PAIR)
    )
    tokens, seen = np.append(words, symbols), in_labelled + in_raw

    # Only the n-grams of labelled tokens are kept. Each is taken to be in as many documents as its tokens together.
    in_labels = tokens[in_labelled[tokens] > 0]
    keys, ends = ngrams_of(spellings[in_labels])
    tally = Tally.of(keys, np.repeat(in_labelled[in_labels], np.diff(ends, prepend=0)))
    ngrams = tally.keys[_commonest(tally.counts, tally.keys, limit)]
    columns, owners = Vocabulary(ngrams).ngrams(spellings[tokens])
    spelling = ones_at(owners, columns, (len(tokens), len(ngrams)))
    ngram_idf = idf(np.minimum(spelling.to_scipy().T @ seen[tokens], n_documents), n_documents)

    # A token's value in a row holds its own idf, which the spelling replaces with its n-grams'.
    term_idf = idf(np.concatenate([seen[tokens], [1], seen[pairs]]), n_documents)
    spelling.values[:] *= ngram_idf[spelling.columns] / np.repeat(term_idf[: len(tokens)], np.diff(spelling.starts))
    all_keys = np.concatenate([terms[tokens], [UNKNOWN], terms[pairs], ngrams])
    return Features(all_keys, np.append(term_idf, ngram_idf), TermBlocks(len(words), spelling))


def _commonest(frequencies: np.ndarray, keys: np.ndarray, limit: int, needed: np.ndarray | None = None) -> np.ndarray:
    """The `limit` commonest and the `needed` ones, commonest first so that the weights read most share the cache."""
    kept = np.flatnonzero(frequencies)
    kept = kept[np.lexsort((keys[kept], -frequencies[kept]))]
    return kept[:limit] if needed is None else kept[(np.arange(len(kept)) < limit) | needed[kept]]
