import re
from pathlib import Path


def test_the_example_prints_what_its_comments_say(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "report.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.S)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    printed, expected = capsys.readouterr().out.splitlines(), re.findall(r"print\(.*# (.*)", example)
    assert all(line.startswith(start) for line, start in zip(printed, expected, strict=True))
    assert {path.name for path in tmp_path.iterdir()} == {"report.html", "compare.html"}
