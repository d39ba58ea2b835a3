import gzip

from fewlabel import Corpus
from fewlabel.corpus.documents import raw_documents


def test_a_document_is_a_line_of_a_file_a_file_of_a_folder_or_a_row_of_a_table(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "mail").write_text("Dear all,\nthanks\n")
    (tmp_path / "folder" / "empty").write_text("")
    (tmp_path / "lines.txt").write_bytes("one\r\n\r\ntwo\u2028halves".encode())
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(b'id,text,label\n1,"a\nb",ignored\n'))
    corpus = Corpus(*(tmp_path / name for name in ("folder", "lines.txt", "table.csv.gz")))
    assert list(raw_documents(corpus)) == ["Dear all,\nthanks", "one", "two\u2028halves", "a\nb"]
