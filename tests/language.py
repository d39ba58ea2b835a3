"""A made-up language with entities. A name's spelling says nothing of its type, and only some contexts do."""

import random

_rng = random.Random(0)


def _names(n):
    return ["".join(_rng.choice("bdfgklmnprst") + _rng.choice("aeiou") for _ in range(3)).title() for _ in range(n)]


NAMES = {"PER": _names(120), "LOC": _names(120), "ORG": _names(120)}
_FRAMES = [
    "yesterday PER said that it was late .",
    "we flew to LOC with PER .",
    "shares of ORG rose .",
    "the mayor of LOC praised ORG shares .",
    "they talked about ANY today .",
    "nobody remembers ANY .",
    "it was about ANY and ANY .",
]
_ASIDES = "well so then still yet now also indeed perhaps sadly oddly again often soon".split()  # noqa: SIM905


def sample(n, seed):
    """n sentences and their IOB2 tags."""
    rng = random.Random(seed)
    sentences, tags = [], []
    for _ in range(n):
        tokens = rng.sample(_ASIDES, rng.randrange(3))
        row = ["O"] * len(tokens)
        for slot in rng.choice(_FRAMES).split():
            if slot.isupper():
                kind = rng.choice(list(NAMES)) if slot == "ANY" else slot
                length = rng.choice([1, 1, 2, 3])
                tokens += rng.choices(NAMES[kind], k=length)
                row += [f"B-{kind}"] + [f"I-{kind}"] * (length - 1)
            else:
                tokens.append(slot)
                row.append("O")
        sentences.append(tokens)
        tags.append(row)
    return sentences, tags


def as_columns(sentences, tags):
    return "".join(
        "".join(f"{word} {tag}\n" for word, tag in zip(*pair, strict=True)) + "\n"
        for pair in zip(sentences, tags, strict=True)
    )


def documents(n, seed, n_sentences=8):
    """n texts and their spans. Each text keeps to a few names, and has a blank line between sentences."""
    texts, spans = [], []
    for i in range(n):
        rng, text, found = random.Random(f"{seed} {i}"), "", []
        cast = {kind: "".join(rng.choices("bdfgklmnprstaeiou", k=6)).title() for kind in NAMES}
        for tokens, tags in zip(*sample(n_sentences, rng.random()), strict=True):
            for token, tag in zip(tokens, tags, strict=True):
                if tag[0] == "B":
                    found.append((len(text), len(text) + 6, tag[2:]))
                text += "" if tag[0] == "I" else f"{cast.get(tag[2:], token)} "
            text = f"{text[:-1]}\n\n"
        texts.append(text.rstrip())
        spans.append(found)
    return texts, spans
