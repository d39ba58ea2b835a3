import io
import random
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from fewlabel import Corpus, InputError, read
from fewlabel.corpus.documents import raw_documents
from fewlabel.io.readers import files
from fewlabel.io.readers.files import Source, read_text
from fewlabel.io.readers.listing import lines_of
from tests.readers.files import as_csv, saved

INPUTS = Path(__file__).parents[1] / "inputs" / "files"
TEXTS = {
    "cp1250": [
        "Proszę o zwrot pieniędzy",
        "Karta została obciążona dwa razy",
        "Aplikacja się zawiesza",
        "Gdzie paczka",
    ],
    "cp1251": ["Прошу вернуть деньги", "С карты списали дважды", "Приложение не запускается", "Где моя посылка"],
    "cp1252": ["Ma carte a été débitée deux fois", "Où est mon colis", "I don’t owe €5", "L’écran reste figé"],
    "cp1253": ["Θέλω τα χρήματά μου πίσω", "Η κάρτα χρεώθηκε δύο φορές", "Η εφαρμογή κολλάει", "Πού είναι το δέμα"],
    "cp1254": ["Paramı geri istiyorum", "Kartımdan iki kez çekilmiş", "Uygulama açılmıyor", "Siparişim hâlâ gelmedi"],
    "cp932": ["返金をお願いします", "カードで二重に請求されました①", "アプリが起動しません～", "荷物はどこですか"],
    "gbk": ["请给我退款", "我的银行卡被扣了两次钱", "应用程序无法启动", "我的包裹在哪里"],
}
TEXTS |= dict.fromkeys(["utf-16", "utf-16-le", "utf-16-be", "utf-32"], TEXTS["cp932"] + TEXTS["cp1250"])
ENGLISH = [f"where is the parcel that I ordered on day {n}" for n in range(400)]


def table(texts):
    return as_csv([("text", "label"), *((text, "ab"[n % 2]) for n, text in enumerate(texts))])


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(files, "_BLOCK_BYTES", 4096)


@pytest.mark.parametrize("encoding", TEXTS)
@pytest.mark.parametrize(("before", "times"), [([], 1), ([], 500), (ENGLISH, 1)], ids=["small", "large", "late"])
def test_a_legacy_file_reads_as_its_clean_copy_and_says_so(tmp_path, caplog, small_blocks, encoding, before, times):
    texts = before + TEXTS[encoding] * times
    assert texts == read(saved(tmp_path, table(texts).encode(encoding))).X
    (said,) = [message for message in caplog.messages if "is read as" in message]
    assert encoding.replace("gbk", "gb18030") in said


def test_the_samples():
    assert read(INPUTS / "czech-cp1250.csv").y == ["účet", "chyba"] * 2
    assert "café" in read(INPUTS / "utf8-bullets.csv").X[0]


def test_valid_utf8_is_always_utf8(tmp_path, caplog, monkeypatch):
    choose = random.Random(0)
    lines = ["What is this €1 charge?", "½ cup", "Ã©", "a\x01b", "a log with\0 a gap in it"]
    lines += ["".join(choose.choices("ab €£é\xa0…\uf0b7\ufffd😀東", k=choose.randint(1, 6))) for _ in range(200)]
    for line in lines:
        for encoding in (None, "cp932", "cp1252", "utf-16"):
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(line.encode())))
            assert read_text("-", encoding) == line
        assert read_text(saved(tmp_path, line.encode("utf-8-sig")), "cp1252") == line
    assert not caplog.messages


def test_characters_are_whole_wherever_a_block_ends(tmp_path, monkeypatch):
    text = "\n".join((ENGLISH[:1] + TEXTS["cp932"]) * 3)
    for size in range(100, 140):
        monkeypatch.setattr(files, "_BLOCK_BYTES", size)
        for encoding in ("utf-8", "utf-16", "cp932"):
            assert read_text(saved(tmp_path, text.encode(encoding)), "cp932") == text


def test_utf8_does_not_wait_for_the_detector(tmp_path):
    code = "import sys, fewlabel; fewlabel.read(sys.argv[1]); print('chardet' in sys.modules)"
    path = saved(tmp_path, table(TEXTS["cp932"]))
    assert subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize("named", ["cp932", "utf-16", "utf-8"])
def test_an_encoding_for_one_file_garbles_no_other(tmp_path, named):
    saved_as = {"cp932": "cp932", "utf-8": "cp932", "utf-8-sig": "cp1251", "utf-16": "gbk", "cp1252": "cp1252"}
    folder = saved(tmp_path, {name: "\n".join(TEXTS[key]).encode(name) for name, key in sorted(saved_as.items())})
    expected = ["\n".join(TEXTS[key]) for _, key in sorted(saved_as.items())]
    assert list(raw_documents(Corpus(folder, encoding=named))) == expected
    assert list(lines_of(folder / "cp932", "list")) == TEXTS["cp932"]


def test_a_named_encoding_beats_the_guess_and_says_so(tmp_path, caplog):
    data = "\n".join(TEXTS["cp1251"]).encode("cp1251")
    assert read_text(saved(tmp_path, data), "latin-1") == data.decode("latin-1")
    assert "as asked, though it looks like cp1251" in caplog.text


@pytest.mark.parametrize(
    ("data", "named"),
    [
        ("é\nü\n".encode() + b"a \xff\n", None),
        ("é\rü\r".encode() + b"a \xff\r", None),
        ("é\nü\n東".encode()[:-1], None),
        (b"a\nb\ncaf\xe9\n", "utf-8"),
        ("東\n京\n".encode("cp932") + b"\x82 \n", "cp932"),
        ("a\nb\n".encode("utf-16") + b"\x00\xdc", None),
    ],
)
def test_undecodable_bytes_are_refused_with_their_line(tmp_path, data, named):
    with pytest.raises(InputError, match="line 3: has bytes that are not"):
        read_text(saved(tmp_path, data), named)


@pytest.mark.parametrize("line", [2, 400])
def test_a_stray_byte_in_raw_text_costs_one_character_and_is_told_once(tmp_path, caplog, small_blocks, line):
    lines = ["un café", *ENGLISH, "déjà vu"]
    lines[line - 1] = "stray \udce9 byte"
    corpus = Corpus(saved(tmp_path, "\n".join(lines).encode(errors="surrogateescape")))
    expected = [text.replace("\udce9", "\ufffd") for text in lines]
    assert list(raw_documents(corpus)) == list(raw_documents(corpus)) == expected
    assert [f"line {line}:" in message for message in caplog.messages] == [True]


def test_utf8_after_an_early_stray_byte_stays_utf8(tmp_path, caplog, small_blocks):
    data = b"a\ncaf\xe9\n" + "\n".join([*ENGLISH, "déjà vu"]).encode()
    assert list(raw_documents(saved(tmp_path, data))) == ["a", "café", *ENGLISH, "déjà vu"]
    assert "line 2: is not UTF-8" in caplog.text


def test_utf8_among_western_rows_is_pointed_out(tmp_path, caplog):
    read_text(saved(tmp_path, "\n".join(TEXTS["cp1252"]).encode("cp1252") + "\nun café".encode()))
    assert "parts of it look like UTF-8" in caplog.text


def test_a_large_folder_is_summed_up(tmp_path, caplog):
    folder = saved(tmp_path, {f"{'ab'[n % 2]}/{n}.txt": f"un café {n}".encode("cp1252") for n in range(50)})
    for work in (read, lambda path: list(raw_documents(path))):
        caplog.clear()
        work(folder)
        assert len(caplog.messages) == 6 and "45 more files were read as cp1252" in caplog.messages[-1]


@pytest.mark.parametrize(
    ("encoding", "found"),
    [("utf-8", ("utf-8", False)), ("utf-8-sig", ("utf-8", True)), ("utf-16", ("utf-16", True))],
)
def test_a_source_tells_how_it_was_saved(tmp_path, encoding, found):
    with closing(Source(saved(tmp_path, "café".encode(encoding)))) as source:
        assert (source.encoding, source.has_bom) == found


@pytest.mark.parametrize(("encoding", "stray"), [("cp932", 0x82), ("gbk", 0xFF), ("gbk", 0xE9), ("cp1253", 0x81)])
def test_a_stray_byte_does_not_spoil_the_guess(tmp_path, encoding, stray):
    texts = TEXTS[encoding] * 5
    path = saved(tmp_path, b"a\ncut " + bytes([stray, 10]) + "\n".join(texts).encode(encoding))
    assert list(raw_documents(path))[-len(texts) :] == texts
    with pytest.raises(InputError, match="line 2: has bytes that are not"):
        read_text(path)


@pytest.mark.parametrize(
    ("text", "encoding"), [("ログインできません", "cp932"), ("ﾊﾟｽﾜｰﾄﾞを忘れた", "cp932"), ("一直没收到", "gbk")]
)
def test_one_short_line_of_japanese_or_chinese(tmp_path, text, encoding):
    path = saved(tmp_path, f"{text}\n".encode(encoding))
    assert read_text(path) == read_text(path, encoding) == f"{text}\n"


@pytest.mark.parametrize(("named", "encoding"), [("cp1252", "cp1251"), ("cp1251", "cp1253"), ("cp1252", "gbk")])
def test_raw_text_is_not_read_as_nonsense_in_another_files_encoding(tmp_path, named, encoding):
    path = saved(tmp_path, "\n".join(TEXTS[encoding]).encode(encoding))
    assert list(raw_documents(Corpus(path, encoding=named))) == TEXTS[encoding]
