"""A reader in three stages of rising cost, each of which sees only what the one before has kept."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification, PreTrainedModel

from .configuration_gnr import GNRConfig
from .lexical import NUM_FEATURES
from .query import NOTHING, Query, Requested
from .search import Limit, keep_best
from .windows import cut_windows, encode_windows, join_attentions, join_hidden_states, run_windows, word_logits

_MAX_ANTECEDENTS = 3
_ANTECEDENT_LAG = 1.0  # how far their score trails the best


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
    """The lexical scorer sees every sentence, the reranker a shortlist, and the encoder only the beam."""

    def __init__(self, config: GNRConfig) -> None:
        super().__init__()
        self.config = config
        self.lexical_scorer = LexicalScorer()
        self.reranker = trim_last_layer(AutoModelForSequenceClassification.from_config(config.reranker_config))
        self.encoder = AutoModelForQuestionAnswering.from_config(config.encoder_config)
        self.stage_weights = StageWeights()

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, embeddings: nn.Embedding) -> None:
        self.encoder.set_input_embeddings(embeddings)
        for config in self.config, self.config.encoder_config, self.encoder.config:
            config.vocab_size = embeddings.num_embeddings  # type: ignore[union-attr]

    def forward(
        self, queries: Sequence[Query], shortlist: Limit, requested: Requested = NOTHING
    ) -> "TransformerReading":
        return TransformerReading(self, queries, shortlist, requested)


class TransformerReading:
    """The [`Reading`] of one batch by a [`TransformerReader`]."""

    def __init__(self, reader: TransformerReader, queries: Sequence[Query], shortlist: Limit, requested: Requested):
        self.reader, self.queries, self.weights, self.requested = reader, queries, reader.stage_weights, requested
        self.matches = [query.context.lexical_index.match(query.question) for query in queries]
        lexical = reader.lexical_scorer([match.features for match in self.matches])
        gold = torch.tensor([query.gold_path[0] for query in queries], device=lexical.device)

        best, places = keep_best(lexical, shortlist)
        shortlisted = torch.zeros_like(lexical, dtype=torch.bool).scatter(1, places, best > -torch.inf)
        shortlisted[gold >= 0, gold[gold >= 0]] = True  # an early update needs the gold's score
        # Where one sentence is left, its score cancels out of every probability.
        contested = shortlisted & (shortlisted.sum(1, keepdim=True) > 1)
        self.sentence_scores = torch.zeros_like(lexical).masked_fill(~shortlisted, -torch.inf)
        if contested.any():
            ranked = self._rank(contested.nonzero().tolist())
            self.sentence_scores[contested] = (
                self.weights("lexical") * lexical[contested] + self.weights("reranker") * ranked
            )
        # The global loss alone would let both cuts go blunt, as the encoder can tell the survivors apart without them.
        cuts = torch.stack([lexical, self.sentence_scores], dim=2)
        losses = nn.functional.cross_entropy(cuts, gold[:, None].expand(-1, 2), ignore_index=-1, reduction="none")
        self.pruning_loss = losses.sum(1)
        self.sentence_scores = self._with_antecedents(self.sentence_scores)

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

    def start_scores(self, words: Tensor, allowed: Tensor) -> Tensor:
        # A beam's sentences are read as one text: the question is encoded once, and rivals see each other.
        read = [
            self._words_to_read(row, query.context.word_sentences[words[row, allowed[row, :, 0], 0].cpu().numpy()])
            for row, query in enumerate(self.queries)
        ]
        spelled = [query.context.spell(numbers) for query, numbers in zip(self.queries, read, strict=True)]
        questions, texts = [query.question for query in self.queries], [text for text, _ in spelled]
        windows = cut_windows(self.queries[0].context.tokenizer, questions, texts, self.reader.config.window_tokens)
        outputs = encode_windows(self.reader.encoder, windows, ["start_logits", "end_logits"], self.requested)
        by_row = [[window for window, owner in enumerate(windows.owners) if owner == row] for row in range(len(read))]
        rows = [[outputs[window] for window in own] for own in by_row]
        self.hidden_states, self.attentions = join_hidden_states(rows) or None, join_attentions(rows) or None

        self.logits = outputs[0].logits.new_zeros(len(read), max(numbers[-1] for numbers in read) + 1, 2)
        for row, (own, numbers, (_, offsets)) in enumerate(zip(by_row, read, spelled, strict=True)):
            # The first token stands for "no answer". Measuring from it makes separate windows comparable.
            relative = [output.logits - output.logits[0] for output in rows[row]]
            self.logits[row, numbers] = word_logits([windows.encodings[window] for window in own], relative, offsets)
        return self.weights("start") * self._gather(words, 0)

    def end_scores(self, words: Tensor, allowed: Tensor) -> Tensor:
        extra_words = torch.arange(words.shape[2], device=words.device)
        return self.weights("end") * self._gather(words, 1) + self.weights("length") * extra_words.log1p()

    def no_answer_scores(self, first: Tensor, last: Tensor) -> Tensor:
        lead = self._gather(first[:, None], 0) + self._gather(last[:, None], 1)
        return self.weights("no_answer_bias") - self.weights("no_answer") * lead[:, 0]

    def _gather(self, words: Tensor, side: int) -> Tensor:
        return self.logits[..., side].gather(1, words.flatten(1)).view_as(words)
