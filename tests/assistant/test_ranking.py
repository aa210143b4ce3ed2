import numpy as np
import pytest
import torch
from tiny_gnr import QUESTION, READERS, STORY, make_pipeline

from hf_kgd.assistant.indexing.terms import terms
from hf_kgd.assistant.ranking.cells import pick_cell
from hf_kgd.assistant.ranking.prior import add_history
from hf_kgd.assistant.ranking.retriever import retrieve
from hf_kgd.assistant.ranking.search import PASSAGE_BEAM, SENTENCE_BEAM
from hf_kgd.assistant.ranking.superseded import is_superseded
from hf_kgd.assistant.ranking.window import best_window
from hf_kgd.documents.sentences import split_sentences

CRATES = "\n\n".join(f"## Crate {n}\n\nThe fox sleeps in crate {n}. It is red. The hen is old." for n in range(60))


def ranker_of(assistant):
    return assistant._router.rankers("", assistant._thread)[0]


def query_of(assistant, line):
    return ranker_of(assistant).understand(line, assistant._thread)


def retrieved(assistant, query):
    return retrieve(query, assistant._index, ranker_of(assistant).shelf)


def test_one_softmax_covers_every_path_and_no_answer(about, gnr_parts):
    assistant = about(CRATES, reader=make_pipeline("transformer", gnr_parts))
    ranker = ranker_of(assistant)
    ranking = ranker.search(ranker.candidates(query_of(assistant, "Where does the fox sleep?")))
    beam = [hit for hit in ranking.hits if hit.is_reranked]
    odds = [np.exp(ranker.scorers["path"](hit.features | hit.sentences)) for hit in beam]
    np.testing.assert_allclose(ranking.probabilities[: len(beam)], odds / (1 + np.sum(odds)))
    assert sum(ranking.window.values()) == pytest.approx(max(map(sum, ranking.probabilities)))
    assert len(beam) <= PASSAGE_BEAM.width < len(ranking.hits)
    assert sum(hit.sentences["sentence_reranker_seen"].sum() for hit in beam) <= SENTENCE_BEAM.width


def test_meaning_finds_a_passage_that_shares_no_word_with_the_line(about):
    assistant = about(CRATES + "\n\n## Newt\n\nNewt")
    query = query_of(assistant, "zzz")
    query.question.vector[:] = ranker_of(assistant).shelf.encoder(["Newt: Newt"])[0]
    assert retrieved(assistant, query)[0].entry.passage.text == "Newt"


def test_the_last_passage_is_a_candidate_and_the_gate_scales_its_history(about):
    assistant = about(CRATES)
    assistant.reply("Tell me more.")
    query = query_of(assistant, "zzz")
    [hit] = [hit for hit in retrieved(assistant, query) if hit.entry.passage.headings == ("Crate 0",)]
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


@pytest.mark.parametrize(
    ("sentence", "old", "new"),
    [
        ("Rent was 700 a month, but it is now 800.", "700", "800"),
        ("The chair is Bo Lind (formerly Ada Voss).", "Ada Voss", "Bo Lind"),
        ("The limit was raised from 20 to 30 kg.", "20", "30 kg"),
        ("We used to meet in York; we meet in Hull.", "York", "Hull"),
    ],
)
def test_a_value_that_no_longer_holds_answers_only_a_question_about_the_past(sentence, old, new):
    def superseded(question, value):
        return is_superseded(question, sentence, sentence.index(value), sentence.index(value) + len(value))

    assert (superseded("What is it?", old), superseded("What is it?", new)) == (True, False)
    assert not superseded("What was it?", old)


def test_the_first_passage_moves_across_a_cut_to_hold_a_likely_sentence(about):
    assistant = about(" ".join(f"The fox sleeps in crate {n} of the old barn." for n in range(40)))
    ranking = ranker_of(assistant).candidates(query_of(assistant, "fox"))
    ranking.hits.sort(key=lambda hit: hit.entry.id)
    first, second = ranking.probabilities = [np.zeros(len(hit.entry.passage.nodes)) for hit in ranking.hits]
    first[-1] = 0.5
    assert [place.node for place in best_window(ranking)] == list(ranking.hits[0].entry.passage.nodes)
    second[1] = 0.3
    start, *_, end = window = best_window(ranking)
    assert sum(window.values()) == 0.8 and end.node.sentence.end - start.node.sentence.start <= 1000


@pytest.mark.parametrize(
    ("question", "cell"),
    [
        ("What was the rent in 2018?", "7"),
        ("rent 2019", "9"),
        ("In which city is the rent paid?", "Hull"),
        ("rent?", None),
        ("Who pays rent?", None),
    ],
)
def test_the_column_that_a_question_names_picks_the_cell(question, cell):
    [row] = split_sentences("| Cost | 2019 | 2018 | City |\n|-|-|-|-|\n| Rent | 9 | 7 | Hull |", markdown=True)
    picked = pick_cell(terms(question), row, None)
    assert (picked and row.plain[slice(*picked)]) == cell
