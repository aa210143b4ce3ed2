"""Every architecture, tiny, with what the common model tests need to know of it."""

from collections.abc import Callable
from typing import NamedTuple

import tiny_deeptype
import tiny_gnr
import tiny_skt
from tiny_runs import linked_rows

# A softmax ignores what is added to all of its inputs, so these weights cannot have a gradient.
KEY_BIASES = r"\.(key|k_proj)\.bias$"  # the same term in every score of a query
READER_BIASES = (
    r"reranker\.classifier\.bias$",  # the same term in every sentence's score
    r"encoder\.qa_outputs\.bias$",  # These two cancel where a word's logit is measured from the first token's.
    r"reader\.encoder\..*\.layer\.0\.output\.LayerNorm\.bias$",
)


class Task(NamedTuple):
    """What the architectures of one model type share."""

    rows: list[dict]  # labelled, and of uneven shapes
    unlabelled: Callable[[dict], dict]
    with_word: Callable[[dict, str], dict]  # puts a word where the encoder reads it
    loss_is_mean_of_rows: bool = True


class Architecture(NamedTuple):
    task: Task
    build: Callable  # from a function that gives pytest's fixtures by name, to a model and its processor
    has_attention: bool = True
    without_gradient: tuple[str, ...] = (KEY_BIASES,)


DIALOGUE = Task(
    tiny_skt.random_rows(5),
    lambda row: tiny_skt.unanswered({"turns": row["turns"][:1]}),
    lambda row, word: {"turns": [{**turn, "user": f"{turn['user']} {word}"} for turn in row["turns"]]},
)
QUESTIONS = Task(
    [*tiny_gnr.make_rows(4), *tiny_gnr.make_rows(1, seed=1, unanswerable=1.0)],
    lambda row: {"question": row["question"], "context": row["context"]},
    lambda row, word: {**row, "question": f"{word} {row['question']}"},
)
LINKING = Task(
    linked_rows(5, seed=0),
    lambda row: {**row, "mentions": [{"start": m["start"], "end": m["end"]} for m in row["mentions"]]},
    lambda row, word: {**row, "text": row["text"] + word},
    loss_is_mean_of_rows=False,  # It is the mean over mentions.
)


def skt(kind="paper", **settings):
    return lambda fixture: tiny_skt.build(fixture("skt_parts"), kind, **settings)


def gnr(reader):
    def build(fixture):
        pipe = tiny_gnr.make_pipeline(reader, fixture("gnr_parts"), learn_no_answer=True)
        return pipe.model, pipe.processor

    return build


def deeptype(classifier):
    def build(fixture):
        folder = fixture("tmp_path_factory").mktemp(classifier)
        return tiny_deeptype.make_parts(classifier, folder, ranking_loss_weight=1.0)

    return build


ARCHITECTURES = {
    "skt-paper": Architecture(DIALOGUE, skt()),
    "skt-transformer-memnet": Architecture(
        DIALOGUE, skt(encoder_type="transformer", selector="memnet", copy_mechanism=False, teacher_forcing=True)
    ),
    "skt-gru-postks": Architecture(
        DIALOGUE, skt(encoder_type="gru", selector="postks", knowledge_loss_weight=0.0), has_attention=False
    ),
    "skt-no-selector": Architecture(DIALOGUE, skt(encoder_type="transformer", selector="none")),
    "skt-preset": Architecture(DIALOGUE, skt("options")),
    "skt-chat-postks": Architecture(DIALOGUE, skt("chat", selector="postks")),
    "gnr-bilstm": Architecture(QUESTIONS, gnr("bilstm"), has_attention=False),
    "gnr-transformer": Architecture(QUESTIONS, gnr("transformer"), without_gradient=(KEY_BIASES, *READER_BIASES)),
    "deeptype-bilstm": Architecture(LINKING, deeptype("bilstm"), has_attention=False),
    "deeptype-encoder": Architecture(LINKING, deeptype("encoder")),
}
