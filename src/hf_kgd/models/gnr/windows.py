"""Runs an encoder over (question, words) pairs of any length, in overlapping windows and tight batches."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from .query import NOTHING, Requested

_TOKENS_PER_BATCH = 4096
_PADDING_PER_BATCH = 48  # about what one more call of a small encoder costs on a CPU, in tokens


class Windows(NamedTuple):
    """Tokenized windows, and for each the number of the pair that it is cut from."""

    encodings: list[Any]
    owners: list[int]


class WindowOutput(NamedTuple):
    """What the encoder made of one window.

    Attributes:
        logits: the named outputs, stacked along the last dimension.
        hidden_states: `(tokens, hidden)` for each layer, if requested.
        attentions: `(heads, tokens, tokens)` for each layer, if requested.
    """

    logits: Tensor
    hidden_states: list[Tensor]
    attentions: list[Tensor]


def check_fit(tokenizer: PreTrainedTokenizerBase, question: str, size: int) -> None:
    """A question may fill half of a window."""
    if len(question.encode()) < size // 2:  # a token holds at least a byte
        return
    tokens = tokenizer(question, add_special_tokens=False, split_special_tokens=True, verbose=False).input_ids
    if len(tokens) > size // 2:
        raise ValueError(f"The question has {len(tokens)} tokens and this model takes {size // 2}: shorten it.")


def cut_windows(tokenizer: PreTrainedTokenizerBase, questions: list[str], texts: list[str], size: int) -> Windows:
    for question in set(questions):
        check_fit(tokenizer, question, size)
    batch = tokenizer(
        questions,
        texts,
        max_length=size,
        stride=size // 4,
        truncation="only_second",
        return_overflowing_tokens=True,
        split_special_tokens=True,
    )
    return Windows(batch.encodings, batch["overflow_to_sample_mapping"])


def run_windows(encoder: PreTrainedModel, windows: Windows, outputs: Sequence[str]) -> list[Tensor]:
    """For each window, the encoder's `outputs` stacked along the last dimension."""
    return [output.logits for output in encode_windows(encoder, windows, outputs, NOTHING)]


def encode_windows(
    encoder: PreTrainedModel, windows: Windows, outputs: Sequence[str], requested: Requested
) -> list[WindowOutput]:
    options = {"output_hidden_states": requested.hidden_states, "output_attentions": requested.attentions}
    fields = {"input_ids": ("ids", encoder.config.pad_token_id or 0), "attention_mask": ("attention_mask", 0)}
    if getattr(encoder.config, "type_vocab_size", 0) > 1:
        fields["token_type_ids"] = ("type_ids", 0)
    results: dict[int, WindowOutput] = {}
    for batch in tight_batches([len(encoding) for encoding in windows.encodings]):
        inputs = {}
        for name, (field, padding) in fields.items():
            rows = [torch.tensor(getattr(windows.encodings[window], field)) for window in batch]
            inputs[name] = pad_sequence(rows, batch_first=True, padding_value=padding).to(encoder.device)
        with eager_attention(encoder) if requested.attentions else nullcontext():
            output = encoder(**inputs, **options, return_dict=True)
        logits = torch.stack([output[name] for name in outputs], dim=-1).float()
        for place, window in enumerate(batch):
            tokens = len(windows.encodings[window])
            results[window] = WindowOutput(
                logits[place],
                [layer[place, :tokens] for layer in output.hidden_states or ()],
                [layer[place, :, :tokens, :tokens] for layer in output.attentions or ()],
            )
    return [results[window] for window in range(len(results))]


@contextmanager
def eager_attention(encoder: PreTrainedModel) -> Iterator[None]:
    """The faster kernels never compute the attention weights."""
    before = encoder.config._attn_implementation
    encoder.set_attn_implementation("eager")
    try:
        yield
    finally:
        encoder.set_attn_implementation(before)


def join_hidden_states(rows: list[list[WindowOutput]]) -> tuple[Tensor, ...]:
    """`(rows, tokens, hidden)` for each layer: a row's windows one after another, then zeros."""
    joined = [map(torch.cat, zip(*(window.hidden_states for window in row), strict=True)) for row in rows]
    return tuple(pad_sequence(list(layer), batch_first=True) for layer in zip(*joined, strict=True))


def join_attentions(rows: list[list[WindowOutput]]) -> tuple[Tensor, ...]:
    """`(rows, heads, tokens, tokens)` for each layer, with a block on the diagonal for each of a row's windows."""
    joined = [map(_block_diagonal, zip(*(window.attentions for window in row), strict=True)) for row in rows]
    layers = []
    for layer in zip(*joined, strict=True):
        tokens = max(weights.shape[-1] for weights in layer)
        layers.append(torch.stack([pad(weights, (0, tokens - weights.shape[-1]) * 2) for weights in layer]))
    return tuple(layers)


def _block_diagonal(windows: Sequence[Tensor]) -> Tensor:
    return torch.stack([torch.block_diag(*head) for head in zip(*windows, strict=True)])


def tight_batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Indices in groups of similar length.

    >>> list(tight_batches([30, 300, 34, 290]))
    [[1, 3], [2, 0]]
    """
    batch: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batch:
            padding += lengths[batch[0]] - lengths[index]
            if padding > _PADDING_PER_BATCH or (len(batch) + 1) * lengths[batch[0]] > _TOKENS_PER_BATCH:
                yield batch
                batch, padding = [], 0
        batch.append(index)
    yield batch


def word_logits(encodings: list[Any], logits: list[Tensor], offsets: np.ndarray) -> Tensor:
    """`(words, 2)`: the start logit of each word's first token and the end logit of its last.

    `encodings` are the windows of one text, and `offsets` its words' characters. A token that is in two windows is
    taken from the one where it is further from the edge.
    """
    spans, centrality, rows = [], [], []
    for encoding, window_logits in zip(encodings, logits, strict=True):
        inside = [token for token, part in enumerate(encoding.sequence_ids) if part == 1]
        inside = inside or [len(encoding) - 1]  # the tokenizer dropped every character
        spans.append(np.array(encoding.offsets)[inside])
        centrality.append(np.minimum(np.arange(len(inside)), np.arange(len(inside))[::-1]))
        rows.append(window_logits[inside])
    starts, ends = np.concatenate(spans).T
    # Only copies in other windows compete: the bytes of one character share their span, and keep their order.
    windows = np.arange(len(spans)).repeat([len(span) for span in spans])
    _, group = np.unique(np.stack([starts, ends]), axis=1, return_inverse=True)
    by_centrality = np.argsort(np.concatenate(centrality), kind="stable")
    best_window = np.zeros(group.max() + 1, np.int64)
    best_window[group[by_centrality]] = windows[by_centrality]
    tokens = np.flatnonzero(best_window[group] == windows)
    tokens = tokens[np.argsort(group[tokens], kind="stable")]

    first = tokens[ends[tokens].searchsorted(offsets[:, 0], side="right").clip(max=len(tokens) - 1)]
    last = tokens[(starts[tokens].searchsorted(offsets[:, 1]) - 1).clip(min=0)]
    token_logits = torch.cat(rows)
    return torch.stack([token_logits[first, 0], token_logits[last, 1]], dim=1)
