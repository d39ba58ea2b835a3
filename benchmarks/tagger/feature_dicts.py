"""`fewlabel.CRF` beside sklearn-crfsuite, from the same dicts, on conll2003. Run nothing else meanwhile."""

import sklearn_crfsuite

from benchmarks.tagger.crfsuite import features
from benchmarks.tagger.data import Split, arguments, print_head, print_row, read, score, subset
from benchmarks.timing import timed
from fewlabel import CRF

SETTINGS = {
    "c1 = c2 = 0.1, 100 iterations": {"c1": 0.1, "c2": 0.1, "max_iterations": 100, "all_possible_transitions": True},
    "The defaults, to convergence": {},
    "c1 = c2 = 0.1, to convergence": {"c1": 0.1, "c2": 0.1, "all_possible_transitions": True},
}


def as_dicts(sentences: list[list[str]]) -> list[list[dict]]:
    """The 32 templates, with two booleans and a real value."""
    return [
        [
            token | {"bias": 1.0, "title": word.istitle(), "upper": word.isupper()}
            for token, word in zip(features(sentence), sentence, strict=True)
        ]
        for sentence in sentences
    ]


def beside_the_peer(train: Split, test: Split, converged: int) -> None:
    print_head("Settings", "Sentences", "Objective: theirs, ours", "Same tags, %", "Seconds to fit", "Times faster")
    for name, settings in SETTINGS.items():
        data = [rows[: None if "max_iterations" in settings else converged] for rows in train]
        times, models = zip(*(timed(kind(**settings).fit, *data) for kind in (sklearn_crfsuite.CRF, CRF)), strict=True)
        losses = ", ".join(f"{model.training_log_.last_iteration['loss']:,.1f}" for model in models)
        same = 100 * models[1].score(test.sentences, models[0].predict(test.sentences))
        print_row(
            name, f"{len(data[0]):,}", losses, f"{same:.2f}", "{:.1f}, {:.1f}".format(*times), times[0] / times[1]
        )
    theirs, ours = (timed(model.predict, test.sentences, repeats=3)[0] for model in models)
    print(f"\nTagging from dicts is {theirs / ours:.1f} times faster.")


def with_raw(train: Split, test: Split) -> None:
    few, rest = subset(train, 1000)
    print_head("1,000 sentences", "F1", "F1 with the other sentences as raw")
    for algorithm in ("lbfgs", "pa"):
        print_row(algorithm, *(score(CRF(algorithm).fit(*few, raw=raw), test) for raw in (None, rest)))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--converged", type=int, default=3000, help="sentences for the slow runs to convergence")
    options = parser.parse_args()
    splits = (read(options.data, "conll2003", part) for part in ("train", "test"))
    train, test = (Split(as_dicts(sentences), tags) for sentences, tags in splits)
    CRF(c1=0.1).fit(train.sentences[:9], train.tags[:9]).predict(test.sentences[:9])  # compiles
    beside_the_peer(train, test, options.converged)
    with_raw(train, test)
