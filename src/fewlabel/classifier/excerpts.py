"""A few of a fit's texts, kept until it ends so that its strongest terms can be spelt."""

from collections.abc import Iterable, Iterator

_MOST_CHARACTERS = 1_500_000


class Excerpts:
    """An even sample of the texts that pass by, small enough to hold."""

    def __init__(self) -> None:
        self._kept: list[tuple[float, str]] = []

    def passing(self, texts: Iterable[str]) -> Iterator[str]:
        # Steps of the golden ratio spread evenly, whatever period the classes of a sorted file have.
        ticket, losing, size = 0.0, 1.0, 0
        for text in texts:
            ticket = (ticket + 0.6180339887498949) % 1
            if ticket < losing and len(text) < _MOST_CHARACTERS // 8:
                self._kept.append((ticket, text))
                size += len(text) + 1
                while size > _MOST_CHARACTERS:
                    losing *= 0.75
                    self._kept = [pair for pair in self._kept if pair[0] < losing]
                    size = sum(len(kept) + 1 for _, kept in self._kept)
            yield text

    @classmethod
    def of(cls, texts: Iterable[str]) -> list[str]:
        excerpts = cls()
        for _ in excerpts.passing(texts):
            pass
        return excerpts.texts

    @property
    def texts(self) -> list[str]:
        return [text for _, text in self._kept]
