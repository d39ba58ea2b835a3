"""The general rules for cutting text, and learning a tokenizer from tokenised sentences by counting.

The sentences no longer show where the spaces were. So each mark is judged by how often it sits inside a token,
against how often it stands alone in the same surroundings.
"""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import regex

from fewlabel.errors import InputError
from fewlabel.kernels import words as kinds
from fewlabel.kernels.prose import LONGEST_KNOWN
from fewlabel.text import japanese, markup
from fewlabel.text.characters import PLAIN_QUOTES, character_table
from fewlabel.text.normalisation import normalise
from fewlabel.text.sentences import Sentences
from fewlabel.text.tokenizer import Tokenizer, keys_of

_MARK, _WORD = r"[\p{P}\p{S}]", r"[\p{L}\p{M}\p{N}]"
# Where a mark stands in a token, by the field of `Tokenizer` that lists such marks.
ATTACHED = {
    "leading": regex.compile(rf"^({_MARK}){_WORD}"),
    "trailing": regex.compile(rf"(?<={_WORD}{_MARK}*)({_MARK})(?={_MARK}*$)"),
    "in_words": regex.compile(rf"(?<={_WORD})(?!(?<=\d).\d)({_MARK})(?={_WORD})"),
    "in_numbers": regex.compile(rf"(?<=\d)({_MARK})(?=\d)"),
    "repeating": regex.compile(rf"^({_MARK})\1+$"),
}
_CLITIC = regex.compile(r"n't|'\p{L}{1,2}")
_ELISION = regex.compile(r"\p{L}{1,2}'|\p{L}*qu'")
# A few labelled sentences show only some of a language's clitics, which is enough to expect the others.
_ENGLISH_CLITICS = {"'s", "n't", "'re", "'ve", "'ll", "'d", "'m"}
_ROMANCE_ELISIONS = {"l'", "d'", "c'", "j'", "m'", "n'", "s'", "t'", "qu'"}
_ABBREVIATIONS = {"Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St.", "Jr.", "Inc.", "Ltd.", "Co.", "Corp."}
_ABBREVIATIONS |= {"Gen.", "Gov.", "Sen.", "Rep.", "Rev.", "Lt.", "Col.", "Capt.", "Sgt.", "Mt.", "Sr.", "Sra.", "vs."}
_ITALIAN_ELISIONS = {"all'", "dall'", "dell'", "nell'", "sull'", "un'"}
_SEPARATORS = ',;!?()[]{}<>|"“”„«»—–'
_TAG = regex.compile(r"</?[a-z][a-z0-9]*/?>")
_ENOUGH = 3  # examples that may overturn a default
_MAX_EVIDENCE = 5000  # sentences; further ones would not change the rules
_KANA, _UNSPACED = regex.compile(r"[\p{Hiragana}\p{Katakana}]"), regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]")

SPLITTERS = ("auto", "ja", "none")


def _casings(tokens: set[str]) -> tuple[str, ...]:
    return tuple(sorted({cased for token in tokens for cased in (token, token.upper(), token.capitalize())}))


# The rules that hold until labels say otherwise.
GENERAL = Tokenizer(
    whole=tuple(sorted(_ABBREVIATIONS)),
    clitics=_casings(_ENGLISH_CLITICS),
    elisions=_casings(_ROMANCE_ELISIONS | _ITALIAN_ELISIONS),
    normalises=True,
    markup=markup.KINDS,
    line_ends="judged",
    splits=("missing spaces", "possessives", "units"),
)
_UNSPLIT, _WITH_SPLIT = Tokenizer(), {split: Tokenizer(splits=(split,)) for split in GENERAL.splits}


def is_japanese(text: str) -> bool:
    sample = text[:: 1 + len(text) // 100_000]
    return len(_KANA.findall(sample)) > 0.05 * len(sample)


def has_japanese_words(tokens: list[str]) -> bool:
    """Whether the tokens are Japanese, and are words and not single characters."""
    return is_japanese("".join(tokens)) and sum(
        len(t) > 1 and bool(_UNSPACED.match(t, 1)) for t in tokens
    ) > 0.05 * len(tokens)


def dictionary_for(suits: bool, splitter: str) -> str:
    """The name of the dictionary to use, or "". With "auto" it is used if it `suits` the data and is installed."""
    if splitter not in SPLITTERS:
        raise InputError(f"There is no splitter {splitter!r}. Choose from {', '.join(SPLITTERS)}.")
    if splitter == "ja" and not japanese.is_installed():
        raise InputError(f"The splitter ja needs the ja extra. {japanese.INSTALL}")
    return japanese.DICTIONARY if splitter == "ja" or (splitter == "auto" and suits and japanese.is_installed()) else ""


def with_stand_in(rules: Tokenizer, labelled: str) -> Tokenizer:
    """A tagger would take a mark that it never saw for an unknown word, so it reads a comma or a full stop instead."""
    plain = "".join(mark for mark in f".{_SEPARATORS}" if mark in labelled).translate(PLAIN_QUOTES)
    unseen = "".join(mark for mark in _SEPARATORS if mark.translate(PLAIN_QUOTES) not in plain)
    stand_in = next((mark for mark in ",." if mark in plain), "")
    return replace(rules, unseen=unseen, stand_in=stand_in) if stand_in else rules


def learn_tokenizer(sentences: Sentences, splitter: str = "auto") -> Tokenizer:
    """Rules that cut new text as these sentences were cut."""
    spellings = normalise("\0".join(sentences.spellings())).translate(PLAIN_QUOTES).split("\0")
    evidence = sentences.select(np.arange(0, len(sentences), 1 + len(sentences) // _MAX_EVIDENCE))
    tokens = [spellings[word] for word in evidence.words.tolist()]
    counts = Counter(tokens)
    marks = {token for token in counts if len(token) == 1 and _kind(token) == kinds.MARK}
    # The empty word between sentences gives every token two neighbours.
    alone = Counter((tokens[i - 1], token, tokens[i + 1]) for i, token in enumerate(tokens) if token in marks)

    clitics = _pieces(counts, _CLITIC, _ENGLISH_CLITICS, "{word}{piece}")
    elisions = _pieces(counts, _ELISION, _ROMANCE_ELISIONS, "{piece}{word}")
    n_tags = sum(n for token, n in counts.items() if _TAG.fullmatch(token))
    rules = replace(
        _mark_rules(Counter({t: n for t, n in counts.items() if not t.isalnum() and t.lower() not in clitics}), alone),
        clitics=keys_of(_casings(clitics)),
        elisions=keys_of(_casings(elisions)),
        normalises=True,
        markup=tuple(kind for kind in markup.KINDS if kind != "html" or n_tags < max(0.1 * len(evidence), _ENOUGH)),
        line_ends=GENERAL.line_ends,
        splits=_splits(counts),
    )
    rules = with_stand_in(rules, "".join(spellings))
    within = sum(n for (_, mark, after), n in alone.items() if mark in rules.stopping and after[:1].isupper())
    if within > 0.25 * len(evidence):  # the unit is a post or a paragraph, not a sentence
        rules = replace(rules, stopping="")
    if dictionary := dictionary_for(has_japanese_words(tokens), splitter):
        whole = _exceptions(rules, [word for word in spellings if not _UNSPACED.search(word)], counts, alone)
        return replace(rules, whole=whole, dictionary=dictionary)
    return replace(rules, whole=_exceptions(rules, spellings, counts, alone))


def _kind(character: str) -> int:
    table = character_table()
    return int(table[min(ord(character), len(table) - 1), kinds.KIND])


def _are_characters(counts: Counter[str]) -> bool:
    """Whether the data has a character a token, as in files with a character a row."""
    n_longer = sum(n for token, n in counts.items() if len(token) > 1 and _kind(token[1]) != kinds.COMBINING)
    return counts.total() - counts[""] > 20 + 200 * n_longer


def _splits(counts: Counter[str]) -> tuple[str, ...]:
    """The general splits, less those that the tokens contradict."""
    if _are_characters(counts):
        return ("characters", "spaces") if counts[" "] else ("characters",)
    marked = [token for token in counts if "'" in token or (token[:1].isdigit() and token[-1].isalpha())]
    marked = [token for token in marked if token.isprintable() and " " not in token]
    n_unsplit = _n_pieces(_UNSPLIT, marked)

    def n_cut(split: str) -> int:
        is_cut = _n_pieces(_WITH_SPLIT[split], marked) > n_unsplit
        return sum(counts[token] for token in itertools.compress(marked, is_cut))

    n_apart = sum(n for token, n in counts.items() if token.startswith("'") and token[1:].isalpha())
    suits = {"missing spaces": True, "possessives": n_cut("possessives") <= n_apart, "units": not n_cut("units")}
    return tuple(split for split in GENERAL.splits if suits[split])


def _n_pieces(rules: Tokenizer, tokens: list[str]) -> np.ndarray:
    """How many tokens the rules make of each."""
    ends = np.cumsum([len(token) + 1 for token in tokens])
    return np.bincount(np.searchsorted(ends, rules.cut("\n".join(tokens)).begins, "right"), minlength=len(tokens))


def _pieces(counts: Counter[str], shape: "regex.Pattern[str]", family: set[str], joined: str) -> set[str]:
    """The clitics or elisions of the data, and the usual `family`; or none, if they are mostly `joined` to a word."""
    tokens = [(token.lower(), n) for token, n in counts.items() if "'" in token]
    pieces = family | {token for token, _ in tokens if shape.fullmatch(token)}
    attached = regex.compile(joined.format(word=r"\p{L}+", piece=r"\L<pieces>"), pieces=pieces)
    balance = sum(n if token in pieces else -n * bool(attached.fullmatch(token)) for token, n in tokens)
    return pieces if balance > 0 else set()


def _mark_rules(marked: Counter[str], alone: Counter[tuple[str, str, str]]) -> Tokenizer:
    """Which marks belong to words. `marked` counts tokens with marks, and `alone` lone marks with their neighbours."""
    attached: dict[str, Counter[str]] = {place: Counter() for place in ATTACHED}
    for token, n in marked.items():
        for place, pattern in ATTACHED.items():
            for mark in pattern.findall(token[: 4 * LONGEST_KNOWN]):
                attached[place][mark] += n
    apart: dict[str, Counter[str]] = {place: Counter() for place in ATTACHED}
    for (before, mark, after), n in alone.items():
        left, right = before[-1:], after[:1]
        apart["leading"][mark] += n * right.isalnum()
        apart["trailing"][mark] += n * left.isalnum()
        between = "in_numbers" if left.isdigit() and right.isdigit() else "in_words"
        apart[between][mark] += n * (left.isalnum() and right.isalnum())
        apart["repeating"][mark] += n * (after == mark)

    if not any(attached.values()) and apart["in_words"]["-"] + apart["in_numbers"].total() >= _ENOUGH:
        return Tokenizer.from_dict(dict.fromkeys(ATTACHED, ""))  # every mark is a token of its own
    rules = {}
    for place in ATTACHED:
        usual, inside, outside = getattr(Tokenizer, place), attached[place], apart[place]
        # A mark that stands alone mostly had a space beside it, so it says little; but a hyphen seldom did.
        kept = {m for m in usual if outside[m] < _ENOUGH or inside[m] > outside[m] * (1 if m == "-" else 0.05)}
        added = {m for m in inside if inside[m] >= _ENOUGH and inside[m] > outside[m]}
        rules[place] = "".join(sorted(kept | added))
    return Tokenizer.from_dict(rules)


def _exceptions(
    rules: Tokenizer, spellings: list[str], counts: Counter[str], alone: Counter[tuple[str, str, str]]
) -> tuple[int, ...]:
    """The keys of the tokens that the rules would cut, unless the data itself more often has their last mark apart."""
    split: Counter[str] = Counter()
    for (before, mark, _), n in alone.items():
        split[before + mark] += n
    candidates = {*spellings, *(_ABBREVIATIONS if "." in rules.in_words else ())}
    tokens = sorted(
        token
        for token in candidates
        if 1 < len(token) <= LONGEST_KNOWN
        and not (token.isascii() and token.isalnum())
        and token.isprintable()
        and not any(map(str.isdigit, token))  # "4." in one list does not make every "4." a token
        and " " not in token
        and counts[token] >= split[token]
    )
    return keys_of(itertools.compress(tokens, _n_pieces(rules, tokens) > 1))
