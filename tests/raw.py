from contextlib import contextmanager

from fewlabel.corpus.engine import Threads
from fewlabel.corpus.sharding import tokenise
from fewlabel.corpus.shards import Shards
from fewlabel.corpus.source import as_source
from fewlabel.corpus.workspace import workspace
from fewlabel.text.tokenizer import Tokenizer


@contextmanager
def sharded(raw):
    with workspace("test", None) as work:
        yield Shards(tokenise(as_source(raw), Tokenizer(), work, 2), Threads(2), work)
