import re
from pathlib import Path

import pytest


@pytest.mark.parametrize(("page", "name"), [("classifier.md", "classifier"), ("classifier-methods.md", "model")])
def test_the_pages_examples_run(page, name, tmp_path, monkeypatch):
    (example,) = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs" / page).read_text("utf-8"), re.S
    )
    monkeypatch.chdir(tmp_path)
    exec(example, names := {})
    assert names[name].predict(names["texts"]).tolist() == names["labels"]
