"""Running a network over many short texts: in batches of similar length, and never twice on the same text."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

Pieces = tuple[int, ...]  # a text's token ids
Batch = dict[str, Tensor]
BATCH_TOKENS = 1024
CACHED_TEXTS = 100_000


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """Equation 1: the mean of each text's token states, without its padding.

    >>> masked_mean(torch.tensor([[[1.0], [3.0], [99.0]]]), torch.tensor([[1, 1, 0]]))
    tensor([[2.]])
    """
    weights = mask.unsqueeze(-1).to(states.dtype)
    return (states * weights).sum(-2) / weights.sum(-2).clamp(min=1)


def pad(texts: Sequence[Sequence[int]], value: int, device: torch.device | None = None) -> tuple[Tensor, Tensor]:
    """Token ids and their mask, both (texts, longest).

    >>> pad([[5], [6, 7]], 0)
    (tensor([[5, 0],
            [6, 7]]), tensor([[1, 0],
            [1, 1]]))
    """
    longest = max(map(len, texts))
    ids = torch.tensor([[*text, *[value] * (longest - len(text))] for text in texts], device=device)
    lengths = torch.tensor([len(text) for text in texts], device=device)
    return ids, (torch.arange(longest, device=device) < lengths[:, None]).long()


def unpad(input_ids: Tensor, attention_mask: Tensor) -> list[Pieces]:
    lengths = attention_mask.sum(-1).tolist()
    return [tuple(ids[:length]) for ids, length in zip(input_ids.tolist(), lengths, strict=True)]


def similar_lengths(texts: Sequence[Pieces]) -> Iterator[list[int]]:
    """Positions of `texts`, longest first, in batches that padding grows by little."""
    batch: list[int] = []
    for position in sorted(range(len(texts)), key=lambda position: -len(texts[position])):
        longest = len(texts[batch[0]]) if batch else 0
        if longest * (len(batch) + 1) > BATCH_TOKENS or (len(batch) >= 4 and len(texts[position]) < 0.8 * longest):
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


def map_by_length(run: Callable[[list[Pieces]], Tensor], texts: Sequence[Pieces]) -> list[Tensor]:
    """What `run` gives for each text, in the order of `texts`."""
    results: dict[int, Tensor] = {}
    for batch in similar_lengths(texts):
        results.update(zip(batch, run([texts[position] for position in batch]), strict=True))
    return [results[position] for position in range(len(texts))]


def token_states(encoder: nn.Module, texts: Sequence[Pieces], pad_id: int) -> Tensor:
    """The encoder's last states, (texts, longest, hidden), with zeros for padding."""

    def run(batch: list[Pieces]) -> Tensor:
        ids, mask = pad(batch, pad_id, next(encoder.parameters()).device)
        return encoder(input_ids=ids, attention_mask=mask).last_hidden_state

    states = map_by_length(run, texts)
    return pad_sequence([rows[: len(text)] for rows, text in zip(states, texts, strict=True)], batch_first=True)


class OutputCache:
    """A network's latest outputs by text. It forgets them when the network's weights change or move."""

    def __init__(self) -> None:
        self.outputs: OrderedDict[Pieces, Tensor] = OrderedDict()
        self.weights: list[tuple[int, int]] = []

    def clear(self) -> None:
        self.outputs.clear()

    @torch.no_grad()
    def __call__(self, network: nn.Module, run: Callable[[list[Pieces]], Tensor], texts: Sequence[Pieces]) -> Tensor:
        weights = [
            (weight.data_ptr(), 0 if weight.is_inference() else weight._version) for weight in network.parameters()
        ]
        if weights != self.weights:
            self.clear()
            self.weights = weights
        unseen = [text for text in dict.fromkeys(texts) if text not in self.outputs]
        self.outputs.update(zip(unseen, map_by_length(run, unseen), strict=True))
        for text in texts:
            self.outputs.move_to_end(text)
        outputs = torch.stack([self.outputs[text] for text in texts])
        while len(self.outputs) > CACHED_TEXTS:
            self.outputs.popitem(last=False)
        return outputs
