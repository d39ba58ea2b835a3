import collections

import numpy as np
import pytest
from seqeval.metrics.sequence_labeling import get_entities

from fewlabel import Tagger
from fewlabel.text.sentences import Sentences
from tests.language import sample
from tests.oracles import enumerate_paths

WORDS = ["a", "b", "c", "d", "e", "f", "g", "h"]
SCHEMES = {
    "IOB2": "B-X I-X I-X B-X O B-Y I-Y O",
    "IOB1": "I-X I-X I-X B-X O I-Y I-Y I-X",
    "IO": "I-X I-X I-X O I-X I-Y I-Y O",
    "BIOES": "B-X I-X E-X S-X O B-Y E-Y O",
    "BILOU": "B-X I-X L-X U-X O B-Y L-Y O",
}


def entities(tags):
    return get_entities([tag.replace("L-", "E-").replace("U-", "S-") for tag in tags])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_tags_marginals_and_span_probabilities_match_enumeration(scheme):
    tagger = Tagger().fit([WORDS], [SCHEMES[scheme].split()])
    model, rng, n_spans = tagger.model_, np.random.default_rng(0), 0
    sentences = [rng.choice(WORDS, n).tolist() for n in (4, 4, 1, 3, 4, 2, 4, 4)]
    answers = (
        tagger.predict(sentences),
        tagger.predict_marginals(sentences),
        tagger.predict_spans(map(" ".join, sentences)),
    )
    assert tagger.scheme_ == scheme
    for tokens, tags, marginals, spans in zip(sentences, *answers, strict=True):
        ((_, scores),) = model.scorer.scored(model.scorer.features.encode(Sentences.of_lists([tokens])))
        paths, probabilities, _ = enumerate_paths(scores[:, : len(model.scheme.labels)], model.scorer.transitions)
        of_answer, of_tag, of_span = collections.Counter(), collections.Counter(), collections.Counter()
        for path, probability in zip(paths[probabilities > 0], probabilities[probabilities > 0], strict=True):
            written = tuple(model.scheme.spellings[model.scheme.write(path, np.array([0, len(path)]))])
            assert written not in of_answer  # each legal path is a different answer, with the same spans
            assert entities(written) == entities([model.scheme.labels[label] for label in path])
            of_answer[written] = probability
            of_tag.update(dict.fromkeys(enumerate(written), probability))
            of_span.update(dict.fromkeys(entities(written), probability))
        assert tuple(tags) == of_answer.most_common(1)[0][0]
        for t, token in enumerate(marginals):
            assert token == pytest.approx({tag: of_tag[t, tag] for tag in tagger.classes_}, abs=1e-5)
        found = {(span.label, span.start // 2, span.end // 2): span.confidence for span in spans}
        assert found == pytest.approx({span: of_span[span] for span in entities(tags)}, abs=1e-5)
        n_spans += len(spans)
    assert n_spans > 5


def test_offsets_count_characters_of_each_text(tagger):
    names = [row[-2] for row in sample(60, seed=5)[0] if "flew" in row]
    texts = ["", f"😀 é\u0301.\r\n\n  we flew to {names[0]} with\t{names[1]}. Fine", " ", f"shares of {names[2]} rose."]
    answers = tagger.predict_spans(texts)
    assert answers[0] == answers[2] == []
    assert {names[0], names[1]} <= {span.text for span in answers[1]}
    assert [(span.start, span.text) for span in answers[3]] == [(10, names[2])]
    assert all(text[s.start : s.end] == s.text for text, spans in zip(texts, answers, strict=True) for s in spans)


def test_confidence_is_near_the_share_of_spans_that_are_right():
    tagger, (sentences, tags) = Tagger().fit(*sample(80, seed=1)), sample(400, seed=3)
    right, confidences = [], []
    for tokens, gold, spans in zip(sentences, tags, tagger.predict_spans(map(" ".join, sentences)), strict=True):
        truth = {(kind, " ".join(tokens[first : last + 1])) for kind, first, last in get_entities(gold)}
        right += [(span.label, span.text) in truth for span in spans]
        confidences += [span.confidence for span in spans]
    assert np.mean(confidences) == pytest.approx(np.mean(right), abs=0.1)
