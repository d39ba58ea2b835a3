import pytest

from fewlabel import InputError, Tagger, limits, read
from fewlabel.io.readers import files
from fewlabel.text.tokenizer import Tokenizer
from tests.readers.files import saved


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "a O\n" * (limits.MAX_SENTENCE_TOKENS + 1), "line 1: the sentence is longer than the limit"),
        (lambda: "".join(f"a B-{n}\n\n" for n in range(limits.MAX_TAGS + 1)), "more different tags than the limit"),
        (lambda: "text,label\n" + "".join(f"a,{n}\n" for n in range(limits.MAX_CLASSES + 1)), "different classes"),
        (lambda: '{"text": "a", "x": ' + "[" * 100 + "]" * 100 + "}", "line 1: is nested deeper"),
        (lambda: "[" * 100_000, "line 1: is nested deeper"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, make, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, make()))


def test_input_at_a_limit_is_read(tmp_path):
    assert len(read(saved(tmp_path, "a O\n" * limits.MAX_SENTENCE_TOKENS)).X[0]) == limits.MAX_SENTENCE_TOKENS
    assert read(saved(tmp_path, '{"text": "[a]", "label": "b", "x": ' + "[" * 99 + "]" * 99 + "}")).y == ["b"]


def test_token_lists_have_the_same_limit():
    with pytest.raises(InputError, match=r"X\[1\]: the sentence is longer"):
        Tagger().fit(*[[["O"], ["O"] * (limits.MAX_SENTENCE_TOKENS + 1)]] * 2)


def test_lines_are_whole_across_blocks_up_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK_BYTES", 7)
    monkeypatch.setattr(files, "MAX_LINE_CHARACTERS", 20)
    source = files.Source(saved(tmp_path, "a\n" + "é" * 20 + "\n\n" + "b" * 21 + "\n"))
    lines = source.lines()
    assert [next(lines) for _ in range(3)] == ["a", "é" * 20, ""]
    with pytest.raises(InputError, match="line 4: is longer than the limit"):
        next(lines)
    source.close()


def test_prose_that_never_stops_is_cut_into_sentences():
    assert Tokenizer().cut("a b\n" + "c " * 200_001).starts.tolist() == [0, 2, 100_002, 200_002, 200_003]
