"""The paper's reader: stacked BiLSTMs over frozen word vectors and question-aware word features."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_layers import GradientCheckpointingLayer

from .configuration_gnr import GNRConfig
from .document import split_words
from .query import Query, WordPieces
from .search import Limit


class BiLSTM(GradientCheckpointingLayer):
    """Stacked bidirectional layers that never read padding. Reversing rows is faster on a CPU than packing them."""

    def __init__(self, input_size: int, config: GNRConfig, num_layers: int) -> None:
        super().__init__()
        sizes = [input_size] + [2 * config.hidden_size] * (num_layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(size, config.hidden_size, batch_first=True) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, config.hidden_size, batch_first=True) for size in sizes)
        self.dropout = nn.Dropout(config.lstm_dropout)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """`(rows, words, 2 * hidden)`: the forward states, then the backward ones."""
        rows, words = torch.arange(len(states), device=states.device)[:, None], states.shape[1]
        mirrored = (rows * words + (lengths[:, None] - 1 - torch.arange(words, device=states.device)) % words).flatten()

        def mirror(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirrored).view_as(values)

        states = states.to(next(self.parameters()).dtype)
        with torch.autocast("cpu", enabled=False):  # Most CPUs have no LSTM for bf16.
            for forward, backward in zip(self.forwards, self.backwards, strict=True):
                states = self.dropout(states)
                states = torch.cat([forward(states)[0], mirror(backward(mirror(states))[0])], dim=-1)
        return states


class EndLSTM(BiLSTM):
    """One layer over each beam entry's run of words, from its start word to the end of its sentence."""

    def forward(self, states: Tensor, firsts: Tensor, lengths: Tensor) -> Tensor:  # type: ignore[override]
        """From `(words, 2 * hidden)` to the states of the first run's words, then the second's, and so on."""
        states = self.dropout(states.to(next(self.parameters()).dtype))
        runs, steps = (torch.arange(int(lengths.max()), device=states.device) < lengths[:, None]).nonzero().T
        # Read backwards, the runs that share a last word are all prefixes of the longest, so only that one is read.
        lasts, shared = (firsts + lengths - 1).unique(return_inverse=True)
        longest = torch.zeros_like(lasts).scatter_reduce(0, shared, lengths, "amax")
        forward, forward_starts = _read_runs(self.forwards[0], states, firsts, lengths, direction=1)
        backward, backward_starts = _read_runs(self.backwards[0], states, lasts, longest, direction=-1)
        forward = forward.index_select(0, forward_starts[runs] + steps)
        backward = backward.index_select(0, backward_starts[shared[runs]] + lengths[runs] - 1 - steps)
        return torch.cat([forward, backward], dim=-1)


def _read_runs(lstm: nn.Module, states: Tensor, firsts: Tensor, lengths: Tensor, direction: int) -> tuple[Tensor, Tensor]:
    """The LSTM's outputs for all runs as one `(steps, hidden)` table, and the row at which each run begins in it."""
    outputs, starts, size = [], torch.zeros_like(lengths), 0
    groups = (2 * lengths.float().log2()).ceil()  # Most runs are far shorter than the longest, so like ones go together.
    for group in groups[lengths > 0].unique():
        members = (groups == group).nonzero()[:, 0]
        steps = torch.arange(int(lengths[members].max()), device=states.device)
        words = (firsts[members] + direction * steps[:, None]).T.clamp(0, len(states) - 1)
        outputs.append(_without_autocast(lstm, nn.functional.embedding(words, states)).flatten(0, 1))
        starts[members] = size + len(steps) * torch.arange(len(members), device=states.device)
        size += words.numel()
    return torch.cat(outputs), starts


def _without_autocast(lstm: nn.Module, states: Tensor) -> Tensor:
    """CUDA's autocast runs an LSTM in fp16 even when asked for bf16, and most CPUs have no LSTM for bf16."""
    with torch.autocast(states.device.type, enabled=False):
        return lstm(states)[0]


class FrozenEmbedding(nn.Embedding):
    """Its weight is a buffer, because `from_pretrained` makes every parameter trainable."""

    def __init__(self, vocab_size: int, embedding_size: int) -> None:
        vectors = torch.zeros(vocab_size, embedding_size)
        super().__init__(vocab_size, embedding_size, _weight=vectors)
        del self.weight
        self.register_buffer("weight", vectors)


class BiLSTMReader(nn.Module):
    def __init__(self, config: GNRConfig) -> None:
        super().__init__()
        hidden, embedding = config.hidden_size, config.embedding_size

        def linear(inputs: int, outputs: int, bias: bool = False) -> nn.Module:
            return nn.Sequential(nn.Dropout(config.linear_dropout), nn.Linear(inputs, outputs, bias=bias))

        self.word_embeddings: nn.Embedding = FrozenEmbedding(config.vocab_size, embedding)
        self.question_lstm = BiLSTM(embedding, config, config.num_layers)
        self.question_attention = nn.Sequential(linear(2 * hidden, hidden, True), nn.ReLU(), linear(hidden, 1))
        self.alignment = nn.Sequential(linear(embedding, hidden, True), nn.ReLU())
        self.document_lstm = BiLSTM(2 * embedding + 4 * hidden + 2, config, config.num_layers)
        self.end_lstm = EndLSTM(2 * hidden, config, 1)
        self.sentence_head, self.start_head, self.end_head = (linear(2 * hidden, 1) for _ in range(3))
        self.no_answer_head = linear(4 * hidden, 1, True)

    @property
    def word_vectors(self) -> Tensor:
        return self.word_embeddings.weight

    def forward(self, queries: Sequence[Query], shortlist: Limit) -> "BiLSTMReading":
        questions = [split_words(query.question) for query in queries]
        question_vectors = [
            self._embed(q.context.word_pieces(words)) for q, words in zip(queries, questions, strict=True)
        ]
        question, question_lengths = _pad(question_vectors)
        padding = torch.arange(question.shape[1], device=question.device) >= question_lengths[:, None]
        summary = self._summarize(question, question_lengths, padding)

        words, lengths = _pad([self._embed(q.context.vocabulary_pieces)[q.context.word_ids] for q in queries])
        flags, _ = _pad([_word_flags(query, asked).to(words) for query, asked in zip(queries, questions, strict=True)])
        affinity = self.alignment(words) @ self.alignment(question).mT
        aligned = affinity.masked_fill(padding[:, None], -torch.inf).softmax(-1) @ question
        features = torch.cat([words, summary[:, None].expand(-1, words.shape[1], -1), flags, aligned], dim=-1)
        return BiLSTMReading(self, queries, self.document_lstm(features, lengths))

    def _embed(self, words: WordPieces) -> Tensor:
        """A word's vector is the mean of its pieces' vectors; GloVe's words are one piece each."""
        pieces = torch.tensor(words.ids, dtype=torch.long, device=self.word_vectors.device)
        places, starts = torch.arange(len(pieces), device=pieces.device), pieces.new_tensor(words.starts)
        return nn.functional.embedding_bag(places, self.word_embeddings(pieces), starts, mode="mean")

    def _summarize(self, question: Tensor, lengths: Tensor, padding: Tensor) -> Tensor:
        """The question vector: both final states, and an attention-pooled summary."""
        states = self.question_lstm(question, lengths)
        forward, backward = states.chunk(2, dim=-1)
        attention = self.question_attention(states).masked_fill(padding[..., None], -torch.inf).softmax(1)
        return torch.cat([backward[:, 0], _at(forward, lengths - 1), (attention * states).sum(1)], dim=-1)


class BiLSTMReading:
    """The [`Reading`] of one batch by a [`BiLSTMReader`]."""

    def __init__(self, reader: BiLSTMReader, queries: Sequence[Query], states: Tensor) -> None:
        self.reader, self.states = reader, states
        firsts, _ = _pad([torch.from_numpy(query.context.bounds[:-1]).to(states.device) for query in queries])
        stops, _ = _pad([torch.from_numpy(query.context.bounds[1:]).to(states.device) for query in queries])
        forward, backward = states.chunk(2, dim=-1)
        edges = torch.cat([_at(backward, firsts), _at(forward, (stops - 1).clamp(min=0))], dim=-1)
        self.sentence_scores = reader.sentence_head(edges)[..., 0].float().masked_fill(stops == 0, -torch.inf)
        self.pruning_loss = self.sentence_scores.new_zeros(len(queries))

    def start_scores(self, words: Tensor, allowed: Tensor) -> Tensor:
        return _at(self.reader.start_head(self.states), words)[..., 0].float()

    def end_scores(self, words: Tensor, allowed: Tensor) -> Tensor:
        rows = torch.arange(len(words), device=words.device)[:, None, None]
        runs = (words + rows * self.states.shape[1]).flatten(0, 1)
        states = self.reader.end_lstm(self.states.flatten(0, 1), runs[:, 0], allowed.sum(-1).flatten())
        scores = self.reader.end_head(states)[:, 0].float()
        return scores.new_zeros(words.shape).masked_scatter(allowed, scores)

    def no_answer_scores(self, first: Tensor, last: Tensor) -> Tensor:
        span = torch.cat([_at(self.states, first), _at(self.states, last)], dim=-1)
        return self.reader.no_answer_head(span)[:, 0].float()


def _word_flags(query: Query, question_words: list[str]) -> Tensor:
    """`(words, 2)`: whether each word is in the question, and whether the document repeats it."""
    ids: dict[str, int] = {}
    folded = np.array([ids.setdefault(word.casefold(), len(ids)) for word in query.context.vocabulary])
    words = folded[query.context.word_ids]
    in_question = np.isin(words, [ids.get(word.casefold(), -1) for word in question_words])
    return torch.from_numpy(np.stack([in_question, np.bincount(words)[words] > 1], axis=1))


def _pad(rows: list[Tensor]) -> tuple[Tensor, Tensor]:
    return pad_sequence(rows, batch_first=True), torch.tensor([len(row) for row in rows], device=rows[0].device)


def _at(states: Tensor, words: Tensor) -> Tensor:
    """Each row's states at that row's `words`, which is `(batch, ...)`."""
    return states[torch.arange(len(states), device=states.device).view(-1, *[1] * (words.ndim - 1)), words]
