"""Warnings about files. Each is logged once however often a file is opened, and a large folder's are summed up."""

import logging

_MAX_SHOWN = 5  # files per topic

_log = logging.getLogger(__name__)


class Remarks:
    """The warnings about one file, folder or corpus."""

    def __init__(self) -> None:
        self._seen: dict[str, set[str]] = {}
        self._n_unshown: dict[str, int] = {}

    def add(self, topic: str, message: str) -> None:
        """Log a warning. `topic` completes "9 more files were ...", which sums up the messages that are not shown."""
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
