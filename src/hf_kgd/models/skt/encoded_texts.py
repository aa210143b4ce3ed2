"""A batch's distinct texts, as the selector and the copy decoder ask for them."""

from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput

from .encoders import SentenceEncoder
from .encoding import unpad


class EncodedTexts:
    """H and h of equation 1, by row of `input_ids`. A text is encoded only when it is asked for.

    While the encoder trains, the token states behind the vectors are kept for the decoder. Otherwise the vectors come
    from the encoder's cache, and only the few texts that the decoder reads are encoded again.
    """

    def __init__(self, encoder: SentenceEncoder, network: PreTrainedModel, ids: Tensor, mask: Tensor) -> None:
        self.encoder, self.network, self.padded_ids, self.mask = encoder, network, ids, mask
        self.ids = unpad(ids, mask)
        self.trains = encoder.trains(network)
        self._states: Tensor | None = None
        if self.trains:
            encoder.cache.clear()

    def record(self, **wanted: Any) -> BaseModelOutput:
        """The encoder's `hidden_states` or `attentions`, as `wanted`. For those it reads all texts in one batch."""
        if not wanted:
            return BaseModelOutput()
        output = self.network(input_ids=self.padded_ids, attention_mask=self.mask, **wanted)
        if self.trains:
            self._states = output.last_hidden_state * self.mask.unsqueeze(-1)
        return output

    def vectors(self, *rows: Tensor) -> list[Tensor]:
        """For each tensor of rows, their vectors h, (*rows.shape, hidden)."""
        texts = self.ids[: 1 + max(int(part.max()) for part in rows)]  # The rest are the reranker's.
        if self.trains:
            if self._states is None:
                self._states = self.encoder.states(self.network, texts)
            count, length, _ = self._states.shape
            vectors = self.encoder.pool(self._states, self.mask[:count, :length])
        else:
            vectors = self.encoder.cache(self.network, partial(self.encoder.encode, self.network), texts)
        return [vectors[part] for part in rows]

    def states(self, rows: Tensor) -> Tensor:
        """The token states H of some rows, (rows, longest, hidden)."""
        if self._states is None:
            return self.encoder.states(self.network, [self.ids[row] for row in rows.tolist()])
        return self._states[rows, : self._longest(rows)]

    def sampled_states(self, pools: Tensor, sample: Tensor) -> Tensor:
        """H of the row that a one-hot `sample` takes from each pool, with a gradient to the sample."""
        place = sample.argmax(-1, keepdim=True)
        chosen = pools.gather(-1, place).squeeze(-1)
        if self._states is None:
            states = self.states(chosen)
            return states * sample.gather(-1, place).unsqueeze(-1).to(states.dtype)
        weights = sample.new_zeros(len(sample), len(self._states)).scatter_add(-1, pools, sample)
        return torch.einsum("bn,nlh->blh", weights.to(self._states.dtype), self._states[:, : self._longest(chosen)])

    def tokens(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The ids and the mask that go with the states of these rows."""
        return self.padded_ids[rows, : self._longest(rows)], self.mask[rows, : self._longest(rows)]

    def _longest(self, rows: Tensor) -> int:
        return max(len(self.ids[row]) for row in rows.tolist())
