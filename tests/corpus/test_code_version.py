import shutil
from pathlib import Path

import pytest

import fewlabel
from fewlabel.corpus import code_version


@pytest.mark.parametrize("changed", ["__init__.py", "chain/hmm.py", "kernels/chain.py"])
def test_a_change_anywhere_in_the_package_is_another_version(tmp_path, monkeypatch, changed):
    root, copy = Path(fewlabel.__file__).parent, tmp_path / "fewlabel"
    shutil.copytree(root, copy, ignore=shutil.ignore_patterns("__pycache__"))
    original = code_version.code_digest.__wrapped__()
    monkeypatch.setattr(code_version, "__file__", str(copy / Path(code_version.__file__).relative_to(root)))
    assert code_version.code_digest.__wrapped__() == original
    with (copy / changed).open("a") as file:
        file.write("CHANGED = True\n")
    assert code_version.code_digest.__wrapped__() != original
