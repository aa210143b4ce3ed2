"""A reader in three stages of rising cost, each of which sees only what the one before has kept."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification, PreTrainedModel

from .configuration_gnr import GNRConfig
from .lexical import NUM_FEATURES
from .query import NOTHING, Query, Requested
from .search import Limit, keep_best
from .soft_matching import SoftMatcher
from .windows import (
    WindowOutput,
    cut_windows,
    encode_windows,
    join_attentions,
    join_hidden_states,
    run_windows,
    word_logits,
)

_MAX_ANTECEDENTS = 3
_ANTECEDENT_LAG = 1.0  # how far their score trails the best
_FAVOURITE_LOG_ODDS = 0.0  # A less likely sentence seldom settles a question, so reading it alone would be wasted.


class LexicalScorer(nn.Module):
    """A learned correction to BM25, the first feature, so it ranks sensibly before any training."""

    def __init__(self) -> None:
        super().__init__()
        self.correction = nn.Sequential(nn.Linear(NUM_FEATURES, 32), nn.GELU(), nn.Linear(32, 1, bias=False))

    def forward(self, features: Sequence[np.ndarray]) -> Tensor:
        """From each document's `(sentences, features)` to `(batch, sentences)` log-probabilities."""
        stacked = torch.from_numpy(np.concatenate(features)).to(next(self.parameters()))
        scores = stacked[:, 0].float() + self.correction(stacked)[:, 0].float()
        return pad_sequence(list(scores.split([len(rows) for rows in features])), True, -torch.inf).log_softmax(1)


class StageWeights(nn.Module):
    """Puts the scores of separately trained stages on the one scale that the search adds up."""

    INITIAL = (
        ("lexical", 0.55),
        ("reranker", 0.22),
        ("start", 0.6),
        ("end", 0.6),
        ("length", -0.4),
        ("no_answer", 1.0),
        ("no_answer_bias", 0.0),
    )

    def __init__(self) -> None:
        super().__init__()
        for name, value in self.INITIAL:
            self.register_parameter(name, nn.Parameter(torch.tensor([value])))

    def forward(self, name: str) -> Tensor:
        return self.get_parameter(name).float()


def trim_last_layer(reranker: PreTrainedModel) -> PreTrainedModel:
    """These classifiers read only the first token, so after the last attention the others need not be computed."""
    if reranker.config.model_type in ("bert", "electra", "roberta", "xlm-roberta"):
        reranker.base_model.encoder.layer[-1].attention.output.register_forward_pre_hook(_keep_first_token)
    return reranker


def _keep_first_token(module: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return tuple(states[:, :1] for states in inputs)


class TransformerReader(nn.Module):
    """The first stage sees every sentence, the reranker a shortlist, and the encoder only the beam."""

    def __init__(self, config: GNRConfig) -> None:
        super().__init__()
        self.config = config
        self.lexical_scorer = LexicalScorer()
        self.reranker = trim_last_layer(AutoModelForSequenceClassification.from_config(config.reranker_config))
        self.encoder = AutoModelForQuestionAnswering.from_config(config.encoder_config)
        self.stage_weights = StageWeights()
        self.soft_matcher = None
        if config.soft_matching:
            self.soft_matcher = SoftMatcher(*self.reranker.get_input_embeddings().weight.shape)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, embeddings: nn.Embedding) -> None:
        self.encoder.set_input_embeddings(embeddings)
        for config in self.config, self.config.encoder_config, self.encoder.config:
            config.vocab_size = embeddings.num_embeddings  # type: ignore[union-attr]

    def forward(
        self, queries: Sequence[Query], shortlist: Limit, requested: Requested = NOTHING, adaptive: bool = False
    ) -> "TransformerReading":
        return TransformerReading(self, queries, shortlist, requested, adaptive)


class _Encoded(NamedTuple):
    """Some words of a context, the encoder's outputs over them, and their `(words, 2)` start and end logits."""

    words: np.ndarray
    windows: list[WindowOutput]
    logits: Tensor


class TransformerReading:
    """The [`Reading`] of one batch by a [`TransformerReader`]."""

    def __init__(
        self,
        reader: TransformerReader,
        queries: Sequence[Query],
        shortlist: Limit,
        requested: Requested,
        adaptive: bool,
    ) -> None:
        self.reader, self.queries, self.weights, self.requested = reader, queries, reader.stage_weights, requested
        self.matches = [query.context.lexical_index.match(query.question) for query in queries]
        self._encoded: dict[int, _Encoded] = {}
        self.lexical = lexical = self._first_stage()
        gold = torch.tensor([query.gold_path[0] for query in queries], device=lexical.device)

        best, places = keep_best(lexical, shortlist)
        shortlisted = torch.zeros_like(lexical, dtype=torch.bool).scatter(1, places, best > -torch.inf)
        if adaptive and reader.config.early_exit_lead is not None:
            for row, sentence in self._early_exits(lexical, shortlisted, reader.config.early_exit_lead).items():
                shortlisted[row] = False
                shortlisted[row, sentence] = True
        shortlisted[gold >= 0, gold[gold >= 0]] = True  # an early update needs the gold's score
        # Where one sentence is left, its score cancels out of every probability.
        contested = shortlisted & (shortlisted.sum(1, keepdim=True) > 1)
        self.sentence_scores = torch.zeros_like(lexical).masked_fill(~shortlisted, -torch.inf)
        self.sentence_scores[contested] = self.weights("lexical") * lexical[contested]
        reranked = contested & ~self._is_sure(lexical) if adaptive else contested
        if reranked.any():
            self.sentence_scores[reranked] += self.weights("reranker") * self._rank(reranked.nonzero().tolist())
        # The global loss alone would let both cuts go blunt, as the encoder can tell the survivors apart without them.
        cuts = torch.stack([lexical, self.sentence_scores], dim=2)
        losses = nn.functional.cross_entropy(cuts, gold[:, None].expand(-1, 2), ignore_index=-1, reduction="none")
        self.pruning_loss = losses.sum(1)
        self.sentence_scores = self._with_antecedents(self.sentence_scores)

    def _is_long(self, row: int) -> bool:
        return len(self.queries[row].context.word_ids) > self.reader.config.short_text_words

    def _first_stage(self) -> Tensor:
        """`(batch, sentences)` log-probabilities. A short text is read whole, so it needs no soft matching."""
        lexical = self.reader.lexical_scorer([match.features for match in self.matches])
        if not (matcher := self.reader.soft_matcher):
            return lexical
        rows = enumerate(zip(self.queries, self.matches, lexical, strict=True))
        return torch.stack(
            [
                matcher.rescore(query.context, match, own) if self._is_long(row) else own
                for row, (query, match, own) in rows
            ]
        )

    def _is_sure(self, lexical: Tensor) -> Tensor:
        """`(batch, 1)`, true where the first stage's order of a long text's sentences needs no reranker."""
        threshold = self.reader.config.rerank_below
        best = lexical.amax(1).exp().tolist()
        sure = [[threshold is not None and own >= threshold and self._is_long(row)] for row, own in enumerate(best)]
        return torch.tensor(sure, device=lexical.device)

    def _early_exits(self, lexical: Tensor, shortlisted: Tensor, lead: float) -> dict[int, int]:
        """Reads each row's favourite sentence alone. Gives the rows where that settles it, with that sentence."""
        best, favourites = lexical.max(1)
        log_odds = best - lexical.scatter(1, favourites[:, None], -torch.inf).logsumexp(1)
        tried = {
            row: int(favourites[row])
            for row, query in enumerate(self.queries)
            if self._is_long(row)
            and not query.pronoun_sentence
            and log_odds[row] > _FAVOURITE_LOG_ODDS
            and shortlisted[row].sum() > 1
        }
        self._encode({row: np.array([sentence]) for row, sentence in tried.items()})
        return {
            row: sentence
            for row, sentence in tried.items()
            if self.weights("lexical") * log_odds[row] + self._best_span_score(row, sentence) >= lead
        }

    def _best_span_score(self, row: int, sentence: int) -> Tensor:
        """The most that the search's last two steps can add to the score of a sentence that was just encoded."""
        encoded = self._encoded[row]
        starts, ends = encoded.logits[encoded.words.searchsorted(self.queries[row].context.bounds[sentence]) :].T
        places = torch.arange(len(starts), device=starts.device)
        extra_words = places - places[:, None]
        scores = self.weights("start") * starts[:, None] + self._end_scores(ends, extra_words.clamp(min=0))
        return scores[(extra_words >= 0) & (extra_words < self.reader.config.max_answer_len)].max()

    def _with_antecedents(self, scores: Tensor) -> Tensor:
        """The sentences that a pronoun answer points back to follow the best one into the beam."""
        pointed_to = torch.zeros_like(scores, dtype=torch.bool)
        for row, (query, match) in enumerate(zip(self.queries, self.matches, strict=True)):
            if place := query.pronoun_sentence:
                first = place - 1
                while place - first < _MAX_ANTECEDENTS and match.points_back[first]:
                    first -= 1
                pointed_to[row, first:place] = True
        best = scores.amax(1, keepdim=True)
        return torch.where(pointed_to, scores.maximum(best - _ANTECEDENT_LAG), scores)

    def admit_neighbours(self, beam: Limit) -> Limit:
        """Prunes the sentences to `beam`, and adds those that will be read beside them anyway. Gives the new limit."""
        best, places = keep_best(self.sentence_scores, beam)
        scores = torch.full_like(self.sentence_scores, -torch.inf).scatter(1, places, best)
        for row, match in enumerate(self.matches):
            kept = places[row, best[row] > -torch.inf].cpu().numpy()
            neighbours = np.setdiff1d(kept[match.needs_previous[kept]] - 1, kept)
            lag = self.lexical[row, neighbours + 1] - self.lexical[row, neighbours]
            scores[row, neighbours] = scores[row, neighbours + 1] - self.weights("lexical") * lag
            match.needs_previous[neighbours] = False  # They bring no neighbours of their own.
        self.sentence_scores = scores
        return Limit(scores.shape[1])

    def _rank(self, candidates: list[list[int]]) -> Tensor:
        """The reranker's score of each (row, sentence)."""
        questions, texts = [], []
        for row, sentence in candidates:
            context = self.queries[row].context
            questions.append(self.queries[row].question)
            texts.append(context.spell(np.arange(context.bounds[sentence], context.bounds[sentence + 1]))[0])
        tokenizer = self.queries[0].context.reranker_tokenizer
        windows = cut_windows(tokenizer, questions, texts, self.reader.config.window_tokens)
        scores = torch.stack(run_windows(self.reader.reranker, windows, ["logits"]))[:, -1, 0]
        owners = torch.tensor(windows.owners, device=scores.device)
        return scores.new_full((len(texts),), -torch.inf).scatter_reduce(0, owners, scores, "amax")

    def _words_to_read(self, row: int, sentences: np.ndarray) -> np.ndarray:
        """The words of `sentences` and of the neighbours that they lean on, in the document's order."""
        query = self.queries[row]
        firsts = sentences - self.matches[row].needs_previous[sentences]
        runs = zip(query.context.bounds[firsts], query.reach[sentences], strict=True)
        return np.unique(np.concatenate([np.arange(*run) for run in runs]))

    def _encode(self, sentences: Mapping[int, np.ndarray]) -> None:
        """Runs the encoder over each row's sentences, unless they are those that it has just read.

        They are read as one text: the question is encoded once, and rivals see each other.
        """
        wanted = {row: self._words_to_read(row, own) for row, own in sentences.items()}
        done = {row for row, own in self._encoded.items() if row in wanted and np.array_equal(own.words, wanted[row])}
        if not (rows := [row for row in wanted if row not in done]):
            return
        spelled = [self.queries[row].context.spell(wanted[row]) for row in rows]
        questions, texts = [self.queries[row].question for row in rows], [text for text, _ in spelled]
        windows = cut_windows(self.queries[0].context.tokenizer, questions, texts, self.reader.config.window_tokens)
        outputs = encode_windows(self.reader.encoder, windows, ["start_logits", "end_logits"], self.requested)
        for place, (row, (_, offsets)) in enumerate(zip(rows, spelled, strict=True)):
            own = [window for window, owner in enumerate(windows.owners) if owner == place]
            # The first token stands for "no answer". Measuring from it makes separate windows comparable.
            relative = [outputs[window].logits - outputs[window].logits[0] for window in own]
            logits = word_logits([windows.encodings[window] for window in own], relative, offsets)
            self._encoded[row] = _Encoded(wanted[row], [outputs[window] for window in own], logits)

    def start_scores(self, words: Tensor, allowed: Tensor) -> Tensor:
        beams = {
            row: query.context.word_sentences[words[row, allowed[row, :, 0], 0].cpu().numpy()]
            for row, query in enumerate(self.queries)
        }
        self._encode(beams)
        rows = [self._encoded[row] for row in beams]
        windows = [own.windows for own in rows]
        self.hidden_states, self.attentions = join_hidden_states(windows) or None, join_attentions(windows) or None
        self.logits = rows[0].logits.new_zeros(len(rows), max(own.words[-1] for own in rows) + 1, 2)
        for row, own in enumerate(rows):
            self.logits[row, own.words] = own.logits
        return self.weights("start") * self._gather(words, 0)

    def end_scores(self, words: Tensor, allowed: Tensor) -> Tensor:
        return self._end_scores(self._gather(words, 1), torch.arange(words.shape[2], device=words.device))

    def _end_scores(self, logits: Tensor, extra_words: Tensor) -> Tensor:
        return self.weights("end") * logits + self.weights("length") * extra_words.log1p()

    def no_answer_scores(self, first: Tensor, last: Tensor) -> Tensor:
        lead = self._gather(first[:, None], 0) + self._gather(last[:, None], 1)
        return self.weights("no_answer_bias") - self.weights("no_answer") * lead[:, 0]

    def _gather(self, words: Tensor, side: int) -> Tensor:
        return self.logits[..., side].gather(1, words.flatten(1)).view_as(words)
