import io
import sys
from typing import NamedTuple

import pytest

from fewlabel import Classifier
from fewlabel.cli import main


class Done(NamedTuple):
    out: bytes
    err: str


@pytest.fixture(scope="session")
def pets():
    return Classifier("nb").fit(["cat", "dog"], ["00501", "=dog()"])


@pytest.fixture
def command(tmp_path, monkeypatch, capsysbinary, tagger, pets):
    """Runs a command in a folder with the models `tagger` and `pets`, and checks its status."""
    monkeypatch.chdir(tmp_path)
    tagger.save("tagger")
    pets.save("pets")

    def command(line, status=0, stdin=None):
        monkeypatch.setattr(sys, "stdin", stdin or io.TextIOWrapper(io.BytesIO()))
        returned, (out, err) = main(line.split(" ")), capsysbinary.readouterr()
        assert returned == status, err
        return Done(out, err.decode())

    return command
