import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabel.text.conventions import learn_tokenizer
from fewlabel.text.sentences import Sentences
from fewlabel.text.tokenizer import Tokenizer

NEWS = "The U.S. does n't like Gov. Bo 's well-known plan .|It cost $ 1,000.50 ( net ) .|No , he said no ."
SCIENCE = "IL - 2 rose ( p < 0 . 05 ) in well - fed , drug - free rats .|Crohn ' s disease , e . g . here ."
POSTS = "@bo don't go :) #sad #tired !!!|see http://a.example/x?y=1 #news !!! So good . Really .|it's late !!! Go"
ADDRESSES = "1 Elm St., Troy, NY 12180|2 N. Oak Ave., Reno, NV|P.O. Box 7, Gary, IN"
FRENCH = "L' eau d' ici est bonne .|Aujourd'hui il pleut ."
JAPANESE = "私 は 東京 へ 行き まし た 。|東京 大学 は 大きい 。"


def learn(labelled):
    return learn_tokenizer(Sentences.of_lists([sentence.split(" ") for sentence in labelled.split("|")]))


def cut(tokenizer, text):
    _, begins, ends, starts = tokenizer.cut(text)
    tokens = [text[begin:end] for begin, end in zip(begins, ends, strict=True)]
    return "|".join(" ".join(tokens[begin:end]) for begin, end in itertools.pairwise(starts))


@pytest.mark.parametrize(
    ("labelled", "text", "expected"),
    [
        (NEWS, "We can’t go. They'll pay $2,500.75!", "We ca n’t go .|They 'll pay $ 2,500.75 !"),
        (
            NEWS,
            "Gov. O'Neill's U.K.-born son (Mr. J. Li) DIDN'T.",
            "Gov. O'Neill 's U.K.-born son ( Mr. J. Li ) DID N'T .",
        ),
        (NEWS, 'He said "Stop." Then... a self-made man', 'He said " Stop . "|Then ... a self-made man'),
        (NEWS, '"Why?" she asked.\n\n  Next line', '" Why ? " she asked .|Next line'),
        (NEWS, "हिन्दी भाषा है। दूसरा", "हिन्दी भाषा है ।|दूसरा"),
        (SCIENCE, "TNF-alpha fell 3.5% in Still's disease.", "TNF - alpha fell 3 . 5 % in Still ' s disease ."),
        (
            POSTS,
            "@al can't!!! Ok. See https://b.example/a-b, :) #ok",
            "@al can't !!! Ok . See https://b.example/a-b , :) #ok",
        ),
        (ADDRESSES, "9 S. Pine Rd., Ames, IA 50010-1234", "9 S. Pine Rd., Ames, IA 50010-1234"),
        (FRENCH, "Aujourd'hui l’homme qu'il voit.", "Aujourd'hui l’ homme qu' il voit ."),
        (JAPANESE, "東京は大きい。大学へ行きました。", "東京 は 大きい 。|大学 へ 行き まし た 。"),
    ],
)
def test_prose_is_cut_as_the_labelled_data_was(labelled, text, expected):
    tokenizer = learn(labelled)
    assert cut(tokenizer, text) == expected
    assert Tokenizer.from_dict(tokenizer.as_dict()) == tokenizer


TOKENIZERS = [learn(labelled) for labelled in (NEWS, SCIENCE, POSTS, ADDRESSES, FRENCH, JAPANESE)]
PIECES = st.sampled_from([*"aB1.,'’-:/@#!\" \n東京\u0301😀", "n't", "://", "l'", "\U000e0041"])


@given(st.lists(PIECES).map("".join), st.sampled_from(TOKENIZERS))
def test_tokens_cover_all_but_the_spaces_in_order(text, tokenizer):
    sentences = cut(tokenizer, text).split("|")
    assert "".join(sentences).replace(" ", "") == "".join(text.split())
    assert all(sentences) or not text.strip()
