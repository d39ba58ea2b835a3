"""The peer: sklearn-crfsuite on fewlabel's 32 templates, with spans in BIOES inside as fewlabel has them."""

import itertools
import unicodedata

import regex

TRAINERS = {"lbfgs": {"c1": 0.1, "c2": 0.1, "max_iterations": 100}, "pa": {"max_iterations": 10}}
_CLASSES = regex.compile(r"(\p{Lu})|(\p{Han})|(\p{Hiragana})|(\p{Katakana})|(\p{L})|(\d)")
_ZEROS = str.maketrans("123456789", "000000000")
_ASCII_SHAPES = {c: {"Lu": "X", "Ll": "x", "Nd": "d"}.get(unicodedata.category(chr(c)), chr(c)) for c in range(128)}


def _shapes(word: str) -> tuple[str, str]:
    full = word.translate(_ASCII_SHAPES) if word.isascii() else _CLASSES.sub(lambda m: " Xchkxd"[m.lastindex], word)
    runs = [(shape, len(list(run))) for shape, run in itertools.groupby(full)]
    return "".join(shape for shape, _ in runs), "".join(shape * min(n, 4) for shape, n in runs)


def features(sentence: list[str]) -> list[dict[str, str]]:
    forms = ["", "", *sentence, "", ""]
    lower = [form.lower().translate(_ZEROS) for form in forms]
    short, long = zip(*map(_shapes, forms), strict=True)
    tokens = []
    for i in range(2, len(forms) - 2):
        a, b, word, d, e = lower[i - 2 : i + 3]
        before, shape, after = short[i - 1 : i + 2]
        tokens.append({
            "l-2": a, "l-1": b, "l": word, "l+1": d, "l+2": e,
            "s-2": short[i - 2], "s-1": before, "s": shape, "s+1": after, "s+2": short[i + 2],
            "f-1": forms[i - 1], "f": forms[i], "f+1": forms[i + 1], "long": long[i],
            "p1": word[:1], "p2": word[:2], "p3": word[:3], "p4": word[:4],
            "x1": word[-1:], "x2": word[-2:], "x3": word[-3:], "x4": word[-4:], "x3-1": b[-3:], "x3+1": d[-3:],
            "ab": f"{a} {b}", "bc": f"{b} {word}", "cd": f"{word} {d}", "de": f"{d} {e}", "bd": f"{b} {d}",
            "ss-1": f"{before} {shape}", "ss": f"{shape} {after}", "sss": f"{before} {shape} {after}",
        })  # fmt: skip
    return tokens


def to_bioes(tags: list[str]) -> list[str]:
    closed = {"B-": "S-", "I-": "E-"}
    return [
        tag if after == "I-" + tag[2:] else closed.get(tag[:2], tag[:2]) + tag[2:]
        for tag, after in itertools.pairwise([*tags, "O"])
    ]


def to_iob2(tags: list[str]) -> dict[str, str]:
    opened = {"S-": "B-", "E-": "I-"}
    return {tag: opened.get(tag[:2], tag[:2]) + tag[2:] for tag in tags}


class Crfsuite:
    """Token lists and IOB2 or plain tags in, the same out."""

    def __init__(self, algorithm: str = "lbfgs") -> None:
        self.algorithm = algorithm

    def fit(self, sentences: list[list[str]], tags: list[list[str]]) -> "Crfsuite":
        import sklearn_crfsuite  # a script that needs only the features should not wait for scikit-learn

        self.crf = sklearn_crfsuite.CRF(algorithm=self.algorithm, **TRAINERS[self.algorithm])
        self.crf.fit(map(features, sentences), map(to_bioes, tags))
        self.iob2 = to_iob2(self.crf.classes_)
        return self

    def predict(self, sentences: list[list[str]]) -> list[list[str]]:
        return [[self.iob2[tag] for tag in self.crf.predict_single(features(tokens))] for tokens in sentences]
