"""Invented documents whose classes, class mix and domain are known."""

import dataclasses
import functools
import string
from random import Random

import numpy as np
from scipy.sparse import csr_array

from fewlabel.classifier.problem import LabelledRows, Problem
from fewlabel.numerics.csr import CSRMatrix

TOPIC_WORDS, COMMON_WORDS = 150, 300


@functools.cache
def spelt(word):
    """Random letters, so that a word's spelling does not give its topic away."""
    return "".join(Random(word).choices(string.ascii_lowercase, k=7))


def topic_words(topic):
    return {spelt(f"t{topic}w{i}") for i in range(TOPIC_WORDS)}


def documents(sizes, seed, first_topic=0, style=None, on_topic=0.2, length=30):
    """`sizes[k]` texts of class k: common words, some of the class's own, and some of a `style`'s."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))

    def text(label):
        n_own = random.binomial(length, on_topic)
        words = [f"t{first_topic + label}w{i}" for i in random.integers(TOPIC_WORDS, size=n_own)]
        words += [f"c{i}" for i in random.integers(COMMON_WORDS, size=length - n_own)]
        if style is not None:
            name = random.choice(list(style))
            words += [f"{name}{i}" for i in random.integers(40, size=length // 2)]
        return " ".join(map(spelt, words))

    return [text(label) for label in labels], labels


def rows(dense):
    return CSRMatrix.of(csr_array(dense))


def random_problem(seed, n_classes=3, n_labelled=12, n_raw=40, n_features=15):
    """L1-normalised counts from a mixture of multinomials, and the same rows as one float64 array."""
    random = np.random.default_rng(seed)
    y = np.arange(n_labelled + n_raw) % n_classes
    dense = random.multinomial(20, random.dirichlet(np.ones(n_features), n_classes)[y]) / 20
    labelled = LabelledRows(rows(dense[:n_labelled]), y[:n_labelled], np.ones(n_labelled, np.float32))
    return Problem(labelled, rows(dense[n_labelled:]), labelled.select(slice(0)), n_classes), dense


def without_raw(problem):
    return dataclasses.replace(problem, raw=problem.raw[:0])
