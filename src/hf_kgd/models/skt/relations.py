"""Scores for how a candidate relates to the conversation, which a dot product of two vectors cannot express."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from .configuration_skt import SKTConfig
from .encoding import Batch, masked_mean
from .losses import kind_loss
from .reranking import RERANK_FEATURES, Rerank
from .text_relations import MATCHES, REPLY_MATCHES, TRAITS, TURN_TRAITS

_STEPS = (-2, -1, 1, 2, 3)
_HISTORY_FEATURES = len(_STEPS) + 11
_COSINES = 3
_VIEWS = 5
_LINE_SIZE = 16
_GATE_SIZE = 32


class History(NamedTuple):
    """What a selector remembers of its earlier choices."""

    state: Tensor  # d_k of equations 7 and 8, (batch, state)
    last_vector: Tensor  # of the last chosen sentence, (batch, hidden)
    chosen: Tensor  # the chosen sentences' rows of `input_ids`, (batch, earlier turns)

    @classmethod
    def empty(cls, like: Tensor, size: int) -> "History":
        return cls(like.new_zeros(len(like), size), torch.zeros_like(like), like.new_zeros(len(like), 0).long())


class Evidence(NamedTuple):
    """All that is known of the candidates whichever sentences were chosen before. Each is (batch, turns, pool, ...)."""

    texts: Tensor  # equal numbers for equal sentences
    passages: Tensor
    for_prior: Tensor
    for_posterior: Tensor
    kinds: Tensor  # the probability of each kind of talk, (batch, turns, 1, kinds)


def in_context(matches: Tensor, passages: Tensor, mask: Tensor) -> Tensor:
    """Let candidates see each other: one's matches, their gaps to the pool's and passage's best, its neighbours'."""
    matches = matches * mask.unsqueeze(-1)
    follows = ((passages == passages.roll(1, -1)) & (passages > 0)).unsqueeze(-1)
    before, after = matches.roll(1, -2) * follows, (matches * follows).roll(-1, -2)
    owners = passages.unsqueeze(-1).expand_as(matches)
    passage_best = torch.zeros_like(matches).scatter_reduce(-2, owners, matches, "amax").gather(-2, owners)
    return torch.cat([matches, matches - matches.amax(-2, keepdim=True), matches - passage_best, before, after], dim=-1)


def history_features(texts: Tensor, passages: Tensor, pool: Tensor, chosen: Tensor, last_vector: Tensor) -> Tensor:
    """Where each candidate stands from the sentences `chosen` (batch, earlier turns), as (batch, pool, features)."""
    is_sentence = passages > 0
    times_used = ((texts.unsqueeze(-1) == chosen.unsqueeze(1)) & is_sentence.unsqueeze(-1)).sum(-1)
    used = times_used > 0
    is_last = (texts.unsqueeze(-1) == chosen[:, None, -1:]).any(-1) & is_sentence
    last_in_pool = is_last.any(-1, keepdim=True)
    last_place = is_last.long().argmax(-1, keepdim=True)
    beside_last = last_in_pool & (passages == passages.gather(-1, last_place))
    places = torch.arange(texts.shape[-1], device=texts.device).expand_as(texts)
    step = (places - last_place) * beside_last

    passage_start = (places * (passages != passages.roll(1, -1))).cummax(-1).values
    unused_so_far = (~used).cumsum(-1) - (~used).long()
    unused_before = unused_so_far - unused_so_far.gather(-1, passage_start)
    used_in_passage = torch.zeros_like(times_used).scatter_add(-1, passages, used.long()).gather(-1, passages)
    features = [
        used,
        times_used > 1,
        is_last,
        last_in_pool.expand_as(used),
        beside_last,
        *(step == size for size in _STEPS),
        step.clamp(min=0).log1p() / 3,
        (-step).clamp(min=0).log1p() / 3,
        ~used / (1 + unused_before),
        used_in_passage.clamp(max=3) / 3,
        used.roll(1, -1) & (places > passage_start),
        nn.functional.cosine_similarity(pool.float(), last_vector.float().unsqueeze(1), dim=-1),
    ]
    return torch.stack([feature.to(pool.dtype) for feature in features], dim=-1)


def _network(inputs: int, config: SKTConfig) -> nn.Sequential:
    size = config.relation_size
    return nn.Sequential(
        nn.Linear(inputs, size),
        nn.GELU(),
        nn.Dropout(config.selector_dropout),
        nn.Linear(size, size // 2),
        nn.GELU(),
        nn.Linear(size // 2, 1, bias=False),  # A softmax ignores a bias.
    )


class KindGate(nn.Module):
    """Tells the kind of talk from the user's line and the pool as a whole. It never sees the turn's reply."""

    def __init__(self, num_kinds: int) -> None:
        super().__init__()
        inputs = 2 * MATCHES + TRAITS + TURN_TRAITS
        self.layers = nn.Sequential(nn.Linear(inputs, _GATE_SIZE), nn.GELU(), nn.Linear(_GATE_SIZE, num_kinds))

    def forward(self, batch: Batch) -> Tensor:
        """Logits, (batch, turns, kinds)."""
        means = masked_mean(torch.cat([batch["matches"], batch["traits"]], dim=-1), batch["knowledge_mask"])
        summary = torch.cat([means, batch["matches"].amax(-2)], dim=-1)
        return self.layers(summary.to(next(self.parameters()).dtype))


class NoRelations(nn.Module):
    """The paper's selector adds nothing to its dot products."""

    def gather(self, *inputs: Any) -> Any:
        return None

    def forward(self, *inputs: Any) -> tuple[float, float]:
        return 0.0, 0.0

    def loss(self, *inputs: Any) -> float:
        return 0.0


class Relations(nn.Module):
    """Adds a small network's score to the prior, and another's to the posterior.

    What suits one kind of talk misleads in another, so the prior can have a network for each, mixed by a gate.
    """

    def __init__(self, config: SKTConfig) -> None:
        super().__init__()
        self.config = config
        shared = TRAITS + TURN_TRAITS + _HISTORY_FEATURES
        reranked = RERANK_FEATURES if config.reranker_config else 0
        self.line = nn.Sequential(
            nn.Dropout(config.selector_dropout), nn.Linear(config.encoder_config.hidden_size, _LINE_SIZE), nn.Tanh()
        )
        prior_inputs = _VIEWS * (MATCHES + _COSINES + reranked) + shared + _LINE_SIZE
        self.priors = nn.ModuleList(_network(prior_inputs, config) for _ in range(config.num_kinds))
        self.gate = KindGate(config.num_kinds) if config.num_kinds > 1 else None
        self.posterior = _network(_VIEWS * (REPLY_MATCHES + 1) + MATCHES + _COSINES + shared, config)

    def gather(self, batch: Batch, users: Tensor, responses: Tensor, pools: Tensor, rerank: Rerank) -> Evidence:
        """Join the processor's word features to those of the vectors. Only the posterior's see this turn's reply."""
        if "matches" not in batch:
            raise ValueError("This model scores relations. Make its processor with relations=True.")
        mask, passages, traits = batch["knowledge_mask"], batch["passages"], batch["traits"]
        earlier = [nn.functional.pad(lines, (0, 0, 1, 0))[:, :-1] for lines in (users, responses)]
        lines = torch.stack([users, *earlier, responses], dim=-1)
        lines = nn.functional.normalize(lines.float(), dim=-2).to(lines.dtype)  # In float16, zeros would become NaN.
        cosines = nn.functional.normalize(pools, dim=-1) @ lines * (passages > 0).unsqueeze(-1)
        matches = torch.cat([batch["matches"], cosines[..., :_COSINES]], dim=-1)
        reply_matches = torch.cat([batch["reply_matches"], cosines[..., _COSINES:]], dim=-1)
        prior_matches = torch.cat([matches, rerank(users, pools)], dim=-1)
        line = self.line(users).unsqueeze(2).expand(-1, -1, mask.shape[-1], -1)
        kinds = torch.ones_like(users[..., :1]) if self.gate is None else self.gate(batch).softmax(-1)
        return Evidence(
            batch["knowledge_index"],
            passages,
            torch.cat([in_context(prior_matches, passages, mask), traits, line], dim=-1).to(pools.dtype),
            torch.cat([in_context(reply_matches, passages, mask), matches, traits], dim=-1).to(pools.dtype),
            kinds.unsqueeze(2),
        )

    def forward(self, evidence: Evidence, t: int, pool: Tensor, history: History) -> tuple[Tensor, Tensor]:
        """Turn t's additions to the prior's and the posterior's scores, each (batch, pool)."""
        turn = Evidence._make(part[:, t] for part in evidence)
        features = history_features(turn.texts, turn.passages, pool, history.chosen, history.last_vector)
        for_prior = torch.cat([turn.for_prior, features], dim=-1)
        priors = torch.cat([network(for_prior) for network in self.priors], dim=-1)
        posterior = self.posterior(torch.cat([turn.for_posterior, features], dim=-1))
        prior = (turn.kinds * priors).sum(-1)
        if not self.training:  # Where many sentences would do, they split the probability and "no knowledge" wins.
            prior[:, 0] -= self.config.no_knowledge_penalty
        return prior, posterior.squeeze(-1)

    def loss(self, evidence: Evidence, batch: Batch) -> Tensor | float:
        """The gate's, in each turn."""
        return 0.0 if self.gate is None else kind_loss(evidence.kinds.squeeze(2), batch["kind_labels"])
