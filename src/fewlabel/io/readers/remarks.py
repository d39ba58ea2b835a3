"""Warnings about files, which are logged once however often a file is opened, and summed up for a large folder."""

import logging

_MAX_SHOWN = 5  # files, of each topic

_log = logging.getLogger(__name__)


class Remarks:
    """One serves a file, a folder or a corpus."""

    def __init__(self) -> None:
        self._seen: dict[str, set[str]] = {}
        self._n_unshown: dict[str, int] = {}

    def add(self, topic: str, message: str) -> None:
        """`topic` ends the sentence "9 more files ...", which stands for the messages that are not shown."""
        seen = self._seen.setdefault(topic, set())
        if message in seen:
            return
        seen.add(message)
        if len(seen) <= _MAX_SHOWN:
            _log.warning("Warning: %s", message)
        else:
            self._n_unshown[topic] = self._n_unshown.get(topic, 0) + 1

    def sum_up(self) -> None:
        for topic, n_files in self._n_unshown.items():
            _log.warning("Warning: %s more file%s %s.", f"{n_files:,}", " was" if n_files == 1 else "s were", topic)
        self._n_unshown.clear()
