"""The paper's reader: stacked BiLSTMs over frozen word vectors and question-aware word features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from .configuration_gnr import GNRConfig
from .document import split_words
from .lstms import BiLSTM, EndLSTM
from .query import NOTHING, Query, Requested, WordPieces
from .search import Limit

VECTORS, STORED_VECTORS = "word_embeddings.weight", "word_vectors"  # in the model, and in a checkpoint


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
        self.config = config
        hidden, embedding = config.hidden_size, config.embedding_size

        def linear(inputs: int, outputs: int, bias: bool = False) -> nn.Module:
            return nn.Sequential(nn.Dropout(config.linear_dropout), nn.Linear(inputs, outputs, bias=bias))

        self.word_embeddings: nn.Embedding = FrozenEmbedding(config.vocab_size, embedding)
        self.question_lstm = BiLSTM(embedding, config, config.num_layers)
        self.question_attention = nn.Sequential(linear(2 * hidden, hidden, True), nn.ReLU(), linear(hidden, 1))
        self.alignment = nn.Sequential(linear(embedding, hidden, True), nn.ReLU())
        self.document_lstm = BiLSTM(2 * embedding + 4 * hidden + 2, config, config.num_layers)
        self.end_lstm = EndLSTM(config)
        self.sentence_head, self.start_head, self.end_head = (linear(2 * hidden, 1) for _ in range(3))
        self.no_answer_head = linear(4 * hidden, 1, True)

    @property
    def word_vectors(self) -> Tensor:
        return self.word_embeddings.weight

    def get_input_embeddings(self) -> nn.Module:
        return self.word_embeddings

    def set_input_embeddings(self, embeddings: nn.Embedding) -> None:
        self.word_embeddings, self.config.vocab_size = embeddings, embeddings.num_embeddings

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *args: Any) -> None:
        """Trainer resumes without the renaming that `from_pretrained` applies."""
        if prefix + STORED_VECTORS in state_dict:
            state_dict[prefix + VECTORS] = state_dict.pop(prefix + STORED_VECTORS)
        super()._load_from_state_dict(state_dict, prefix, *args)

    def forward(
        self, queries: Sequence[Query], shortlist: Limit, requested: Requested = NOTHING, adaptive: bool = False
    ) -> "BiLSTMReading":
        questions = [split_words(query.question) for query in queries]
        question_vectors = [
            self._embed(q.context.word_pieces(words)) for q, words in zip(queries, questions, strict=True)
        ]
        question, question_lengths = _pad(question_vectors)
        padding = torch.arange(question.shape[1], device=question.device) >= question_lengths[:, None]
        summary, pooling = self._summarize(question, question_lengths, padding)

        words, lengths = _pad([self._embed(q.context.vocabulary_pieces)[q.context.word_ids] for q in queries])
        flags, _ = _pad([_word_flags(query, asked).to(words) for query, asked in zip(queries, questions, strict=True)])
        affinity = self.alignment(words) @ self.alignment(question).mT
        alignment = affinity.masked_fill(padding[:, None], -torch.inf).softmax(-1)
        features = [words, summary[:, None].expand(-1, words.shape[1], -1), flags, alignment @ question]
        layers = self.document_lstm(torch.cat(features, dim=-1), lengths)

        reading = BiLSTMReading(self, queries, layers[-1])
        if requested.hidden_states:
            is_word = torch.arange(words.shape[1], device=words.device) < lengths[:, None]
            reading.hidden_states = tuple(states * is_word[..., None] for states in (words, *layers))
        if requested.attentions:
            reading.attentions = pooling.mT[:, None], alignment[:, None]
        return reading

    def _embed(self, words: WordPieces) -> Tensor:
        """A word's vector is the mean of its pieces' vectors; GloVe's words are one piece each."""
        pieces = torch.tensor(words.ids, dtype=torch.long, device=self.word_vectors.device)
        places, starts = torch.arange(len(pieces), device=pieces.device), pieces.new_tensor(words.starts)
        vectors = self.word_embeddings(pieces[None])[0]  # Hooks on embeddings, such as NEFTune's, expect a batch.
        return nn.functional.embedding_bag(places, vectors, starts, mode="mean")

    def _summarize(self, question: Tensor, lengths: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """The question vector, which joins both final states and an attention-pooled summary, and that attention."""
        states = self.question_lstm(question, lengths)[-1]
        forward, backward = states.chunk(2, dim=-1)
        attention = self.question_attention(states).masked_fill(padding[..., None], -torch.inf).softmax(1)
        return torch.cat([backward[:, 0], _at(forward, lengths - 1), (attention * states).sum(1)], dim=-1), attention


class BiLSTMReading:
    """The [`Reading`] of one batch by a [`BiLSTMReader`]."""

    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None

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
