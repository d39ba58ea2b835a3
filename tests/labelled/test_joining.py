import pytest

import fewlabel
from fewlabel.io.labelled.data import gather
from fewlabel.io.labelled.joining import read_like, with_more
from fewlabel.io.readers.options import ReadOptions
from tests.readers.files import as_jsonl, saved

SPANS = as_jsonl([{"text": "Ada flew home", "label": [[0, 3, "N"], [4, 8, "V"]]}])


def joined(folder, files, **choices):
    first, *more = (str(saved(folder, content, name)) for name, content in files.items())
    return with_more(gather(first, ReadOptions(**choices)), more, ReadOptions(**choices))


def test_documents_join_whatever_their_formats_and_named_columns(tmp_path):
    files = {
        "a.csv": "1,it broke again\n2,it works well\n,who knows\n",
        "b.jsonl": as_jsonl([{"text": "send it back", "label": ["refund"]}]),
        "c.csv": "1,still broken\n2,still fine\n",
    }
    data = joined(tmp_path, files, text_column=2, label_column=1)
    assert data.X == ["it broke again", "it works well", "send it back", "still broken", "still fine"]
    assert data.y == ["1", "2", "refund", "1", "2"] and data.unlabelled == ["who knows"]
    assert data.places[2].endswith("b.jsonl, line 1")


def test_spans_are_plain_tags_beside_plain_tags(tmp_path):
    data = joined(tmp_path, {"a.txt": "Bo N\nran V\n\nCy N\nsat V\n", "b.jsonl": SPANS})
    assert data.X[-1] == ["Ada", "flew", "home"] and data.y == [["N", "V"], ["N", "V"], ["N", "V", None]]


@pytest.mark.parametrize("tags", [("S-N", "B-V", "E-V"), ("U-N", "B-V", "L-V"), ("I-N", "I-V", "I-V")])
def test_span_schemes_may_differ(tmp_path, tags):
    columns = "Bo {}\nran {}\noff {}\n\n".format(*tags) * 3
    data = joined(tmp_path, {"a.txt": columns, "b.jsonl": SPANS})
    tagger = fewlabel.Tagger().fit(data.X, data.y)
    found = tagger.predict_spans(["Bo ran off", "Ada flew home"])
    assert [[(span.text, span.label) for span in spans] for spans in found] == [
        [("Bo", "N"), ("ran off", "V")],
        [("Ada", "N"), ("flew", "V")],
    ]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("Ada B-PER\nflew O\n\nBo B-PER\n", "only one has span tags"),
        ('{"text": "it broke", "label": "bug"}', "for tagging"),
    ],
)
def test_files_that_do_not_go_together_are_refused(tmp_path, second, message):
    with pytest.raises(fewlabel.InputError, match=message):
        joined(tmp_path, {"a.txt": "Bo N\nran V\n\nCy N\nsat V\n", "b": second})


def test_dev_data_has_its_tags_found_by_the_training_datas(tmp_path):
    data = fewlabel.read(saved(tmp_path, "Bo N\nran V\n\nCy N\nsat V\n", "train"))
    dev = read_like(str(saved(tmp_path, "Ada N B-PER\nflew V O\n\nBo N B-PER\n", "dev")), data, ReadOptions())
    assert dev.y == [["N", "V"], ["N"]]
