"""A tagger's answers for records: spans for texts, and tags for tokens."""

from collections.abc import Iterator
from dataclasses import dataclass

from fewlabel.errors import InputError, OptionError, TokenError
from fewlabel.io.readers.records import Record
from fewlabel.io.writers.annotation import spans_at, spans_in
from fewlabel.io.writers.answers import Answer
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.redaction import hidden_spans, hidden_tokens


@dataclass(frozen=True)
class Predictor:
    """Called with records that all hold texts, or all hold tokens. The fields are `fewlabel predict`'s options."""

    model: TaggerModel
    to: str = "same"  # anything else gives spans for tokens too
    nbest: int | None = None
    min_confidence: float = 0.0
    pinned: bool = False
    unknown_tag: str | None = None
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        if self.nbest is not None and (self.to != "same" or self.min_confidence):
            raise OptionError("min_confidence" if self.min_confidence else "to", "one answer, and not for --nbest")
        if self.to == "redacted" and (self.min_confidence or self.pinned):
            raise OptionError("pinned" if self.pinned else "min_confidence", "answers, and not for --to redacted")

    def __call__(self, records: list[Record]) -> Iterator[Answer]:
        if not records or records[0].tokens is None:
            if records and self.pinned:
                raise InputError(f"{records[0].place}: is text, and --pinned takes tokens with a column of tags.")
            return self._for_texts([record.as_text() for record in records])
        try:
            return self._for_tokens(records)
        except TokenError as error:
            raise error.at(records[error.sentence].place) from None

    def _for_texts(self, texts: list[str]) -> Iterator[Answer]:
        if self.nbest is not None:
            return (
                Answer("nbest", [{"spans": [s._asdict() for s in spans], "probability": p} for spans, p in ranking])
                for ranking in self.model.predict_nbest_spans(texts, self.nbest, self.n_jobs)
            )
        if self.to == "redacted":
            found = hidden_spans(self.model, texts, self.n_jobs)
        else:
            found = self.model.predict_spans(texts, self.n_jobs, self.min_confidence)
        return (Answer("spans", [span._asdict() for span in spans]) for spans in found)

    def _for_tokens(self, records: list[Record]) -> Iterator[Answer]:
        model, sentences = self.model, [record.as_tokens() for record in records]
        words = (record.tokens or [] for record in records)
        if self.to == "redacted":
            return (Answer("spans", spans) for spans in map(spans_at, words, hidden_tokens(model, sentences)))
        allowed = self._pins(records) if self.pinned else None
        if self.nbest is not None:
            rankings = model.predict_nbest(sentences, self.nbest, self.n_jobs, allowed)
            return (Answer("nbest", [{"tags": tags, "probability": p} for tags, p in ranking]) for ranking in rankings)
        found = model.predict(sentences, self.n_jobs, allowed, self.min_confidence)
        if self.min_confidence:
            unsure = (self.unknown_tag or "_") if self.to == "same" else "O"
            found = [[tag or unsure for tag in tags] for tags in found]
        if self.to == "same":
            return (Answer("tags", tags) for tags in found)
        return (Answer("spans", spans_in(*pair, model.scheme)) for pair in zip(words, found, strict=True))

    def _pins(self, records: list[Record]) -> list[list[str | list[str] | None] | None]:
        """Each record's own tags as restrictions. `A|B` allows either, and an unknown tag allows any."""
        known = set(self.model.scheme.tags)
        free = {None, self.unknown_tag, *{"_", "?", ""} - known}
        return [
            record.tags and [None if tag in free else tag if tag in known else tag.split("|") for tag in record.tags]
            for record in records
        ]
