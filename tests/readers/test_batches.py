import pytest

from fewlabel.io.readers import batches
from fewlabel.io.readers.options import Purpose, ReadOptions


@pytest.mark.parametrize(("limit", "value"), [("_MAX_RECORDS", 4), ("_MAX_CHARACTERS", 40)])
def test_a_long_file_comes_in_bounded_batches_that_lose_no_line(tmp_path, monkeypatch, limit, value):
    lines = [f"the line {n}" for n in range(10)]
    (path := tmp_path / "texts.txt").write_text("\n".join(lines))
    monkeypatch.setattr(batches, limit, value)
    found = batches.read_batches([str(path)], ReadOptions(purpose=Purpose.TO_PREDICT))
    assert [[record.text for record in batch.records] for batch in found] == [lines[:4], lines[4:8], lines[8:]]
