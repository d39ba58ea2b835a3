"""What `predict` takes for plain text, and what for columns or a table."""

from pathlib import Path

import pytest

from fewlabel.io.readers.opening import opened
from fewlabel.io.readers.options import CLASSIFICATION, TAGGING, Purpose, ReadOptions
from tests.readers.files import saved

TAGS = frozenset({"O", "B-PER", "I-PER", "B-LOC", "IN", "NNP"})
PLAIN = {
    "the sample": (Path(__file__).parents[1] / "inputs" / "files" / "short-lines.txt").read_text("utf-8"),
    "one word a line": "refund\nbroken\nthanks\n",
    "names": "Ada\nBo\nCy\nDagny\n",
    "a heading and its list": "Fruit\napples\npears\n",
    "names in groups": "Oslo\nBergen\n\nParis\nLyon\n\nRome\nMilan\n",
    "words in groups": "apples\npears\n\nmilk\neggs\n\nsoap\nsponges\n",
    "answers": "yes\nno\nyes\n\nno\nno\n\nyes\nmaybe\n" * 5,
    "a survey with a puzzled answer": "fine\n?\n" + "good\nbad\nok\nslow\n",
    "places that come again": "".join(f"Town{n % 12}\n" + "\n" * (n % 5 == 4) for n in range(40)),
    "full names": "Ada Byron\nBo Diddley\n\nCy Young\nDee Snider\nEd Wood\n",
    "names in capitals": "Ada BYRON\nBo DIDDLEY\n\nCy YOUNG\nDee SNIDER\nEd WOOD\n",
    "names with initials": "Ada B\nBo O\nCy I\nDee S\n",
    "surnames first": "Byron, Ada\nDiddley, Bo\nYoung, Cy\n",
    "towns that come again": "Austin TX\nBoston MA\nAustin TX\n\n"
    + "".join(f"Town{n} CO\n\nGary IN\n" for n in range(12)),
    "towns in one state": "Gary IN\nMuncie IN\nKokomo IN\n",
    "roads": "Take I-95\nAvoid I-80\nJoin I-10\n",
    "words like tags": "send E-mail\nmake U-turn\ntake S-Bahn\n",
    "orders": "apples 3\npears 12\n\nmilk 1\neggs 6\nsoap 2\n",
    "addresses": "12 Elm Street\nTroy NY\n\n3 Oak Avenue\nReno NV\n",
    "mail addresses": "ada@example.org\nbo@example.org\n\ncy@example.org\ndee@example.org\n",
    "pairs with tabs": "Oslo\tNorway\nParis\tFrance\nRome\tItaly\n",
    "a numbered list": "1\tapples\n2\tpears\n3\tmilk\n",
    "a poem": "Rain falls\nsoftly down\nover town\n\nNight comes\nslowly in\nonce more\n",
    "clauses": "If it rains today, stay in\nWhen you are ready, call me\nAs far as I know, no\n",
    "clauses typed in haste": "if it rains today,stay\nwhen you are ready,call\nas far as I know,no\n",
    "sums": "They paid us 1,200 euros\nWe owe them 3,400 euros\nIt costs about 1,200 euros\n",
    "a log": "".join(f"2024-05-01 10:00:0{n},12{n} INFO the server has started\n" for n in range(5)),
    "a log with levels": "".join(f"[INFO] worker {n} started\n[WARN] worker {n} stalled\n" for n in range(5)),
    "a log with keys": "".join(f"10:0{n}\tlevel=info\tuser=ada\n" for n in range(5)),
    "braces": "{name} has joined\n{name} has left\n",
    "chat": "Ada: hi\nBo: hello\n\nAda: bye\nBo: ciao\nCy: OK\n",
    "hashtags": "#fail\n#refund\n\n#thanks\n#great\n",
    "bullets": "- apples\n- pears\n\n- milk\n- eggs\n- soap\n",
    "a line that starts like a header": "Message, from Ada\nPlease call, when you can\n",
    "lists with headings": "Fruit\napples\npears\n\nDrinks\nmilk\ntea\n\nHome\nsoap\nsponges\n",
    "indented lines": "\tAda went to Oslo today\n\tBo went to Rome today\n\tCy stayed at home today\n",
    "a log that starts with JSON": '{"event": "start"}\n2024-01-01 Ada logged in\n2024-01-01 Bo logged out\n',
    "a quote in brackets": '["Never"] said Ada\nBo agreed\n',
    "Japanese places": "東京\n大阪\n\n京都\n札幌\n",
}
QUERIES = "a cheap place to eat near me", "is there a place with a bar", "any place to park near the pier"
COLUMNS = {
    "one sentence": "Ada\nflew\nhome\n.\n",
    "two sentences": "Ada\nflew\n\nBo\nsang\n",
    "small letters": "".join(query.replace(" ", "\n") + "\n\n" for query in QUERIES),
    "a document mark": "-DOCSTART-\n\nADA\nFLEW\n",
    "Japanese words": "東京\nへ\n行く\n。\n\n大阪\nに\n住む\n。\n",
    "span tags": "Ada B-PER\nByron I-PER\n",
    "tags of another model": "aspirin B-drug\nhelps O\n",
    "nothing but O": "it O\nrains O\n",
    "parts of speech": "Ada NNP\nflew VBD\nhome NN\n\nBo NNP\nsang VBD\n",
    "features with tabs": "Ada\tNNP\nflew\tVBD\n",
    "lemmas": "Dogs dog\nbark bark\n. .\n\nCats cat\nsleep sleep\n. .\n",
    "Japanese parts of speech": "東京 名詞\nへ 助詞\n行く 動詞\n。 記号\n",
    "tags still to come": "Ada _\nflew _\n",
    "numbered tokens": "1\tAda\n2\tflew\n\n1\tBo\n2\tsang\n",
}


def description(path, task=TAGGING):
    with opened(path, ReadOptions(purpose=Purpose.TO_PREDICT, task=task, tags=TAGS)) as reading:
        return reading.description


@pytest.mark.parametrize("kind", PLAIN)
def test_a_plain_file_stays_plain_text(tmp_path, kind):
    for name in ("data", "data.txt"):
        for task in (TAGGING, CLASSIFICATION):
            assert description(saved(tmp_path, PLAIN[kind], name), task) == "plain text"


@pytest.mark.parametrize("kind", COLUMNS)
def test_columns_stay_columns(tmp_path, kind):
    assert description(saved(tmp_path, COLUMNS[kind], "data.txt")) == "CoNLL columns"


def test_a_table_with_no_header_is_known_by_its_ids(tmp_path):
    assert description(saved(tmp_path, "".join(f"{n},the app will not open\n" for n in range(3)))) == "CSV"
