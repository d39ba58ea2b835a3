"""Error-driven learning of a tokenizer from texts with spans.

The general rules cut the texts, and a rule is changed only where the labelled spans show that it is wrong for them.
The result cuts any text without seeing its spans.
"""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import regex

from fewlabel.kernels.lines import BREAK, FIRST, LAST, VERDICT
from fewlabel.kernels.subwords import MAX_AFFIX, MIN_STEM
from fewlabel.text import conventions, markup
from fewlabel.text.characters import PLAIN_QUOTES
from fewlabel.text.lines import judged_lines, unify_line_ends
from fewlabel.text.normalisation import normalise
from fewlabel.text.sentences import Sentences, Tokens, tokens_of_lines
from fewlabel.text.tokenizer import Tokenizer, joined, joined_starts, keys_of

_MAX_EVIDENCE = 3_000_000  # characters; further texts would not change the rules
_MAX_RARE_AFFIXES = 30  # that are looked into where few spans end inside words
_MAX_SEARCHED = 200_000  # characters that tell whether text is tokenised
_SHORT = 500  # characters of a text that may be a record
_MAX_MISSED_BY_WORDS = 0.01  # the share of span edges that may lie inside the words of a dictionary
_ATTACHED = re.compile(r"\w[,.!?;:](?!\S)|\w[、。，]|^(?=[^ \n]*+$).*?[\u3040-\u30ff\u3400-\u9fff]{2}", re.MULTILINE)
_DETACHED = re.compile(r" [,.!?;:、。，](?!\S)")
# The split that cuts between two such characters.
_SPLITS = {
    "after digits": regex.compile(r"\d\p{L}"),
    "before digits": regex.compile(r"\p{L}\d"),
    "before capitals": regex.compile(r"\p{Ll}\p{Lu}"),
    "between scripts": regex.compile(r"[\p{Ll}\p{Lu}]\p{Lo}|\p{Lo}[\p{Ll}\p{Lu}]"),
}
_ABBREVIATION = regex.compile(r"(\p{Lu}\p{L}{0,5}|\p{L}{1,3})[.!]")
_MARK, _HANGUL = regex.compile(r"[\p{P}\p{S}]"), regex.compile(r"\p{Hangul}")


class _Cut(NamedTuple):
    """The cleaned text, its tokens, and where the spans lie in it."""

    text: str
    tokens: Tokens
    begins: np.ndarray
    ends: np.ndarray

    def inside_tokens(self, edges: np.ndarray) -> list[tuple[str, str]]:
        """For each of the edges that lies inside a token, the token's two parts."""
        _, begins, ends, _ = self.tokens
        tokens = begins.searchsorted(edges) - 1
        inside = edges < np.r_[ends, 0][tokens]
        places = zip(
            begins[tokens[inside]].tolist(), edges[inside].tolist(), ends[tokens[inside]].tolist(), strict=True
        )
        return [(self.text[max(a, edge - 50) : edge], self.text[edge : min(b, edge + 50)]) for a, edge, b in places]

    def missed(self) -> list[tuple[str, str]]:
        return self.inside_tokens(np.r_[self.begins, self.ends])

    def in_spans(self, places: np.ndarray) -> np.ndarray:
        """Whether each place has characters of one span on both sides."""
        return np.sort(self.begins).searchsorted(places) > np.sort(self.ends).searchsorted(places, "right")

    def words(self, chosen: np.ndarray | slice = slice(None)) -> list[str]:
        places = zip(self.tokens.begins[chosen].tolist(), self.tokens.ends[chosen].tolist(), strict=True)
        return [self.text[begin:end] for begin, end in places]


class _Examples(NamedTuple):
    """Texts, and where their spans lie in `joined(texts)`, without outer spaces."""

    texts: Sequence[str]
    begins: np.ndarray
    ends: np.ndarray
    cuts: dict[Tokenizer, _Cut]  # so far, since most steps leave the rules as they were

    @classmethod
    def of(cls, texts: Sequence[str], spans: Sequence[Sequence[Any]]) -> "_Examples":
        step = 1 + sum(map(len, texts)) // _MAX_EVIDENCE
        texts, edges = texts[::step], []
        for text, offset, row in zip(texts, joined_starts(texts).tolist(), spans[::step], strict=False):
            for start, end in sorted({(span[0], span[1]) for span in row}):
                if stripped := text[start:end].lstrip():
                    begin = offset + end - len(stripped)
                    edges.append((begin, begin + len(stripped.rstrip())))
        begins, ends = np.array(edges, np.int64).reshape(-1, 2).T
        return cls(texts, begins, ends, {})

    def cut(self, rules: Tokenizer) -> _Cut:
        if rules not in self.cuts:
            rewrite = rules.cleaned(self.texts)
            begins, ends = rewrite.rewritten(self.begins, self.ends)
            self.cuts[rules] = _Cut(rewrite.text, rules.cut(rewrite.text), begins[begins < ends], ends[begins < ends])
        return self.cuts[rules]

    def are_short(self) -> bool:
        return 10 * sum(len(text) > _SHORT for text in self.texts) <= len(self.texts)

    def is_common(self, n_spans: float, share: float) -> bool:
        """Whether so many spans are more than an annotator's slips."""
        return n_spans >= max(share * len(self.begins), min(2, len(self.begins)), 1)


def adapt_tokenizer(texts: Sequence[str], spans: Sequence[Sequence[Any]], splitter: str = "auto") -> Tokenizer:
    """`spans` has a list for each text. The first two items of a span are its start and end."""
    examples = _Examples.of(texts, spans)
    rules = _first_rules(examples, splitter)
    rules = replace(rules, markup=tuple(kind for kind in markup.KINDS if not _markup_matters(examples, kind)))
    rules = _with_line_ends(examples, rules)
    rules = _with_sentence_ends(examples, rules)
    rules = _with_units(examples, rules)
    rules = _with_affixes(examples, _with_cuts_at_edges(examples, rules))
    rules = conventions.with_stand_in(rules, rules.cleaned(examples.texts).text)
    return Tokenizer.from_dict(rules.as_dict())  # which turns spellings into keys


def _first_rules(examples: _Examples, splitter: str) -> Tokenizer:
    """The general rules; or for text that is tokenised already, those that its column file would give."""
    text = joined(examples.texts).text
    at_spaces = _Cut(text, tokens_of_lines(text), examples.begins, examples.ends)
    n_attached, n_detached = (len(pattern.findall(text, 0, _MAX_SEARCHED)) for pattern in (_ATTACHED, _DETACHED))
    if n_detached > n_attached and len(at_spaces.missed()) <= 0.4 * len(examples.begins):
        tokens = tokens_of_lines(normalise(text))
        return conventions.learn_tokenizer(Sentences.of(tokens._replace(starts=np.unique(tokens.starts))), splitter)
    rules = conventions.GENERAL
    if dictionary := conventions.dictionary_for(conventions.is_japanese(text), splitter):
        by_words = replace(rules, dictionary=dictionary)
        n_allowed = _MAX_MISSED_BY_WORDS * 2 * len(examples.begins)
        if splitter != "auto" or len(examples.cut(by_words).missed()) <= n_allowed:
            return by_words
    return rules


def _markup_matters(examples: _Examples, kind: str) -> bool:
    """Whether spans start or end in such markup, or it is what tells them from the same words elsewhere."""
    rewrite = joined(examples.texts)
    original = rewrite.text
    markup.strip_markup(rewrite, [kind])
    if rewrite.text == original:
        return False
    tokens = conventions.GENERAL.cut(rewrite.text)
    begins, ends = rewrite.original(tokens.begins, tokens.ends)
    firsts, lasts = ends.searchsorted(examples.begins, "right"), begins.searchsorted(examples.ends) - 1
    begins, ends = np.r_[begins, len(original)], np.r_[ends, 0]
    is_lost = (begins[firsts] > examples.begins) | (ends[lasts] < examples.ends)
    if examples.is_common(is_lost.sum(), 0.03):
        return True
    # If most spans come right after markup, count how often their first words stand unmarked and unlabelled.
    gaps = zip(np.roll(ends, 1).tolist(), begins.tolist(), strict=True)
    is_marked = np.array([bool(original[a:b].strip("\0 \t\r\n")) for a, b in gaps])
    if 2 * is_marked[firsts].sum() < len(firsts):
        return False
    cut = _Cut(rewrite.text, tokens, *rewrite.rewritten(examples.begins, examples.ends))
    labelled = set(cut.words(firsts[~is_lost]))
    is_bare = ~is_marked[:-1] & ~cut.in_spans(tokens.begins + 0.5)
    return examples.is_common(sum(word in labelled for word in cut.words(is_bare)), 0.5)


def _with_line_ends(examples: _Examples, rules: Tokenizer) -> Tokenizer:
    """Line ends become tokens if spans run over them, or if short texts mostly have a span's edge there."""
    rewrite = replace(rules, line_ends="end").cleaned(examples.texts)
    unify_line_ends(rewrite)
    lines = judged_lines(rewrite)
    cut = _Cut(rewrite.text, tokens_of_lines(""), *rewrite.rewritten(examples.begins, examples.ends))
    inner = np.flatnonzero(lines[:, VERDICT] >= BREAK)
    crossed, is_break = cut.in_spans(lines[inner, LAST]), lines[inner, VERDICT] == BREAK
    touched = crossed | np.isin(lines[inner, LAST], cut.ends) | np.isin(lines[inner + 1, FIRST], cut.begins)
    is_signal = examples.are_short() and 2 * touched.sum() > len(inner) >= 0.25 * len(examples.texts)
    # In wrapped text some of the line ends in spans are misjudged wraps, but far more are wraps.
    n_lost = (crossed & is_break).sum()
    loses_spans = examples.is_common(n_lost, 0.02) and 3 * n_lost > crossed.sum()
    return replace(rules, line_ends="tokens") if is_signal or loses_spans else rules


def _with_sentence_ends(examples: _Examples, rules: Tokenizer) -> Tokenizer:
    """Text is not cut at stops if it is records, or if spans run over them. Abbreviations are learnt otherwise."""
    cut = examples.cut(rules)
    _, begins, ends, starts = cut.tokens
    firsts = np.array([t for t in starts[1:-1].tolist() if "\n" not in cut.text[ends[t - 1] : begins[t]]], np.int64)
    last_words = [cut.text[begins[max(t - 2, 0)] : ends[t - 1]] for t in firsts.tolist()]
    seen, inside = Counter(last_words), Counter(itertools.compress(last_words, cut.in_spans(begins[firsts])))
    abbreviations = [word for word, n in inside.items() if 2 * n >= seen[word] and _ABBREVIATION.fullmatch(word)]
    is_dense, n_texts = (cut.ends - cut.begins).sum() > 0.4 * len(cut.text), len(examples.texts)
    are_often_cut = len(firsts) >= (0.05 if is_dense else 0.5) * n_texts or inside.total() > 0.05 * n_texts
    n_lost = inside.total() - sum(inside[word] for word in abbreviations)
    if (examples.are_short() and are_often_cut) or examples.is_common(n_lost, 0.05):
        return replace(rules, stopping="")
    return replace(rules, whole=keys_of([*rules.whole, *abbreviations]))


def _with_units(examples: _Examples, rules: Tokenizer) -> Tokenizer:
    """Numbers keep their letters if cutting them only breaks up spans, as in `[14th Street]`."""
    uncut = replace(rules, splits=tuple(name for name in rules.splits if name != "units"))
    with_cuts, without = examples.cut(rules), examples.cut(uncut)
    n_inside = with_cuts.in_spans(np.setdiff1d(with_cuts.tokens.begins, without.tokens.begins)).sum()
    is_needed = len(without.missed()) > len(with_cuts.missed())
    return uncut if examples.is_common(n_inside, 0.005) and not is_needed else rules


def _with_cuts_at_edges(examples: _Examples, rules: Tokenizer) -> Tokenizer:
    """Cut between the kinds of character that spans end between, as in `[London]-based` or `EUR[40]`."""
    causes: Counter[str] = Counter()
    for left, right in examples.cut(rules).missed():
        pair = (left[-1] + right[0]).translate(PLAIN_QUOTES)
        causes.update(name for name, pattern in _SPLITS.items() if pattern.match(pair))
        causes.update(["final stops"] if right == "." else set(_MARK.findall(pair)))
    common = {cause for cause, n in causes.items() if n >= min(0.01 * len(examples.begins), 10)}
    if not rules.stopping and common:  # the fields of records end at any mark, as in 51:197 or Vol.3
        common |= {"final stops", *rules.leading, *rules.in_words, *rules.in_numbers}
    apart = dict.fromkeys(ord(cause) for cause in common if len(cause) == 1)
    marks: dict[str, Any] = {name: getattr(rules, name).translate(apart) for name in conventions.ATTACHED}
    return replace(rules, **marks, splits=tuple(sorted({*rules.splits, *(name for name in common if len(name) > 1)})))


def _with_affixes(examples: _Examples, rules: Tokenizer) -> Tokenizer:
    """Learn the parts of words that lie outside spans, such as particles, case endings and prefixed prepositions."""
    cut = examples.cut(rules)
    heads, tails = cut.inside_tokens(cut.begins), cut.inside_tokens(cut.ends)
    # Where many spans end inside words the language attaches its particles, and one example of each is enough.
    attaches = examples.is_common(len(heads) + len(tails), 0.05)
    # The share of affixes that were seen once tells how many new ones will come (Good-Turing). Where that is high,
    # Korean is better cut into syllables, which nearly are its morphemes.
    counts = Counter([head for head, _ in heads] + [tail for _, tail in tails])
    n_rare = sum(n == 1 and bool(_HANGUL.match(affix)) for affix, n in counts.items())
    if n_rare >= max(0.03 * len(cut.begins), 10):
        return replace(rules, splits=("characters", "spaces"))
    places = list(zip(cut.begins.tolist(), cut.ends.tolist(), strict=True))

    def affixes(parts: list[tuple[str, str]], is_within: Callable[[str, int, int], bool]) -> set[str]:
        """Unless the language attaches, an affix must recur, and must not mostly be part of the spans."""
        counts = Counter(affix for affix, stem in parts if len(affix) <= MAX_AFFIX and len(stem) >= MIN_STEM)
        if attaches:
            return set(counts)
        recurring = [(affix, n) for affix, n in counts.most_common(_MAX_RARE_AFFIXES) if n > 1]
        return {affix for affix, n in recurring if 5 * n > sum(is_within(affix, *place) for place in places)}

    prefixes = affixes(heads, cut.text.startswith)
    suffixes = affixes([(tail, stem) for stem, tail in tails], cut.text.endswith)
    if not prefixes and not suffixes:
        return rules
    words = [left for left, right in heads if left in prefixes] + [left for left, right in tails if right in suffixes]
    split = "affixes" if 20 * sum(word[0].islower() for word in words) > len(words) else "name affixes"
    return replace(rules, splits=(*rules.splits, split), prefixes=keys_of(prefixes), suffixes=keys_of(suffixes))
