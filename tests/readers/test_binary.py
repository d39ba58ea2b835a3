import io
import pickle
import random
import sqlite3
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from fewlabel import Corpus, InputError, read
from fewlabel.corpus.documents import raw_documents
from fewlabel.io.readers.opening import opened
from fewlabel.io.readers.options import Purpose, ReadOptions
from tests.readers.files import as_workbook, saved

NOISE = random.Random(0).randbytes(9000)
WORKBOOK = as_workbook(data=[("text", "label"), ("a", "b")])


def zipped(**parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in parts.items():
            archive.writestr(name.replace("_", "/"), data)
    return file.getvalue()


def database():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE texts (text)")
        return connection.serialize()


def tarred():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return file.getvalue()


def array():
    np.save(file := io.BytesIO(), np.zeros(3))
    return file.getvalue()


FILES = {
    "a PDF document": b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n%%EOF\n",
    "a PNG image": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + NOISE,
    "a JPEG image": b"\xff\xd8\xff\xe0\0\x10JFIF\0" + NOISE,
    "a Word document": zipped(docProps_thumbnail=NOISE, word_document="<w/>", word_embedded=WORKBOOK),
    "a PowerPoint presentation": zipped(docProps_app="<a/>", ppt_presentation="<p/>"),
    "an OpenDocument file": zipped(mimetype="application/vnd.oasis.opendocument.text", content="<o/>"),
    "an Outlook message": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500) + "__substg1.0".encode("utf-16-le"),
    "a zip archive": zipped(train="text,label\n"),
    "a tar archive": tarred(),
    "an SQLite database": database(),
    "a Python pickle": pickle.dumps(["a long text " * 100]),
    "a NumPy array": array(),
    "a fewlabel model": (Path(__file__).parents[1] / "released" / "format-1" / "tagger.fewlabel").read_bytes(),
    "a binary file": NOISE,
}


@pytest.mark.parametrize("kind", FILES)
def test_a_binary_file_is_named_for_what_it_is(tmp_path, kind):
    path = saved(tmp_path, FILES[kind])
    for work in (read, lambda p: read(p, format="csv", encoding="latin-1"), lambda p: list(raw_documents(p))):
        with pytest.raises(InputError, match=f"data: is {kind}, not "):
            work(path)


@pytest.mark.parametrize("kind", FILES)
def test_a_binary_file_among_texts_is_skipped_with_a_warning(tmp_path, caplog, kind):
    folder = saved(tmp_path, {"a/1": "one", "a/2": FILES[kind], "b/3": "three"})
    with opened(folder, ReadOptions(purpose=Purpose.TO_PREDICT)) as reading:
        assert [record.text for record in reading.records] == read(folder).X == ["one", "three"]
    for corpus in (Corpus(folder), Corpus(folder / "*" / "*", format="text")):
        assert list(raw_documents(corpus)) == ["one", "three"]
    assert caplog.messages == [f"Warning: {folder / 'a' / '2'}: is {kind}, and is skipped."] * 4


def test_a_folder_with_no_text_is_refused(tmp_path):
    with pytest.raises(InputError, match="is a PDF document, not text"):
        list(raw_documents(saved(tmp_path, dict.fromkeys("ab", FILES["a PDF document"]))))


@pytest.mark.parametrize("text", ["MZ Motors of Köln", "BM für Verkehr", "ID3 tags é", "\x1b[31mred é\x1b[0m\x07"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_text_that_begins_like_a_binary_file_is_text(tmp_path, text, encoding):
    text += " and so on" * 20
    assert list(raw_documents(saved(tmp_path, text.encode(encoding)))) == [text]
