"""Matches each of a question's terms by meaning too, through static word vectors. No encoder runs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from .document import Document
from .lexical import NUM_FEATURES, LexicalMatch, Terms, idf
from .query import PreparedContext
from .reader_bilstm import FrozenEmbedding

CANDIDATES = 32  # sentences that are scored again

_MAX_TERMS = 24  # The rarest are kept. The lexical features cover all of a question's terms.
_PAIR_FEATURES, _TERM_FEATURES = 18, 12
_UNRELATED = 0.2  # the cosine that a sentence's closest word reaches by chance
_NEAR = 4  # words
_QUESTION_WORDS = {"what", "which", "who", "whom", "whose", "when", "where", "why", "how"}


class Comparison(NamedTuple):
    """One question against its candidate sentences.

    Attributes:
        lexical: `(candidates,)`, the lexical scorer's log-probabilities.
        sentences: `(candidates, NUM_FEATURES)`, the lexical features.
        pairs: `(terms, candidates, features)`, how each term is matched in each sentence and around it.
        terms: `(terms, features)`, each term's rarity and its role in the question.
        tokens: `(terms,)`, each term's row of the word vectors, or -1.
    """

    lexical: Tensor
    sentences: Tensor
    pairs: Tensor
    terms: Tensor
    tokens: Tensor


class SoftMatcher(nn.Module):
    """Shares out anew the probability that the lexical scorer gave to a few dozen candidate sentences.

    The candidates are the best by that scorer and the best by word vectors, so one may share no word with the question.
    A small network reads each (term, sentence) pair, and a second one their sum over the terms.
    """

    def __init__(self, vocab_size: int, embedding_size: int) -> None:
        super().__init__()
        self.word_vectors = FrozenEmbedding(vocab_size, embedding_size)
        self.word_kind = nn.Linear(embedding_size, 4, bias=False)
        self.term = nn.Sequential(nn.Linear(_TERM_FEATURES + 4, 32), nn.GELU(), nn.Linear(32, 24 + 16))
        self.pair_input = nn.Linear(_PAIR_FEATURES, 24, bias=False)
        self.pair_output = nn.Linear(24, 16)
        self.correction = nn.Sequential(nn.Linear(16 + NUM_FEATURES + 1, 32), nn.GELU(), nn.Linear(32, 1, bias=False))

    @torch.no_grad()
    def copy_word_vectors(self, embeddings: Tensor) -> None:
        """A copy stays as it is when the encoder that lent it is tuned, quantized or exported."""
        self.word_vectors.weight.copy_(nn.functional.normalize(embeddings - embeddings.mean(0), dim=1))

    def _vectors(self, tokens: Tensor) -> Tensor:
        tokens = tokens.to(self.word_vectors.weight.device)
        known = (tokens >= 0) & (tokens < self.word_vectors.num_embeddings)
        return self.word_vectors(tokens * known).index_fill_(0, (~known).nonzero()[:, 0], 0)

    def rescore(self, document: PreparedContext, match: LexicalMatch, lexical: Tensor) -> Tensor:
        """From the lexical scorer's log-probability of each sentence to a better one."""
        if not match.terms.words:
            return lexical
        candidates, comparison = self.compare(document, match, lexical[: len(document)])
        shared_out = self([comparison])[0] + comparison.lexical.logsumexp(0)
        return lexical.index_put((torch.from_numpy(candidates).to(lexical.device),), shared_out)

    def compare(self, document: PreparedContext, match: LexicalMatch, lexical: Tensor) -> tuple[np.ndarray, Comparison]:
        """The candidates, and their features."""
        terms, document_tokens = match.terms, document.vocabulary_tokens
        kept = np.argsort(-terms.weights, kind="stable")[:_MAX_TERMS]
        places = np.array([terms.order.index(term) for term in kept], np.int64)  # in the question
        tokens = torch.from_numpy(document.whole_word_tokens(terms.words)[places])
        cosines = (self._vectors(tokens) @ self._vectors(torch.from_numpy(document_tokens)).T).float().cpu().numpy()
        vocabulary_terms = np.empty(len(document_tokens), np.int64)
        vocabulary_terms[document.word_ids] = terms.word_terms
        cosines[vocabulary_terms == kept[:, None]] = 0
        closest = np.empty((len(document), len(kept)), np.float32)
        for column, own in enumerate(cosines):
            closest[:, column] = np.maximum.reduceat(own.take(document.word_ids), document.bounds[:-1])

        log_probs = lexical.detach().cpu().numpy()
        covered = np.where(terms.counts[:, kept] > 0, 0.5, (closest - _UNRELATED).clip(0, 0.5))
        ranks = np.minimum(_ranks(log_probs), _ranks(covered @ terms.weights[kept]))
        candidates = np.argsort(ranks, kind="stable")[:CANDIDATES]
        pairs = _pair_features(document, terms, kept, closest, candidates, log_probs[candidates])
        own = _term_features(terms, kept, places, closest, tokens.numpy() >= 0)
        sentences = torch.from_numpy(match.features[candidates])
        return candidates, Comparison(
            lexical[candidates], sentences, torch.from_numpy(pairs), torch.from_numpy(own), tokens
        )

    def forward(self, comparisons: Sequence[Comparison]) -> Tensor:
        """`(batch, candidates)` log-probabilities."""
        weight = next(self.parameters())
        lexical = pad_sequence([own.lexical for own in comparisons], True, -torch.inf).to(weight.device)
        sentences = pad_sequence([own.sentences for own in comparisons], True).to(weight)
        # The terms of all the questions follow one another, so that none is padded.
        pairs = torch.cat([_pad_candidates(own.pairs, lexical.shape[1]) for own in comparisons]).to(weight)
        terms = torch.cat([own.terms for own in comparisons]).to(weight)
        kinds = self.word_kind(self._vectors(torch.cat([own.tokens for own in comparisons])))
        owners = torch.tensor([row for row, own in enumerate(comparisons) for _ in range(len(own.terms))]).long()

        bias, gate = self.term(torch.cat([terms, kinds], dim=1))[:, None].split([24, 16], dim=2)
        evidence = self.pair_output((self.pair_input(pairs) + bias).relu()) * gate.sigmoid()
        summed = evidence.new_zeros(*lexical.shape, 16).index_add(0, owners.to(weight.device), evidence)
        inputs = torch.cat([summed, sentences, lexical.clamp(min=-20)[..., None].to(weight) / 5], dim=2)
        return (lexical + self.correction(inputs)[..., 0].float()).log_softmax(1)


def _pad_candidates(pairs: Tensor, count: int) -> Tensor:
    return pairs if pairs.shape[1] == count else nn.functional.pad(pairs, (0, 0, 0, count - pairs.shape[1]))


def _ranks(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, kind="stable").argsort()


def _pair_features(
    document: Document,
    terms: Terms,
    kept: np.ndarray,
    closest: np.ndarray,
    candidates: np.ndarray,
    log_probs: np.ndarray,
) -> np.ndarray:
    """`closest` is `(sentences, kept terms)`: the highest cosine of a word that is not the term itself."""
    counts, paragraphs = terms.counts[:, kept], document.paragraphs
    openings = np.flatnonzero(np.diff(paragraphs, prepend=-1))
    has, own = counts > 0, paragraphs[candidates]
    running = counts.cumsum(0) - counts

    def neighbour(values: np.ndarray, step: int) -> np.ndarray:
        others = (candidates + step).clip(0, len(document) - 1)
        return values[others] * ((others == candidates + step) & (paragraphs[others] == own))[:, None]

    in_paragraph = np.add.reduceat(counts, openings)
    here, cosine = has[candidates], closest[candidates]
    columns = [
        here,
        np.log1p(counts[candidates]),
        terms.loosely[candidates][:, kept] & ~here,
        3 * cosine,
        3 * (cosine - _UNRELATED).clip(0) * ~here,
        3 * (cosine - closest.max(0)) * ~here,
        neighbour(has, -1),
        neighbour(has, -2),
        neighbour(has, 1),
        3 * neighbour(closest, -1),
        running[candidates] > running[openings[own]],  # earlier in the paragraph
        in_paragraph[own] > 0,
        np.log1p(in_paragraph[own]),
        3 * np.maximum.reduceat(closest, openings)[own],
        np.exp(log_probs - np.logaddexp.reduce(log_probs)) @ here - here,  # what the likely rivals have
        *_phrase_features(document, terms, candidates)[..., kept],
    ]
    return np.stack(columns, axis=2, dtype=np.float32).transpose(1, 0, 2)


def _phrase_features(document: Document, terms: Terms, candidates: np.ndarray) -> np.ndarray:
    """`(3, candidates, terms)`: whether a term has its left and right neighbours, and the weight of others nearby."""
    count = len(terms.weights)
    lengths = np.diff(document.bounds)[candidates]
    steps = np.arange(-1, lengths.max() + 1)
    words = (document.bounds[candidates, None] + steps).clip(0, len(terms.word_terms) - 1)
    grid = np.where((steps >= 0) & (steps < lengths[:, None]), terms.word_terms[words], -1)
    follows = np.zeros((count + 1, count + 1), np.float32)
    follows[terms.order[:-1], terms.order[1:]] = 1
    shares = np.r_[terms.weights / max(terms.weights.sum(), 1e-6), 0][grid]
    rows, at = np.nonzero(grid >= 0)
    hit, summed = grid[rows, at], shares.cumsum(1)
    nearby = summed[rows, (at + _NEAR).clip(max=len(steps) - 1)] - summed[rows, (at - _NEAR - 1).clip(0)]
    values = follows[grid[rows, at - 1], hit], follows[hit, grid[rows, at + 1]], 3 * (nearby - shares[rows, at])
    features = np.zeros((3, len(candidates), count), np.float32)
    for feature, value in zip(features, values, strict=True):
        np.maximum.at(feature, (rows, hit), value.astype(np.float32))
    return features


def _term_features(
    terms: Terms, kept: np.ndarray, places: np.ndarray, closest: np.ndarray, has_vector: np.ndarray
) -> np.ndarray:
    words = [terms.words[place] for place in places]
    asking = next((place for place, word in enumerate(terms.words) if word.lower() in _QUESTION_WORDS), 0)
    after = places - asking  # "what *city*" names the kind of the answer, and seldom a word of its sentence
    columns = [
        terms.weights[kept] / 5,
        3 * terms.weights[kept] / max(terms.weights.sum(), 1e-6),
        idf(terms.counts)[kept] / 5,
        terms.counts.sum(0)[kept] == 0,
        3 * closest.max(0),
        has_vector,
        np.array([word[0].isupper() for word in words], bool) & (places > 0),
        [word[0].isdigit() for word in words],
        after == 1,
        (after > 0) / after.clip(1),
        after < 0,
        1 / (len(terms.words) - places),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)
