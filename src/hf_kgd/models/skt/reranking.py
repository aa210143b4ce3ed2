"""A cross-encoder's second look at the few candidates that already resemble the user's line."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, PreTrainedModel

from .configuration_skt import SKTConfig
from .encoding import Batch, OutputCache, Pieces, pad

Rerank = Callable[[Tensor, Tensor], Tensor]  # from the vectors of the lines and the pools to features
RERANK_FEATURES = 3
_LOWEST_SCORE = -12.0  # About what MS MARCO rerankers give to unrelated text.


def shortlist(resemblance: Tensor, eligible: Tensor, size: int) -> Tensor:
    """A mask of the `size` eligible candidates of each pool that resemble the most.

    >>> shortlist(torch.tensor([[9.0, 1.0, 3.0, 2.0]]), torch.tensor([[False, True, True, True]]), 2)
    tensor([[False, False,  True,  True]])
    """
    order = resemblance.masked_fill(~eligible, -torch.inf).argsort(dim=-1, descending=True, stable=True)
    return torch.zeros_like(eligible).scatter(-1, order[..., :size], True) & eligible


class NoReranking:
    """The paper has no reranker, so a candidate gets no features from one."""

    def build(self, pretrained: PreTrainedModel | None) -> PreTrainedModel | None:
        return None

    def resize(self, network: Any, vocabulary_size: int, mean_resizing: bool) -> None:
        pass

    def __call__(
        self, network: Any, texts: Sequence[Pieces], batch: Batch, turns: Tensor, users: Tensor, pools: Tensor
    ) -> Tensor:
        return pools[..., :0]


class CrossEncoderReranking:
    """Builds the model's frozen `reranker`, and has it read each turn's shortlist."""

    def __init__(self, config: SKTConfig) -> None:
        self.config = config
        self.cache = OutputCache()

    def build(self, pretrained: PreTrainedModel | None) -> PreTrainedModel | None:
        return pretrained or AutoModelForSequenceClassification.from_config(self.config.reranker_config)

    def resize(self, network: Any, vocabulary_size: int, mean_resizing: bool) -> None:
        network.resize_token_embeddings(vocabulary_size, mean_resizing=mean_resizing)
        self.config.reranker_config.vocab_size = vocabulary_size

    def __call__(
        self, network: Any, texts: Sequence[Pieces], batch: Batch, turns: Tensor, users: Tensor, pools: Tensor
    ) -> Tensor:
        """Features of each candidate, (batch, turns, pool, RERANK_FEATURES). Only the masked `turns` are read."""
        resemblance = nn.functional.cosine_similarity(pools, users.unsqueeze(2), dim=-1) + batch["matches"][..., 0]
        listed = shortlist(resemblance, (batch["passages"] > 0) & turns.unsqueeze(-1), self.config.rerank_top_k)
        lines = batch["user_index"].unsqueeze(-1).expand_as(listed)[listed].tolist()
        rows = zip(lines, batch["reread_index"][listed].tolist(), strict=True)
        pairs = [(len(texts[line]), *texts[line], *texts[candidate][1:]) for line, candidate in rows]
        scores = torch.full(listed.shape, _LOWEST_SCORE, device=listed.device)
        if pairs:
            scores[listed] = self.cache(network, partial(_score, network), pairs).float()
        return torch.stack([(scores - _LOWEST_SCORE) / 8, scores.sigmoid(), listed.float()], dim=-1)


def reranking_for(config: SKTConfig) -> NoReranking | CrossEncoderReranking:
    return NoReranking() if config.reranker_config is None else CrossEncoderReranking(config)


def _score(reranker: PreTrainedModel, pairs: list[Pieces]) -> Tensor:
    """A pair is the length of its first segment, then "[CLS] user [SEP] candidate [SEP]"."""
    ids, mask = pad([pair[1:] for pair in pairs], reranker.config.pad_token_id or 0, reranker.device)
    inputs = {"input_ids": ids, "attention_mask": mask}
    if getattr(reranker.config, "type_vocab_size", 0) > 1:
        user_lengths = ids.new_tensor([pair[0] for pair in pairs])
        inputs["token_type_ids"] = (torch.arange(ids.shape[1], device=ids.device) >= user_lengths[:, None]) * mask
    return reranker(**inputs).logits[:, -1]
