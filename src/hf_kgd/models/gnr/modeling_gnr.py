"""The Globally Normalized Reader (Raiman and Miller, 2017): question answering as a search."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import (
    AutoModelForQuestionAnswering,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedModel,
)
from transformers import initialization as init
from transformers.conversion_mapping import register_checkpoint_conversion_mapping
from transformers.core_model_loading import WeightRenaming
from transformers.dynamic_module_utils import custom_object_save
from transformers.utils import ModelOutput

from .abstention import abstains
from .configuration_gnr import GNRConfig
from .onnx_network import is_on_onnx_runtime
from .pipeline_gnr import TASK, GNRPipeline
from .query import Query, Reading, Requested
from .reader_bilstm import STORED_VECTORS, VECTORS, BiLSTMReader, FrozenEmbedding
from .reader_transformer import StageWeights, TransformerReader, trim_last_layer
from .search import Beam, Limit, Step, beam_search

_TRANSFORMER_DEFAULTS = {
    "beam_size": 5,
    "span_beam_size": 32,
    "beam_margin": 4.0,
    "shortlist_size": 10,
    "shortlist_margin": 5.5,
    "short_text_words": 300,
}


@dataclass
class GNROutput(ModelOutput):
    """The last beam, best first.

    Attributes:
        loss: the batch's mean, where there are labels.
        spans: `(batch, width, 2)`, the first and last word of each answer, for [`GNRProcessor.decode_answers`].
        log_probs: `(batch, width)`, minus infinity for an empty slot.
        no_answer_logits: `(batch,)`, the log-odds of "no answer" against the best span.
        early_update: `(batch,)`, the step at which the gold fell off the beam (0 sentence, 1 start, 2 end), or -1.
        hidden_states: the embeddings, then each layer's states, with zeros for padding. The BiLSTM reader's are
            `(batch, words, width)`, over the context. The transformer reader's are its encoder's, `(batch, tokens,
            hidden)`, over the question and the beam's sentences; a row's windows follow one another.
        attentions: the encoder's, `(batch, heads, tokens, tokens)` for each layer. The BiLSTM reader has two, over the
            question's words: the pooling, `(batch, 1, 1, question)`, and the alignment, `(batch, 1, words, question)`.
    """

    loss: Tensor | None = None
    spans: Tensor | None = None
    log_probs: Tensor | None = None
    no_answer_logits: Tensor | None = None
    early_update: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class GNRModel(PreTrainedModel):
    """Picks a sentence, a start word and an end word by beam search, over either reader's scores.

    Example:

    ```python
    inputs = processor(question="Who wrote the notes?", context="Ada Lovelace wrote the notes.")
    [answers] = processor.decode_answers(inputs["queries"], model(**inputs))
    ```
    """

    config_class = GNRConfig
    base_model_prefix = "gnr"
    _supports_sdpa = True
    supports_gradient_checkpointing = True
    reader: Any  # the config decides which, and so what parts it has

    def __init__(self, config: GNRConfig) -> None:
        super().__init__(config)
        self.reader = TransformerReader(config) if config.reader == "transformer" else BiLSTMReader(config)
        self.post_init()

    @classmethod
    def from_parts(cls, encoder: str, reranker: str, **settings: Any) -> "GNRModel":
        """A transformer reader from an extractive model and a cross-encoder, each a Hub id or a folder."""
        parts = {
            "encoder": AutoModelForQuestionAnswering.from_pretrained(encoder, use_safetensors=True, dtype="float32"),
            "reranker": AutoModelForSequenceClassification.from_pretrained(
                reranker, use_safetensors=True, dtype="float32"
            ),
        }
        configs = {f"{name}_config": part.config for name, part in parts.items()}
        model = cls(GNRConfig(reader="transformer", **configs, **{**_TRANSFORMER_DEFAULTS, **settings}))
        model.reader.encoder, model.reader.reranker = parts["encoder"], trim_last_layer(parts["reranker"])
        if model.reader.soft_matcher:
            model.reader.soft_matcher.copy_word_vectors(parts["reranker"].get_input_embeddings().weight)
        if "encoder_abstains" not in settings:
            tokenizer = AutoTokenizer.from_pretrained(encoder)
            model.config.encoder_abstains = abstains(parts["encoder"], tokenizer, model.config.window_tokens)
        return model.eval()

    @classmethod
    def from_word_vectors(cls, vectors: Tensor, **settings: Any) -> "GNRModel":
        """An untrained BiLSTM reader over `vectors`, which has a row for each id of the processor's tokenizer."""
        model = cls(GNRConfig(reader="bilstm", vocab_size=len(vectors), embedding_size=vectors.shape[1], **settings))
        model.reader.word_vectors.copy_(vectors)
        return model.eval()

    def get_input_embeddings(self) -> nn.Module:
        """Those of `processor.tokenizer`'s ids: the word vectors, or the encoder's. The reranker has its own."""
        return self.reader.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.reader.set_input_embeddings(value)

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        """Write the weights, and the code that runs them where hf-kgd is not installed."""
        if is_on_onnx_runtime(self):
            raise ValueError("A model in ONNX or int8 cannot be saved: save the original, or copy its ONNX folder.")
        Path(save_directory).mkdir(parents=True, exist_ok=True)
        custom_object_save(self, save_directory, config=self.config)
        self.config.auto_map = {
            "AutoConfig": "configuration_gnr.GNRConfig",
            "AutoModel": "modeling_gnr.GNRModel",
            "AutoModelForQuestionAnswering": "modeling_gnr.GNRModel",
        }
        self.config.custom_pipelines = {TASK: {"impl": f"pipeline_gnr.{GNRPipeline.__name__}", "pt": ["AutoModel"]}}
        super().save_pretrained(save_directory, **kwargs)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, StageWeights):
            for name, value in module.INITIAL:
                init.constant_(module.get_parameter(name), value)
        elif isinstance(module, nn.LSTM):
            for weight in module.parameters():
                init.uniform_(weight, -(module.hidden_size**-0.5), module.hidden_size**-0.5)
        elif isinstance(module, FrozenEmbedding):
            init.zeros_(module.weight)
        elif isinstance(module, nn.Embedding):  # the rows that resize_token_embeddings adds
            init.normal_(module.weight, std=0.02)
        elif isinstance(module, nn.Linear):
            init.uniform_(module.weight, -(module.in_features**-0.5), module.in_features**-0.5)
            if module.bias is not None:
                init.zeros_(module.bias)

    def forward(
        self,
        queries: Sequence[Query],
        labels: Tensor | None = None,
        beam_size: int | None = None,
        top_k: int = 1,
        max_answer_len: int | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        return_dict: bool | None = None,
        question: Any = None,
        context: Any = None,
        answers: Any = None,
    ) -> GNROutput | tuple:
        """
        Args:
            queries: from [`GNRProcessor`].
            labels: `(batch, 2)`, each gold's first and last word, as in `spans`; -1 where a question has no answer.
                With labels the search is that of training, in which the gold's sentence is always shortlisted.
            beam_size: keep exactly this many sentences. By default the config's, or fewer when the lead is clear.
            top_k: the least width of the start and end steps.
            max_answer_len: in words. By default the config's; with labels, no limit.
            question, context, answers: not read. Trainer passes its collator only the columns that are named here.
        """
        config = self.config
        requested = Requested(
            config.output_hidden_states if output_hidden_states is None else output_hidden_states,
            config.output_attentions if output_attentions is None else output_attentions,
        )
        if labels is not None:
            queries = [query.with_label(*label) for query, label in zip(queries, labels.tolist(), strict=True)]
            config.learn_no_answer |= self.training and any(query.answer is None for query in queries)
        output = self._search(queries, labels is not None, beam_size, top_k, max_answer_len, requested)
        if labels is None and config.reader == "transformer":
            best = zip(queries, output["spans"][:, 0].tolist(), strict=True)
            queries = [query.again_if_pronoun(*span) for query, span in best]
            if any(query.pronoun_sentence for query in queries):
                output = self._search(queries, False, beam_size, top_k, max_answer_len, requested)
        return output if (config.return_dict if return_dict is None else return_dict) else output.to_tuple()

    def spans_by_sentence(self, query: Query, width: int = 64) -> tuple[Tensor, Tensor]:
        """The search's last two steps from every sentence of a short text, for a caller who has taken the first.

        Returns:
            The best spans' first and last words, `(width, 2)`, and their log-odds against "no answer", `(width,)`.
        """
        reading = self.reader([query], Limit(1))
        choices, level = _Choices(reading, [query]), torch.zeros_like(reading.sentence_scores)[:, None]
        steps = [
            Step(lambda beam: level, Limit(level.shape[2])),
            Step(choices.starts, Limit(width)),
            Step(choices.ends, Limit(width), self.config.max_answer_len),
        ]
        beam = beam_search(steps, torch.full((1, 3), -1, device=self.device)).beam
        spans = choices.spans(beam)
        no_answer = reading.no_answer_scores(*spans[:, 0].T) if self.config.can_abstain else 0.0
        return spans[0], beam.scores[0] - beam.scores[0, 0] - no_answer

    def _search(
        self,
        queries: Sequence[Query],
        has_labels: bool,
        beam_size: int | None,
        top_k: int,
        max_answer_len: int | None,
        requested: Requested,
    ) -> GNROutput:
        config, adaptive = self.config, not has_labels and beam_size is None
        beam_size = beam_size or config.beam_size
        shortlist, sentences = Limit(max(config.shortlist_size, beam_size)), Limit(beam_size)
        if adaptive:
            shortlist = self._adapt(shortlist, config.shortlist_margin, queries)
            sentences = self._adapt(sentences, config.beam_margin, queries)
        words = Limit(max(beam_size, config.span_beam_size, top_k))
        max_answer_len = None if has_labels else max_answer_len or config.max_answer_len

        reading = self.reader(queries, shortlist, requested, adaptive)
        if adaptive and config.reader == "transformer" and config.answer_from_neighbours:
            sentences = reading.admit_neighbours(sentences)
        choices = _Choices(reading, queries)
        ends = Step(choices.ends, words, max_answer_len)
        steps = [Step(choices.sentences, sentences), Step(choices.starts, words), ends]
        gold = torch.tensor([query.gold_path for query in queries], device=self.device)
        result = beam_search(steps, gold, config.normalization)
        spans = choices.spans(result.beam)
        no_answer = reading.no_answer_scores(*spans[:, 0].T)

        loss = None
        if has_labels:
            loss = (result.loss + reading.pruning_loss).mean()
            if config.learn_no_answer:
                unanswerable = (gold[:, 0] < 0).to(no_answer)
                loss = loss + nn.functional.binary_cross_entropy_with_logits(no_answer, unanswerable)
        return GNROutput(
            loss, spans, result.log_probs, no_answer, result.early_update, reading.hidden_states, reading.attentions
        )

    def _adapt(self, limit: Limit, margin: float | None, queries: Sequence[Query]) -> Limit:
        """Keep every sentence of a short text, and of a long one only those within `margin` of the best."""
        words = torch.tensor([[len(query.context.word_ids)] for query in queries], device=self.device)
        is_short = words <= self.config.short_text_words
        margin = torch.inf if margin is None else margin
        return Limit(torch.where(is_short, words, limit.width), torch.where(is_short, torch.inf, margin))


class _Choices:
    """Turns beams into the runs of words that may come next, and has the reader score them."""

    def __init__(self, reading: Reading, queries: Sequence[Query]) -> None:
        self.reading = reading
        device = reading.sentence_scores.device
        self.bounds = pad_sequence([torch.from_numpy(query.context.bounds) for query in queries], True).to(device)
        self.reach = pad_sequence([torch.from_numpy(query.reach) for query in queries], True).to(device)

    def start_words(self, beam: Beam) -> Tensor:
        return self.bounds.gather(1, beam.paths[..., 0]) + beam.paths[..., 1]

    def spans(self, beam: Beam) -> Tensor:
        first = self.start_words(beam)
        return torch.stack([first, first + beam.paths[..., 2]], dim=-1)

    def sentences(self, beam: Beam) -> Tensor:
        return self.reading.sentence_scores[:, None]

    def starts(self, beam: Beam) -> Tensor:
        sentences = beam.paths[..., 0]
        words, allowed = _runs(self.bounds.gather(1, sentences), self.bounds.gather(1, sentences + 1), beam)
        return self.reading.start_scores(words, allowed).masked_fill(~allowed, -torch.inf)

    def ends(self, beam: Beam) -> Tensor:
        words, allowed = _runs(self.start_words(beam), self.reach.gather(1, beam.paths[..., 0]), beam)
        return self.reading.end_scores(words, allowed).masked_fill(~allowed, -torch.inf)


def _runs(firsts: Tensor, stops: Tensor, beam: Beam) -> tuple[Tensor, Tensor]:
    """The words from `firsts` up to `stops` for each live beam entry, padded with word 0, and their mask."""
    lengths = (stops - firsts) * beam.alive
    steps = torch.arange(int(lengths.max()), device=firsts.device)
    allowed = steps < lengths[..., None]
    return (firsts[..., None] + steps) * allowed, allowed


register_checkpoint_conversion_mapping(
    GNRConfig.model_type, [WeightRenaming(f"reader.{STORED_VECTORS}", f"reader.{VECTORS}")], overwrite=True
)
GNRConfig.register_for_auto_class()
GNRModel.register_for_auto_class("AutoModel")
