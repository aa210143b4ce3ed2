"""The forms of input that the pipeline and the processor take."""

from itertools import count, islice

import datasets
import pytest
from tiny_skt import build, random_rows
from transformers.pipelines.pt_utils import KeyDataset

import hf_kgd
from hf_kgd.models.skt.dialogue_inputs import dialogues_of
from hf_kgd.models.skt.dialogue_rows import parse_dialogue

DOCUMENTS = [{"title": "ant", "text": "red fox runs. old owl sleeps."}, {"text": "blue jay"}, "tall gnu"]


@pytest.fixture(scope="module")
def pipe(skt_parts):
    model, processor = build(skt_parts, "options")
    return hf_kgd.SKTPipeline(model=model, processor=processor, device="cpu")


def chat(*said):
    return [{"role": role, "content": content} for role, content in said]


def row(*pairs, pool=DOCUMENTS):
    return {"turns": [{"user": user, "response": response, "knowledge": pool} for user, response in pairs]}


def test_every_collection_of_rows_gives_the_results_of_the_list(pipe):
    rows = random_rows(3)
    table, expected = datasets.Dataset.from_list(rows), pipe(rows)
    assert pipe(table) == pipe(table[:]) == pipe(table["turns"]) == expected
    assert list(table.map(lambda batch: {"result": pipe(batch)}, batched=True)["result"]) == expected
    for lazy in KeyDataset(table, "turns"), table.to_iterable_dataset(), iter(rows):
        assert list(pipe(lazy, batch_size=8)) == expected
    assert len(pipe(KeyDataset(table, "turns"))) == 3


@pytest.mark.parametrize(("batch_size", "read"), [(None, 3), (2, 4)])
def test_a_generator_is_read_only_as_results_are_asked_for(pipe, batch_size, read):
    numbers = count()
    results = pipe((row(("ant", None)) for _ in numbers), batch_size=batch_size, generate=False)
    assert len(list(islice(results, 3))) == 3
    assert next(numbers) == read


def test_a_chat_gives_the_result_of_its_row(pipe):
    messages = chat(("user", "ant"), ("assistant", "blue jay"), ("user", "owl"))
    expected = pipe(row(("ant", "blue jay"), ("owl", None)))
    assert pipe(messages, documents=DOCUMENTS) == expected
    assert pipe({"messages": messages, "documents": DOCUMENTS}) == expected


@pytest.mark.parametrize(
    ("said", "pairs"),
    [
        ([("system", "Be kind."), ("user", "ant")], [("ant", None)]),
        ([("assistant", "bee"), ("user", "ant")], [("", "bee"), ("ant", None)]),
        ([("user", [{"type": "text", "text": "ant"}, {"type": "text", "text": "bee"}])], [("ant\nbee", None)]),
        ([("user", "ant"), ("system", "Be kind."), ("user", "bee")], [("ant\nbee", None)]),
    ],
)
def test_messages_become_turns(said, pairs):
    assert list(dialogues_of(chat(*said), DOCUMENTS)) == [parse_dialogue(row(*pairs))]


def test_several_chats_share_their_documents_or_have_their_own(pipe):
    chats = [chat(("user", "ant")), chat(("user", "owl"))]
    assert pipe(chats, documents=DOCUMENTS) == pipe([row(("ant", None)), row(("owl", None))])
    assert pipe(chats, documents=[DOCUMENTS, []]) == pipe([row(("ant", None)), row(("owl", None), pool=[])])


@pytest.mark.parametrize(
    ("inputs", "documents", "message"),
    [
        (chat(("user", "ant")), None, "needs a list of documents"),
        (chat(("user", "ant")), "red fox", "needs a list of documents"),
        (chat(("user", "ant")), ["bee", {"content": "cat"}], "document 2 must be text"),
        (chat(("user", "ant"), ("assistant", "bee")), [], "must end with the user's message"),
        (chat(("user", "ant"), ("tool", "bee")), [], 'message 2: "role" must be'),
        ([chat(("user", "ant")), chat(("user", [{"type": "image"}]))], [], 'row 2: message 1: "content" must be'),
        ([chat(("user", "ant"))] * 2, [["bee"]], "more chats than"),
        ([chat(("user", "ant"))], [["bee"], []], "2 lists of documents for 1 chats"),
        (row(("ant", None)), ["bee"], "goes with chat messages"),
        ([{}], None, "row 1: a dialogue needs"),
        ("Who built it?", None, "needs a list of turns"),
        (None, None, "is no dialogue"),
    ],
)
def test_bad_input_is_told_its_mend(pipe, inputs, documents, message):
    with pytest.raises(ValueError, match=message):
        list(pipe(inputs, documents=documents))
