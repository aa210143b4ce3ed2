import numpy as np
import pytest
import torch
from tiny_gnr import QUESTION, READERS, STORY, make_pipeline

from hf_kgd.assistant.ranking.prior import add_history
from hf_kgd.assistant.ranking.retriever import retrieve
from hf_kgd.assistant.ranking.search import PASSAGE_BEAM, SENTENCE_BEAM
from hf_kgd.assistant.understanding.query import understand

CRATES = "\n\n".join(f"## Crate {n}\n\nThe fox sleeps in crate {n}. It is red. The hen is old." for n in range(60))


def query_of(assistant, line):
    return understand(line, assistant._thread, assistant._index, assistant._encoder)


def test_one_softmax_covers_every_path_and_no_answer(about, gnr_parts):
    assistant = about(CRATES, reader=make_pipeline("transformer", gnr_parts))
    ranker = assistant._ranker
    ranking = ranker.search(ranker.candidates(query_of(assistant, "Where does the fox sleep?")))
    beam = [hit for hit in ranking.hits if hit.is_reranked]
    odds = [np.exp(ranker.scorers["path"](hit.features | hit.sentences)) for hit in beam]
    np.testing.assert_allclose(ranking.probabilities[: len(beam)], odds / (1 + np.sum(odds)))
    assert ranking.confidence == pytest.approx(max(map(sum, ranking.probabilities)))
    assert len(beam) <= PASSAGE_BEAM.width < len(ranking.hits)
    assert sum(hit.sentences["sentence_reranker_seen"].sum() for hit in beam) <= SENTENCE_BEAM.width


def test_meaning_finds_a_passage_that_shares_no_word_with_the_line(about):
    assistant = about(CRATES + "\n\n## Newt\n\nNewt")
    query = query_of(assistant, "zzz")
    query.question.vector[:] = assistant._encoder(["Newt: Newt"])[0]
    assert retrieve(query, assistant._index)[0].entry.passage.text == "Newt"


def test_the_last_passage_is_a_candidate_and_the_gate_scales_its_history(about):
    assistant = about(CRATES)
    assistant.reply("Tell me more.")
    query = query_of(assistant, "zzz")
    [hit] = [hit for hit in retrieve(query, assistant._index) if hit.entry.passage.headings == ("Crate 0",)]
    for follow_up in (0.0, 0.8):
        add_history(query, hit, follow_up)
        assert (hit.features["same_passage"], hit.features["next_passage"]) == (follow_up, 0)
        assert hit.sentences["last_source"].tolist() == [follow_up, 0, 0]
        assert hit.sentences["next_sentence"].tolist() == [0, follow_up, 0]


@pytest.mark.parametrize("reader", READERS)
@torch.no_grad()
def test_spans_by_sentence_are_the_best_of_all_by_brute_force(gnr_parts, reader):
    pipe = make_pipeline(reader, gnr_parts)
    [query] = pipe.processor(QUESTION, STORY)["queries"]
    spans, odds = pipe.model.spans_by_sentence(query, width=10_000)
    reach = query.context.reach[query.context.word_sentences]
    assert sorted(map(tuple, spans.tolist())) == [(a, b) for a in range(len(reach)) for b in range(a, reach[a])]
    assert odds.tolist() == sorted(odds.tolist(), reverse=True)
    assert pipe.model.spans_by_sentence(query)[0][:3].tolist() == spans[:3].tolist()
