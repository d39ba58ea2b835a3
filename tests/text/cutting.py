"""Showing how a tokenizer cuts a text."""

import itertools
import re
from dataclasses import replace

from fewlabel.text.adaptation import adapt_tokenizer
from fewlabel.text.characters import string_of
from fewlabel.text.conventions import GENERAL


def cut(text, tokenizer=GENERAL):
    """The clean tokens, with a bar between sentences. A line end that is a token is shown as ¶."""
    points, begins, ends, starts = replace(tokenizer, unseen="").segment([text]).tokens
    tokens = [string_of(points[begin:end]).replace("\v", "¶") for begin, end in zip(begins, ends, strict=True)]
    return "|".join(" ".join(tokens[begin:end]) for begin, end in itertools.pairwise(starts))


def as_written(text, tokenizer=GENERAL):
    segmentation = tokenizer.segment([text])
    return [text[begin:end] for begin, end in zip(segmentation.begins, segmentation.ends, strict=True)]


def adapted(*marked):
    """A tokenizer learnt from texts whose spans stand in braces."""
    spans = [
        [(m.start() - 2 * n, m.end() - 2 * n - 2) for n, m in enumerate(re.finditer("{[^}]*}", t))] for t in marked
    ]
    return adapt_tokenizer([re.sub("[{}]", "", text) for text in marked], spans, "none")
