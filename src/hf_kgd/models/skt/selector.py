"""Sequential knowledge selection: equations 5 to 8. The baselines leave out the history, and then the posterior."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .configuration_skt import SKTConfig
from .relations import Evidence, Relations


class Selection(NamedTuple):
    """Each is (batch, turns, pool). Position 0 of a pool is "no knowledge", and padding has the lowest logit."""

    prior_logits: Tensor
    posterior_logits: Tensor
    sample: Tensor  # one-hot: the sentence that each reply is taken to have used
    kinds: Tensor | None = None  # the gate's probabilities, (batch, turns, kinds)


def choose(logits: Tensor, temperature: float, sample: bool, noise: Tensor | None = None) -> Tensor:
    """A one-hot choice: a straight-through Gumbel sample, with this `noise` or fresh, or else the most likely.

    >>> choose(torch.tensor([[0.0, 2.0, 1.0]]), 0.1, sample=False)
    tensor([[0., 1., 0.]])
    """
    if sample and noise is not None:
        soft = ((logits + noise) / temperature).softmax(-1)
        return choose(soft, temperature, sample=False) - soft.detach() + soft
    if sample:
        return nn.functional.gumbel_softmax(logits, tau=temperature, hard=True)
    return nn.functional.one_hot(logits.argmax(-1), logits.shape[-1]).to(logits.dtype)


def no_selection(mask: Tensor) -> Selection:
    """Every turn takes "no knowledge"."""
    first = (torch.arange(mask.shape[-1], device=mask.device) == 0).expand_as(mask)
    logits = _only(torch.zeros_like(mask), first)
    return Selection(logits, logits, first.float())


class Selector(nn.Module):
    def __init__(self, config: SKTConfig) -> None:
        super().__init__()
        hidden = config.encoder_config.hidden_size
        state = config.state_size or hidden
        self.temperature = config.gumbel_temperature
        self.dot_product_weight = config.dot_product_weight
        self.dialogue_gru = nn.GRUCell(2 * hidden, state)
        self.history_size = state if config.selector == "sequential" else 0
        self.history_gru = nn.GRUCell(hidden, state) if self.history_size else None
        context = state + self.history_size
        self.prior = nn.Linear(context + hidden, hidden, bias=False)
        self.posterior = None if config.selector == "memnet" else nn.Linear(context, hidden, bias=False)
        self.dropout = nn.Dropout(config.selector_dropout)
        self.relations = Relations(config) if config.relation_size else None

    def forward(
        self,
        users: Tensor,
        responses: Tensor,
        pools: Tensor,
        mask: Tensor,
        evidence: Evidence | None = None,
        known: Tensor | None = None,
        noise: Tensor | None = None,
    ) -> Selection:
        """Walk through the turns.

        Args:
            users, responses: Utterance vectors, (batch, turns, hidden).
            pools: Candidate vectors, (batch, turns, pool, hidden).
            mask: True for real candidates, (batch, turns, pool).
            evidence: What `Relations.gather` gives, if relations are on.
            known: True for sentences known to have been used. In a turn that has any, the history takes one of them.
            noise: Gumbel noise for the samples, (batch, turns, pool), where it must not depend on the batch.
        """
        dialogue = users.new_zeros(len(users), self.dialogue_gru.hidden_size)
        history = users.new_zeros(len(users), self.history_size)
        used = torch.zeros_like(users[:, 0])
        chosen = users.new_zeros(len(users), 0, dtype=torch.long)
        steps = []
        for turn, (user, response, pool) in enumerate(
            zip(*(x.unbind(1) for x in (users, responses, pools)), strict=True)
        ):
            prior_query = self.prior(self.dropout(torch.cat([dialogue, user, history], dim=-1)))  # (7)
            dialogue = self.dialogue_gru(torch.cat([user, response], dim=-1), dialogue)
            posterior = prior = self.dot_product_weight * torch.einsum("bph,bh->bp", pool, prior_query)  # (5)
            if self.posterior is not None:
                posterior_query = self.posterior(self.dropout(torch.cat([dialogue, history], dim=-1)))  # (8)
                posterior = self.dot_product_weight * torch.einsum("bph,bh->bp", pool, posterior_query)  # (6)
            if self.relations is not None and evidence is not None:
                related = self.relations(Evidence._make(part[:, turn] for part in evidence), pool, chosen, used)
                prior, posterior = prior + related[0], posterior + related[1]
            prior, posterior = _only(prior, mask[:, turn]), _only(posterior, mask[:, turn])

            possible = mask[:, turn] if known is None else known[:, turn] | ~known[:, turn].any(-1, keepdim=True)
            drawn = None if noise is None else noise[:, turn]
            sample = choose(_only(posterior, possible), self.temperature, self.training, drawn)
            steps.append((prior, posterior, sample))
            if self.history_gru is None:
                continue
            used = torch.einsum("bp,bph->bh", sample.to(pool.dtype), pool)
            history = self.history_gru(used, history)
            if evidence is not None:
                chosen = torch.cat(
                    [chosen, evidence.texts[:, turn].gather(-1, sample.argmax(-1, keepdim=True))], dim=-1
                )
        prior, posterior, sample = (torch.stack(part, dim=1) for part in zip(*steps, strict=True))
        # Nothing reads the last states, and in one-turn dialogues DDP would then miss the GRUs' gradients.
        prior = prior + 0 * (dialogue.sum() + history.sum())
        return Selection(prior, posterior, sample, None if evidence is None else evidence.kinds.squeeze(2))


def _only(logits: Tensor, mask: Tensor) -> Tensor:
    # Finite even after division by the temperature, so that no 0 * inf reaches a loss.
    return logits.float().masked_fill(~mask, -1e9)
