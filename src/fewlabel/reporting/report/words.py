"""The sections that show the user's text and words."""

from typing import Any

from fewlabel.io.markup import blocks
from fewlabel.io.markup.blocks import Section, Table, Text, percent
from fewlabel.reporting.page import counted, partly_folded
from fewlabel.reporting.report.model_info import NOT_KEPT, ModelInfo, TestResults, TopWords, WordLists

_NEEDS_TEXT = (
    "The model file spells no word of your data, so this section needs text to look words up from: "
    "`fewlabel report MODEL FILE --raw TEXT`, or `report(model, test, raw=texts)` in Python."
)


def mistakes(info: ModelInfo, results: TestResults | None, source: str) -> Section:
    title = "Worst mistakes"
    if results is None:
        needed = (
            "The model file holds no text of your data, so quoting mistakes needs a labelled file that the model "
            "was not trained on: `fewlabel report MODEL FILE`, or `report(model, test)` in Python."
        )
        return Section(title, [Text(needed, "missing")])
    if not (n_wrong := int((~info.own(results.paired).exact_match).sum())):
        return Section(title, [Text("There were no mistakes.")], source)
    marks = (
        "Green (dashed in print) was missed, and red is wrong."
        if info.kind == "Tagger"
        else "The marked words pushed most toward the wrong answer."
    )
    note = (
        f"Of {counted(n_wrong, info.items)} with a mistake, those that the model was surest of. "
        f"Check the gold labels too, since wrong ones tend to show up here. {marks}"
    )
    return Section(title, [Text(note, "note"), *results.mistakes], source)


def strongest(info: ModelInfo, words: TopWords) -> Section:
    note = "Per label, strongest first, among the words of the text that this report was given."
    if info.kind == "Tagger":
        note += (
            " A word marked after or before is a neighbour of the token, and … stands for the rest of a word. "
            "Word pairs, vectors, clusters and extra columns count too, but are not listed."
        )
    else:
        note += " A word's weight includes that of its character n-grams. A table's other columns are not listed."
    return Section("Strongest features", _lists(words.strongest, note))


def raw_only(info: ModelInfo, words: TopWords) -> Section:
    title = "Words known only from raw text"
    if not info.uses_raw:
        return Section(title, [Text("None: the model uses no raw text.")])
    if words.raw_only is None:
        return Section(title, [Text(NOT_KEPT.format("the hashes of its labelled words"), "missing")])
    note = "Words that the labelled data lacks, under the label that they speak for. Odd ones are a bad sign."
    return Section(title, _lists(words.raw_only, note))


def overlaps(info: ModelInfo) -> Section:
    """MHLE's table 2."""
    title = "Vocabulary overlap"
    if not info.has_raw:
        return Section(title, [Text("There is no raw text to compare the labelled words with.")])
    if not (info.diagnostics and info.diagnostics.vocabulary):
        return Section(title, [Text(NOT_KEPT.format("the counts of its words"), "missing")])
    labelled, raw, shared = info.diagnostics.vocabulary
    sizes = {"the labelled data (r_l)": labelled, "the raw text (r_u)": raw, "either (r_a)": labelled + raw - shared}
    note = (
        f"The labelled data and the raw text share {counted(shared, 'words')}. A low r_l means that the raw text is "
        "small or from another domain; a low r_u, that it has many new words to teach."
    )
    rows = [[name, f"{size:,}", percent(shared / max(size, 1))] for name, size in sizes.items()]
    return Section(title, [Table(["Distinct words of", "Number", "In both, %"], rows), Text(note, "note")])


def _lists(lists: WordLists, note: str) -> list[Any]:
    filled = [(label, words) for label, words in lists.items() if words]
    if not filled:
        return [Text(_NEEDS_TEXT, "missing")]
    return [Text(note, "note"), *partly_folded(filled, blocks.Words)]
