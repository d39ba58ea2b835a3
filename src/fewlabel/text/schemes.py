"""Tag schemes (IO, IOB1, IOB2, BIOES, BILOU): converting between the user's tags, spans and a tagger's labels.

Inside, spans are always written in BIOES, which is the most accurate to learn. A tag or label has a *role*
and a *kind* (the entity type, by index). Sentence k has tokens `starts[k] : starts[k + 1]`.
"""

import collections
import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
_ROLES = {"B": BEGIN, "I": INSIDE, "M": INSIDE, "E": END, "L": END, "S": SINGLE, "U": SINGLE}

PLAIN, IO, IOB1, IOB2, BIOES, BILOU = "plain", "IO", "IOB1", "IOB2", "BIOES", "BILOU"
UNKNOWN_MARKS = {"_", "?"}
UNKNOWN = -1  # in place of a tag's index


class Spans(NamedTuple):
    """Span i covers tokens `firsts[i]` to `lasts[i]`, both included."""

    firsts: np.ndarray
    lasts: np.ndarray
    kinds: np.ndarray


def parse(tag: str) -> tuple[int, str] | None:
    """A tag's role and entity type, or None if it is not a span tag."""
    if tag in ("O", "o"):
        return OUTSIDE, ""
    if tag[:1].upper() in _ROLES and (len(tag) == 1 or (tag[1] in "-_" and len(tag) > 2)):
        return _ROLES[tag[0].upper()], tag[2:]
    return None


def marks_spans(tags: Sequence[str]) -> bool:
    """Whether a set of tags follows a span scheme. Otherwise they are plain, whatever some look like."""
    parts = [parse(tag) for tag in tags]
    roles = {part[0] for part in parts if part}
    return all(parts) and bool(roles & {BEGIN, INSIDE} or (roles == {OUTSIDE, SINGLE} and max(map(len, tags)) > 1))


def unknown_marks(tags: Iterable[str]) -> set[str]:
    """The tags in a set that mean "not labelled". Among plain tags there are none, since those may be any string."""
    tags = set(tags)
    return tags & UNKNOWN_MARKS if marks_spans(list(tags - UNKNOWN_MARKS)) else set()


def _read(tags: Sequence[str], kinds: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each tag's role and kind. Outside has kind -1."""
    index = {kind: i for i, kind in enumerate(kinds)}
    parts = [parse(tag) or (OUTSIDE, "") for tag in tags]
    return (
        np.array([role for role, _ in parts], np.int8),
        np.array([index[kind] if role != OUTSIDE else -1 for role, kind in parts], np.int32),
    )


def kinds_of(tags: Sequence[str]) -> list[str]:
    return sorted({part[1] for part in map(parse, tags) if part and part[0] != OUTSIDE})


def _spans(roles: np.ndarray, kinds: np.ndarray, starts: np.ndarray) -> Spans:
    """Read spans as conlleval does, which makes sense of any sequence in any scheme."""
    opens = np.ones(len(roles) + 1, bool)
    opens[1:-1] = (kinds[1:] != kinds[:-1]) | np.isin(roles[1:], (BEGIN, SINGLE)) | (roles[:-1] >= END)
    opens[starts] = True
    firsts, lasts = np.flatnonzero(opens[:-1] & (kinds >= 0)), np.flatnonzero(opens[1:] & (kinds >= 0))
    return Spans(firsts, lasts, kinds[firsts])


def spans_of(
    tags: Sequence[str], ids: np.ndarray, starts: np.ndarray, kinds: Sequence[str], known: np.ndarray | None = None
) -> Spans:
    """The spans of the tokens whose tags are `tags[ids]`. Given `known`, only the spans that the known tags settle."""
    tag_roles, tag_kinds = _read([*tags, "O"], kinds)
    roles = tag_roles[ids]
    spans = _spans(roles, tag_kinds[ids], starts)
    if known is None or known.all():
        return spans
    edges, n_unknown = np.zeros(len(ids) + 1, bool), np.r_[0, np.cumsum(~known)]
    edges[starts] = True
    firsts = spans.firsts - ~(edges[spans.firsts] | np.isin(roles[spans.firsts], (BEGIN, SINGLE)))
    lasts = spans.lasts + ~(edges[spans.lasts + 1] | (roles[spans.lasts] >= END))
    settled = n_unknown[firsts] == n_unknown[lasts + 1]
    return Spans(*(column[settled] for column in spans))


@dataclass(frozen=True)
class Scheme:
    """A tagger's labels, and how each is written as one of the user's tags.

    `labels` are BIOES tags, or the user's own if those are plain. Label j is written `written[j]`, except that
    right after a span of its own kind it is `written_touching[j]`; the two differ in IOB1 only.
    After `with_gaps`, the label `O-X` is an O that follows a span of type X.
    """

    name: str
    labels: tuple[str, ...]
    written: tuple[str, ...]
    written_touching: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Scheme":
        rows = (tuple(map(str, fields[name])) for name in ("labels", "written", "written_touching"))
        return cls(fields["name"], *rows)

    @functools.cached_property
    def tags(self) -> list[str]:
        """Every tag that a prediction can hold."""
        return sorted({*self.written, *self.written_touching})

    @functools.cached_property
    def kinds(self) -> list[str]:
        return list(self.labels) if self.name == PLAIN else kinds_of(self.labels)

    @functools.cached_property
    def roles_and_kinds(self) -> tuple[np.ndarray, np.ndarray]:
        """Each label's role and kind. Plain tags other than O count as spans of one token."""
        if self.name != PLAIN:
            return _read(self.labels, self.kinds)
        outside = np.array(self.labels) == "O"
        return np.where(outside, OUTSIDE, SINGLE), np.where(outside, -1, np.arange(len(self.labels)))

    @property
    def outside(self) -> np.ndarray:
        """Whether each label is the O of a span scheme."""
        return (self.roles_and_kinds[0] == OUTSIDE) & (self.name != PLAIN)

    @functools.cached_property
    def touching(self) -> np.ndarray:
        """A mask [i, j] of where label j opens a span right after label i closed one of the same kind."""
        roles, kinds = self.roles_and_kinds
        return (roles >= END)[:, None] & np.isin(roles, (BEGIN, SINGLE)) & (kinds[:, None] == kinds)

    @functools.cached_property
    def allowed(self) -> np.ndarray:
        """A mask [i, j] of where label j may follow label i. Two more rows say if it may start, and end, a sentence."""
        roles, kinds = self.roles_and_kinds
        continued, continuing = np.isin(roles, (BEGIN, INSIDE)), np.isin(roles, (INSIDE, END))
        transitions = np.where(continued[:, None], continuing & (kinds[:, None] == kinds), ~continuing)
        allowed = np.vstack([transitions & ~self.touching if self.name == IO else transitions, ~continuing, ~continued])
        if self.has_gaps:  # an O must name the type of the span before it, which at a sentence's start is none
            types = np.array([*(label[2:] for label in self.labels), ""])
            allowed[:-1] &= ~self.outside | (types[:, None] == types[:-1])
        return allowed

    @property
    def has_gaps(self) -> bool:
        return bool(self.outside.sum() > 1)

    def with_gaps(self) -> "Scheme":
        """Add an O for each type, so that transitions can learn the order of fields that have marks between them.

        Each sequence of tags still has exactly one sequence of labels, so probabilities keep their meaning.
        """
        if not self.outside.any():
            return self
        gaps = tuple(f"O-{kind}" for kind in self.kinds)
        written = (self.written[self.outside.argmax()],) * len(gaps)
        return Scheme(self.name, self.labels + gaps, self.written + written, self.written_touching + written)

    @functools.cached_property
    def spellings(self) -> np.ndarray:
        """The tags of `written`, followed by those of `written_touching`."""
        return np.array(self.written + self.written_touching, object)

    @functools.cached_property
    def tag_of_spelling(self) -> list[int]:
        return [self.tags.index(tag) for tag in self.spellings]

    def write(self, labels: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Convert a legal sequence of labels to the user's tags, as indices into `spellings`."""
        if self.name != IOB1:
            return labels
        touches = np.zeros(len(labels) + 1, bool)
        touches[1:-1] = self.touching[labels[:-1], labels[1:]]
        touches[starts] = False
        return labels + len(self.labels) * touches[:-1]

    def spans(self, labels: np.ndarray) -> Spans:
        """The spans of a legal sequence of labels."""
        opens, closes = self._edges
        firsts = opens.take(labels).nonzero()[0]
        return Spans(firsts, closes.take(labels).nonzero()[0], self.roles_and_kinds[1].take(labels.take(firsts)))

    @functools.cached_property
    def _edges(self) -> tuple[np.ndarray, np.ndarray]:
        roles = self.roles_and_kinds[0]
        return (roles == BEGIN) | (roles == SINGLE), roles >= END


def learn_scheme(tags: Sequence[str], ids: np.ndarray, starts: np.ndarray) -> tuple[Scheme, np.ndarray]:
    """Detect the scheme of the tokens whose tags are `tags[ids]`, and return it with their labels.

    With unknown tags, these labels are only one possible reading. `possible_labels` gives all of them.
    """
    known = ids != UNKNOWN
    if not marks_spans(tags):
        return plain_scheme(sorted(tags)), np.argsort(sorted(range(len(tags)), key=tags.__getitem__))[ids]
    kinds = kinds_of(tags)
    tag_roles, tag_kinds = _read([*tags, "O"], kinds)
    spans = _spans(tag_roles[ids], tag_kinds[ids], starts)
    name = _name(tags, tag_roles[ids], spans, starts, known)

    roles = np.where(tag_kinds[ids] < 0, OUTSIDE, INSIDE)
    roles[spans.firsts], roles[spans.lasts] = BEGIN, END
    roles[spans.firsts[spans.firsts == spans.lasts]] = SINGLE
    codes = np.where(roles == OUTSIDE, 0, 4 * tag_kinds[ids] + roles)
    # Unseen labels would only cost time. Without O, though, all are needed to cover every sentence length.
    has_outside = 0 in codes[known]
    used = np.flatnonzero(np.bincount(codes))
    if not (has_outside and known.all()):
        used = np.arange(0 if has_outside else 1, 4 * len(kinds) + 1)
    parts = [((code - 1) % 4 + 1, kinds[(code - 1) // 4]) if code else (OUTSIDE, "") for code in used.tolist()]

    spell = _speller(tags, np.bincount(ids[known], minlength=len(tags)), name)
    return _span_scheme(name, parts, spell), np.searchsorted(used, codes)


def joined(old: Scheme, new: Scheme) -> Scheme:
    """Add the labels of `new` to `old`, spelt as `old` spells its own."""
    if old.name == PLAIN:
        return plain_scheme(sorted({*old.labels, *new.labels}))
    parts = sorted(filter(None, map(parse, {*old.labels, *new.labels})), key=lambda part: (part[0] > 0, *part[::-1]))
    scheme = _span_scheme(old.name, parts, _speller(old.tags, np.zeros(len(old.tags)), old.name))
    return scheme.with_gaps() if old.has_gaps else scheme


def _span_scheme(name: str, parts: Sequence[tuple[int, str]], spell: Callable[[int, str], str]) -> Scheme:
    """Build a scheme with a label for each pair of role and entity type in `parts`."""
    opening = {IO: INSIDE, IOB1: INSIDE, IOB2: BEGIN}.get(name)
    written, written_touching = (
        tuple(spell(_written_role(role, first), kind) for role, kind in parts)
        for first in (opening, BEGIN if name == IOB1 else opening)
    )
    labels = tuple("OBIES"[role] + (f"-{kind}" if kind else "") for role, kind in parts)
    return Scheme(name, labels, written, written_touching)


def plain_scheme(tags: Sequence[str]) -> Scheme:
    return Scheme(PLAIN, tuple(tags), tuple(tags), tuple(tags))


def possible_labels(
    scheme: Scheme, tags: Sequence[str], ids: np.ndarray, starts: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """A mask [token, label] of the labels that each token's tag allows. `labels` are those of `learn_scheme`.

    Beside an unknown tag, a tag may leave open whether its span begins or ends there.
    """
    unknown = ids == UNKNOWN
    if scheme.name == PLAIN:
        return (labels[:, None] == np.arange(len(scheme.labels))) | unknown[:, None]
    roles, kinds = scheme.roles_and_kinds
    opens, closes = ~np.isin(roles, (INSIDE, END)), ~np.isin(roles, (BEGIN, INSIDE))
    after, before = np.r_[False, unknown], np.r_[unknown, False]  # per gap between tokens
    after[starts] = before[starts] = False
    written = _read([*tags, "O"], scheme.kinds)[0][ids]
    beginning = opens == np.where(after[:-1], ~np.isin(written, (INSIDE, END)), opens[labels])[:, None]
    ending = closes == np.where(before[1:], ~np.isin(written, (BEGIN, INSIDE)), closes[labels])[:, None]
    if scheme.name in (IO, IOB1):
        beginning[after[:-1] & (written == INSIDE)] = True
    if scheme.name in (IO, IOB1, IOB2):
        ending[before[1:]] = True
    return (beginning & ending & (kinds == kinds[labels][:, None])) | unknown[:, None]


def _name(tags: Sequence[str], roles: np.ndarray, spans: Spans, starts: np.ndarray, known: np.ndarray) -> str:
    if (roles >= END).any():
        return BILOU if any(tag[0] in "LUlu" for tag in tags) else BIOES
    if BEGIN not in roles:
        return IO
    touches = np.r_[False, (spans.firsts[1:] == spans.lasts[:-1] + 1) & (spans.kinds[1:] == spans.kinds[:-1])]
    openings = roles[spans.firsts[(~touches & known[spans.firsts - 1]) | np.isin(spans.firsts, starts)]]
    # The majority decides, so that a few spans that open with I- by mistake do not change the scheme.
    return IOB1 if 2 * (openings == INSIDE).sum() > len(openings) else IOB2


def _written_role(role: int, opening: int | None) -> int:
    """Map a role to a scheme that opens spans with `opening` and does not mark their ends. None stands for BIOES."""
    if opening is None or role == OUTSIDE:
        return role
    return opening if role in (BEGIN, SINGLE) else INSIDE


def _speller(tags: Sequence[str], counts: np.ndarray, name: str) -> Callable[[int, str], str]:
    """Return a function that spells a role and an entity type the way that the user most often does."""
    prefixes = dict(enumerate("OBILU" if name == BILOU else "OBIES"))
    separator = "-"
    for index in np.argsort(counts, kind="stable"):
        role, kind = parse(tags[index]) or (OUTSIDE, "")
        prefixes[role] = tags[index][0]
        separator = tags[index][1] if kind else separator
    return lambda role, kind: prefixes[role] + (separator + kind if kind else "")


class BadTag(NamedTuple):
    sentence: int
    token: int
    message: str


def bad_tag(rows: Sequence[Sequence[Any]]) -> BadTag | None:
    """Find the first tag that is probably a typo."""
    counts = collections.Counter(itertools.chain.from_iterable(rows))
    del counts[None]
    empty = "the tag is empty. Give a tag; or if it is unknown, use --unknown-tag '' (in Python, None)."
    problems = {tag: empty for tag in counts if not tag.strip()}
    # A single stray tag would otherwise turn a whole set of span tags into plain ones.
    strays = [tag for tag in counts if parse(tag) is None]
    opens_spans = any(tag[:2] in ("B-", "I-") and ("O" in counts or f"I-{tag[2:]}" in counts) for tag in counts)
    if opens_spans and 0 < sum(counts[tag] for tag in strays) <= max(2, 0.02 * counts.total()):
        problems = {t: f"the tag {t!r} does not fit the others. Write it as O, B-TYPE or I-TYPE." for t in strays}
    places = ((i, j, tag) for i, row in enumerate(rows if problems else ()) for j, tag in enumerate(row))
    return next((BadTag(i, j, problems[tag]) for i, j, tag in places if tag in problems), None)
