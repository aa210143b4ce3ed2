"""Sequential knowledge selection: equations 5 to 8. The baselines leave out the history, and then the posterior."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .configuration_skt import SKTConfig
from .encoded_texts import EncodedTexts
from .encoding import Batch, masked_mean
from .losses import kl_divergence, knowledge_loss
from .precision import without_autocast
from .relations import History, NoRelations, Relations
from .reranking import Rerank


class Selection(NamedTuple):
    """What a selector gives. Position 0 of a pool is "no knowledge", and padding has the lowest logit."""

    sample: Tensor  # (batch, turns, pool), one-hot: the sentence that each reply is taken to have used
    loss: Tensor  # (batch, turns): the selector's terms of equation 12
    prior_logits: Tensor | None = None  # (batch, turns, pool)
    posterior_logits: Tensor | None = None

    @classmethod
    def given(cls, choices: Tensor, pool_size: int) -> "Selection":
        sample = nn.functional.one_hot(choices, pool_size).float()
        return cls(sample, torch.zeros_like(sample[..., 0]))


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


class SequentialSelector(nn.Module):
    """The paper's selector. Its prior and its posterior read the dialogue and the sentences chosen so far."""

    has_history = has_posterior = True

    def __init__(self, config: SKTConfig) -> None:
        super().__init__()
        self.config = config
        hidden = config.encoder_config.hidden_size
        state = config.state_size or hidden
        self.history_size = state if self.has_history else 0
        self.dialogue_gru = nn.GRUCell(2 * hidden, state)
        if self.has_history:
            self.history_gru = nn.GRUCell(hidden, state)
        self.prior = nn.Linear(state + hidden + self.history_size, hidden, bias=False)  # W_prior
        if self.has_posterior:
            self.posterior = nn.Linear(state + self.history_size, hidden, bias=False)  # W_post
        self.dropout = nn.Dropout(config.selector_dropout)
        self.relations = Relations(config) if config.relation_size else NoRelations()

    @torch.no_grad()
    def initialize(self) -> None:
        """Over unit vectors, start as a retriever. From random weights the selector needs far more dialogues to learn.

        The GRUs pass their input through. So the posterior scores a sentence by its cosine with the reply, and the
        prior by those with the last reply and the user's line. The history starts as a running mean of the choices.
        """
        size, hidden = self.dialogue_gru.hidden_size, self.prior.out_features
        if not self.config.normalize_vectors or size != hidden:
            return
        identity = torch.eye(hidden)
        _pass_through(self.dialogue_gru, kept=0.05)
        blocks = [0.3, 0.3, 0.0] if self.has_history else [0.3, 0.3]  # d_xy, h_x, d_k. The prior is the less sure.
        self.prior.weight.copy_(torch.cat([weight * identity for weight in blocks], dim=1))
        if self.has_history:
            _pass_through(self.history_gru, kept=0.73)
        if self.has_posterior:
            nn.init.eye_(self.posterior.weight)

    def forward(self, texts: EncodedTexts, batch: Batch, rerank: Rerank, gold_history: bool = False) -> Selection:
        """Walk through the turns. With `gold_history`, a labelled turn's sample is one of its golds."""
        users, responses, pools = texts.vectors(batch["user_index"], batch["response_index"], batch["knowledge_index"])
        evidence = self.relations.gather(batch, users, responses, pools, rerank)
        if self.config.center_vectors:
            users, responses, pools = _centered(users, responses, pools, batch["knowledge_mask"])
        dialogue = users.new_zeros(len(users), self.dialogue_gru.hidden_size)  # d_xy
        history = History.empty(users[:, 0], self.history_size)  # d_k
        steps = []
        for t, (user, response, pool) in enumerate(zip(*(x.unbind(1) for x in (users, responses, pools)), strict=True)):
            prior_query = self.prior(self.dropout(torch.cat([dialogue, user, history.state], dim=-1)))  # (7)
            dialogue = without_autocast(self.dialogue_gru, torch.cat([user, response], dim=-1), dialogue)
            posterior_query = self._posterior_query(dialogue, history, prior_query)  # (8)
            for_prior, for_posterior = self.relations(evidence, t, pool, history)
            prior = _only(self._attend(prior_query, pool) + for_prior, batch["knowledge_mask"][:, t])  # (5)
            posterior = _only(self._attend(posterior_query, pool) + for_posterior, batch["knowledge_mask"][:, t])  # (6)
            sample = self._sample(posterior, batch, t, gold_history)  # k_s
            history = self._remember(history, sample, pool, batch["knowledge_index"][:, t])
            steps.append((prior, posterior, sample))
        prior, posterior, sample = (torch.stack(part, dim=1) for part in zip(*steps, strict=True))
        # Nothing reads the last states, and in one-turn dialogues DDP would then miss the GRUs' gradients.
        prior = prior + 0 * (dialogue.sum() + history.state.sum())
        loss = self._loss(prior, posterior, batch) + self.relations.loss(evidence, batch)
        return Selection(sample, loss, prior, posterior)

    def _posterior_query(self, dialogue: Tensor, history: History, prior_query: Tensor) -> Tensor:
        return self.posterior(self.dropout(torch.cat([dialogue, history.state], dim=-1)))

    def _attend(self, query: Tensor, pool: Tensor) -> Tensor:
        return self.config.dot_product_weight * torch.einsum("bph,bh->bp", pool, query)

    def _sample(self, posterior: Tensor, batch: Batch, t: int, gold_history: bool) -> Tensor:
        if gold_history or (self.training and self.config.teacher_forcing):
            gold = batch["knowledge_labels"][:, t]
            posterior = _only(posterior, gold | ~gold.any(-1, keepdim=True))
        noise = batch["gumbel_noise"][:, t] if "gumbel_noise" in batch else None
        return choose(posterior, self.config.gumbel_temperature, self.training, noise)

    def _remember(self, history: History, sample: Tensor, pool: Tensor, rows: Tensor) -> History:
        used = torch.einsum("bp,bph->bh", sample.to(pool.dtype), pool)
        chosen = torch.cat([history.chosen, rows.gather(-1, sample.argmax(-1, keepdim=True))], dim=-1)
        return History(without_autocast(self.history_gru, used, history.state), used, chosen)  # GRU_hist of (7), (8)

    def _loss(self, prior: Tensor, posterior: Tensor, batch: Batch) -> Tensor:
        config = self.config
        gold = batch["knowledge_labels"], batch["knowledge_mask"], config.knowledge_smoothing
        return (
            config.kl_weight
            * kl_divergence(posterior if config.kl_moves_posterior else posterior.detach(), prior)  # (12)
            + config.knowledge_loss_weight * knowledge_loss(posterior, *gold)  # (12), lambda
            + config.prior_loss_weight * knowledge_loss(prior, *gold)  # not in the paper
        )


class PostKSSelector(SequentialSelector):
    """Turn by turn: it forgets its choices."""

    has_history = False

    def _remember(self, history: History, sample: Tensor, pool: Tensor, rows: Tensor) -> History:
        return history


class MemNetSelector(PostKSSelector):
    """The prior alone, which also stands in for the posterior."""

    has_posterior = False

    def _posterior_query(self, dialogue: Tensor, history: History, prior_query: Tensor) -> Tensor:
        return prior_query


class NoSelector(nn.Module):
    """Every turn takes "no knowledge"."""

    def __init__(self, config: SKTConfig) -> None:
        super().__init__()

    def initialize(self) -> None:
        """It has no weights."""

    def forward(self, texts: EncodedTexts, batch: Batch, rerank: Rerank, gold_history: bool = False) -> Selection:
        sample, loss, *_ = Selection.given(torch.zeros_like(batch["user_index"]), batch["knowledge_mask"].shape[-1])
        logits = _only(torch.zeros_like(sample), sample > 0)
        return Selection(sample, loss, logits, logits)


SELECTORS = {"sequential": SequentialSelector, "postks": PostKSSelector, "memnet": MemNetSelector, "none": NoSelector}


def _pass_through(gru: nn.GRUCell, kept: float) -> None:
    """Mix the `kept` share of the old state with the end of the input, on whose small entries tanh is nearly linear."""
    size = gru.hidden_size
    for weight in gru.parameters():
        weight.zero_()
    # The rows are the reset gate's, the update gate's and the state's.
    gru.weight_ih[2 * size :, -size:] = torch.eye(size)
    gru.bias_ih[size : 2 * size] = torch.tensor(kept).logit()


def _centered(users: Tensor, responses: Tensor, pools: Tensor, mask: Tensor) -> list[Tensor]:
    """An untrained encoder's vectors all point one way, and differ only around it."""
    mean = masked_mean(pools, mask)
    return [nn.functional.normalize(x, dim=-1) for x in (users - mean, responses - mean, pools - mean.unsqueeze(2))]


def _only(logits: Tensor, mask: Tensor) -> Tensor:
    # Finite even after division by the temperature, so that no 0 * inf reaches a loss.
    return logits.float().masked_fill(~mask, -1e9)
