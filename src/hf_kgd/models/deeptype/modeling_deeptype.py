"""DeepType (Raiman and Raiman, 2018): a mention's entity is chosen by the types that its context suggests."""

import inspect
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel
from transformers import initialization as init
from transformers.dynamic_module_utils import custom_object_save
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput

from .bilstm import BiLSTMEncoder
from .configuration_deeptype import DeepTypeConfig
from .declining import USERS_NAME, DeclineHead, mention_features, none_evidence, none_probs
from .pipeline_deeptype import TASK, DeepTypePipeline
from .ranking import Candidates, Smoothing, group_log_softmax, group_max, label_evidence, rank
from .targets import BEGINS, GOES_ON, NO_LABEL, by_row
from .type_system import TypeSystem

_TOKENS_AT_ONCE = 2048
_DECLINE_SIZE = 128


@dataclass
class DeepTypeOutput(ModelOutput):
    """
    Attributes:
        loss: where there are labels.
        logits: `(mentions, labels)`, the labels of all axes side by side.
        evidence: `(mentions, labels)`, the logarithm of each one's factor in the product over the axes.
        log_probs: `(candidates,)`, each among its mention's.
        mention_probs: `(mentions,)`, how likely it is that a link covers just this span.
        losses: `(3,)`, the terms of `loss`: means over the typed mentions, the gold candidates and the tagged tokens.
        row_logits: `(rows, most mentions, labels)`, `logits` laid out as `labels` are. A plain Trainer predicts these.
        hidden_states: `(windows, tokens, width)` for the embeddings and each layer. Of the BiLSTM's, only the last.
        attentions: `(windows, heads, tokens, tokens)` for each layer. The BiLSTM has none.
        none_probs: `(mentions,)`, the chance that no candidate is meant. Only with a decline head, as are the next two.
        none_evidence: `(mentions, 12)`, what that chance is computed from.
        mention_features: `(mentions, 2 * width)`, what that head reads.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    evidence: Tensor | None = None
    log_probs: Tensor | None = None
    mention_probs: Tensor | None = None
    losses: Tensor | None = None
    row_logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None
    none_probs: Tensor | None = None
    none_evidence: Tensor | None = None
    mention_features: Tensor | None = None


class DeepTypeModel(PreTrainedModel):
    """Predicts the types of all mentions in one pass, and ranks their candidates. It has no weights for any entity.

    Example:

    ```python
    rows = [{"text": "The prey saw a Jaguar.", "mentions": [{"start": 15, "end": 21}]}]
    [results] = processor.decode(processor.prepare(rows), model(**processor(rows)))
    ```
    """

    config_class = DeepTypeConfig
    base_model_prefix = "deeptype"
    _supports_sdpa = True
    supports_gradient_checkpointing = True

    def __init__(self, config: DeepTypeConfig) -> None:
        super().__init__(config)
        if config.type_system is None:
            raise ValueError("DeepType needs a type system: use DeepTypeModel.from_parts(type_system, encoder).")
        axes = TypeSystem(config.type_system).axes
        self._label_axes = [number for number, axis in enumerate(axes) for _ in axis.labels]
        self.encoder: Any  # the BiLSTM, or a Hub encoder
        if config.encoder_config is None:
            self.encoder, self._width = BiLSTMEncoder(config), 2 * config.hidden_size
        else:
            self.encoder = _without_pooler(AutoModel.from_config(config.encoder_config))
            self._width = self.encoder.config.hidden_size
        self.type_head = nn.Linear(self._width, len(self._label_axes))
        self.mention_head = nn.Linear(self._width, 3)
        size = config.decline_size
        self.decline_head = DeclineHead(self._width, size, len(self._label_axes)) if size else None
        self.post_init()

    @classmethod
    def from_parts(cls, type_system: dict[str, Any], encoder: str | None = None, **settings: Any) -> "DeepTypeModel":
        """An untrained classifier on an encoder, a Hub id or a folder. Without one it is the paper's BiLSTM."""
        settings.setdefault("axis_weights", [1.0] * len(TypeSystem(type_system).axes))
        if encoder is None:
            return cls(DeepTypeConfig(type_system=type_system, **settings)).eval()
        pretrained = AutoModel.from_pretrained(encoder, use_safetensors=True, dtype="float32")
        if pretrained.config.is_encoder_decoder:
            raise ValueError(f"{encoder} has a decoder. Name an encoder, such as BERT.")
        attention = pretrained.config._attn_implementation  # A new parent would reset it, and masks would be ignored.
        model = cls(
            DeepTypeConfig(
                type_system=type_system, encoder_config=pretrained.config, attn_implementation=attention, **settings
            )
        )
        model.encoder = _without_pooler(pretrained)
        return model.eval()

    def add_decline_head(self) -> DeclineHead:
        """An untrained one, for `DeepTypeTrainer` to fit."""
        head = DeclineHead(self._width, _DECLINE_SIZE, len(self._label_axes)).apply(self._init_weights)
        nn.init.zeros_(head.correction.weight)  # It stays so without validation data.
        self.decline_head, self.config.decline_size = head.to(self.device, self.dtype), _DECLINE_SIZE
        return head

    def remove_decline_head(self) -> None:
        self.decline_head = self.config.decline_size = None

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        """Write the weights, and the code that runs them where hf-kgd is not installed."""
        if getattr(self.encoder, "is_inference_only", False):
            raise ValueError("A model in ONNX cannot be saved: save the original, or copy its ONNX folder.")
        Path(save_directory).mkdir(parents=True, exist_ok=True)
        custom_object_save(self, save_directory, config=self.config)
        self.config.auto_map = {
            "AutoConfig": "configuration_deeptype.DeepTypeConfig",
            "AutoModel": "modeling_deeptype.DeepTypeModel",
        }
        pipeline = {"impl": f"pipeline_deeptype.{DeepTypePipeline.__name__}", "pt": ["AutoModel"]}
        self.config.custom_pipelines = {TASK: pipeline}
        super().save_pretrained(save_directory, **kwargs)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.LSTM):
            for weight in module.parameters():
                init.uniform_(weight, -(module.hidden_size**-0.5), module.hidden_size**-0.5)
        elif isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=0.1)
        elif isinstance(module, nn.Linear):
            init.normal_(module.weight, std=0.02)
            init.zeros_(module.bias)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, embeddings: nn.Embedding) -> None:
        self.encoder.set_input_embeddings(embeddings)
        if self.config.encoder_config is None:
            self.config.num_buckets = self.encoder.affixes.num_embeddings
        self.config.get_text_config().vocab_size = embeddings.num_embeddings

    @property
    def label_axes(self) -> Tensor:
        return torch.tensor(self._label_axes, device=self.device)

    @property
    def smoothing(self) -> Smoothing:
        return Smoothing(*(getattr(self.config, name) for name in Smoothing._fields))

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        mention_spans: Tensor,
        mention_mask: Tensor,
        candidate_mentions: Tensor,
        candidate_log_prior: Tensor,
        candidate_types: Tensor,
        labels: Tensor | None = None,
        name_log_prior: Tensor | None = None,
        gold_candidates: Tensor | None = None,
        token_tags: Tensor | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        return_dict: bool | None = None,
        text: Any = None,
        mentions: Any = None,
        mention_casings: Tensor | None = None,
        candidate_log_counts: Tensor | None = None,
        candidate_namings: Tensor | None = None,
        candidate_prototypes: Tensor | None = None,
        sentence_features: Tensor | None = None,
    ) -> DeepTypeOutput | tuple:
        """
        Args:
            input_ids: `(windows, tokens)`, with a last dimension of features for the BiLSTM.
            attention_mask: `(windows, tokens)`.
            mention_spans: `(mentions, 3)`, the window, first token and end token of each.
            mention_mask: `(rows, most mentions)`, true for as many as each row has.
            candidate_mentions, candidate_log_prior, candidate_types: the fields of [`Candidates`].
            labels: `(rows, most mentions, axes)`, the gold's places among the logits; `NO_LABEL` if it has no types.
                Trainer requires every argument with "label" in its name, so no other has it.
            name_log_prior: `(mentions, labels)`, what the name alone says. The loss adds it to the logits, which so
                learn only what the context adds: ranking would otherwise count the name twice.
            gold_candidates: the golds' places among the candidates, for the ranking loss.
            token_tags: `(windows, tokens)`, `OUTSIDE`, `BEGINS`, `GOES_ON` or `NO_LABEL`.
            text, mentions: not read. Trainer passes its collator only the columns that are named here.
            mention_casings, candidate_log_counts, candidate_namings: one value for each, for the decline head.
            candidate_prototypes: `(candidates, decline_size)`, the mean vector of each one's example sentences.
            sentence_features: `(mentions, 2 * width)`, which replace `mention_features`. [`UsersEntities`] makes these
                two, with zeros for those that have none.
        """
        _check_whole(mention_spans, mention_mask, candidate_mentions, gold_candidates)
        wanted = {"output_hidden_states": output_hidden_states, "output_attentions": output_attentions}
        flags = {name: getattr(self.config, name) if flag is None else flag for name, flag in wanted.items()}
        encoded = self._encode(input_ids, attention_mask, **flags)
        logits = _span_means(self.type_head(encoded.last_hidden_state).float(), mention_spans)
        tag_logits = self.mention_head(encoded.last_hidden_state).float()
        candidates = Candidates(candidate_mentions, candidate_log_prior, candidate_types)
        losses = None
        if labels is not None:
            losses = logits.new_zeros(3)
            with_name = logits if name_log_prior is None else logits + name_log_prior
            losses[0] = self._type_loss(with_name, labels[mention_mask])
            if gold_candidates is not None and self.config.ranking_loss_weight:
                unsmoothed = Smoothing(temperature=self.config.temperature, axis_weights=self.config.axis_weights)
                log_probs = rank(logits, self.label_axes, candidates, unsmoothed)
                losses[1] = -self.config.ranking_loss_weight * _mean(log_probs[gold_candidates])
            if token_tags is not None:
                tagged = token_tags != NO_LABEL
                tag_losses = nn.functional.cross_entropy(tag_logits[tagged], token_tags[tagged], reduction="none")
                losses[2] = self.config.mention_loss_weight * _mean(tag_losses)
        ranked = {
            "evidence": label_evidence(logits, self.label_axes, self.smoothing),
            "log_probs": rank(logits, self.label_axes, candidates, self.smoothing),
        }
        if self.decline_head is not None and mention_casings is not None:
            if candidate_log_counts is None or candidate_namings is None:
                raise ValueError("The decline head also needs candidate_log_counts and candidate_namings.")
            features = mention_features(encoded.last_hidden_state.detach(), attention_mask, mention_spans)
            if sentence_features is not None:
                features = torch.where(sentence_features.any(1, keepdim=True), sentence_features, features)
            known = candidate_log_counts, candidate_namings, candidate_prototypes
            ranked |= self._with_none(features, mention_casings, candidates, *known, **ranked)
        output = DeepTypeOutput(
            loss=None if losses is None else losses.sum(),
            logits=logits,
            mention_probs=_mention_probs(tag_logits.detach(), attention_mask, mention_spans),
            losses=losses,
            row_logits=by_row(logits, mention_mask),
            hidden_states=encoded.hidden_states,
            attentions=encoded.attentions,
            **ranked,
        )
        return output if (self.config.return_dict if return_dict is None else return_dict) else output.to_tuple()

    @torch.no_grad()
    def _with_none(
        self,
        features: Tensor,
        casings: Tensor,
        candidates: Candidates,
        log_counts: Tensor,
        namings: Tensor,
        prototypes: Tensor | None,
        evidence: Tensor,
        log_probs: Tensor,
    ) -> dict[str, Tensor]:
        """The decline head's outputs. It also ranks the candidates of a mention where any of them has examples."""
        head: Any = self.decline_head
        owners, log_prior, labels = candidates
        others = torch.searchsorted(self.label_axes, torch.arange(labels.shape[1], device=self.device))
        fits = head.fits(head(features, casings), candidates, (labels > others).any(1), prototypes)
        has_examples = torch.zeros_like(fits.judged) if prototypes is None else prototypes.any(1)
        by_fit = group_log_softmax(log_prior + fits.log_ratios, owners, len(features))
        log_probs = torch.where(torch.isin(owners, owners[has_examples]), by_fit, log_probs)
        is_users = group_max((has_examples | (namings == USERS_NAME)).float(), owners, len(features)).bool()
        pooled = none_evidence(fits, evidence, candidates, log_counts, namings)
        log_ratio = head.log_ratio_of_none(pooled, is_users)
        return {
            "log_probs": log_probs,
            "none_probs": none_probs(log_ratio, self.config.none_prior, log_probs, owners, fits.judged),
            "none_evidence": pooled,
            "mention_features": features,
        }

    def _encode(self, input_ids: Tensor, attention_mask: Tensor, **flags: bool) -> BaseModelOutput:
        """Outside training, few windows are read at once, which bounds the memory that attention takes."""
        count, length = attention_mask.shape
        if not count:
            return BaseModelOutput(torch.zeros(0, length, self._width, dtype=self.dtype, device=self.device))
        size = count if self.training else max(_TOKENS_AT_ONCE // length, 1)
        with self._eager_attention(flags["output_attentions"]):
            parts = [
                self.encoder(ids, attention_mask=mask, return_dict=True, **flags)
                for ids, mask in zip(input_ids.split(size), attention_mask.split(size), strict=True)
            ]
        layers = {
            name: tuple(map(torch.cat, zip(*(part[name] for part in parts), strict=True)))
            for name in ("hidden_states", "attentions")
            if parts[0].get(name)
        }
        return BaseModelOutput(torch.cat([part.last_hidden_state for part in parts]), **layers)

    @contextmanager
    def _eager_attention(self, needed: bool) -> Iterator[None]:
        """Fused attention never computes the weights that `output_attentions` asks for."""
        if not needed or self.config.encoder_config is None:
            yield
            return
        usual = self.encoder.config._attn_implementation
        self.encoder.set_attn_implementation("eager")
        try:
            yield
        finally:
            if not (self.training and self.is_gradient_checkpointing):  # The backward pass runs the layers again.
                self.encoder.set_attn_implementation(usual)

    def _type_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        typed = labels[:, 0] >= 0
        log_probs = group_log_softmax(logits[typed], self.label_axes, labels.shape[1])
        return -_mean(log_probs.gather(1, labels[typed]).sum(1))


def _without_pooler(encoder: PreTrainedModel) -> PreTrainedModel:
    """Some encoders, such as SqueezeBERT, cannot run without theirs."""
    if "add_pooling_layer" in inspect.signature(type(encoder).__init__).parameters:
        encoder.pooler = None
    return encoder


def _check_whole(spans: Tensor, mention_mask: Tensor, candidates: Tensor, golds: Tensor | None) -> None:
    if len(spans) != mention_mask.sum() or (golds is not None and (golds >= len(candidates)).any()):
        raise ValueError(
            "This batch was cut by rows, but its tensors list mentions and candidates. Use DeepTypeTrainer, or give "
            'Trainer one GPU for each process and, for a stream, accelerator_config={"dispatch_batches": False}.'
        )


def _mean(values: Tensor) -> Tensor:
    return values.sum() / max(len(values), 1)


def _span_means(values: Tensor, spans: Tensor) -> Tensor:
    window, start, end = spans.unbind(1)
    sums = nn.functional.pad(values.cumsum(1), (0, 0, 1, 0))
    return (sums[window, end] - sums[window, start]) / (end - start)[:, None]


def _mention_probs(tag_logits: Tensor, attention_mask: Tensor, spans: Tensor) -> Tensor:
    """The weakest of three claims: a link begins here, it goes on through the span, and it stops there."""
    window, start, end = spans.unbind(1)
    tags = nn.functional.pad(tag_logits.softmax(-1) * attention_mask[..., None], (0, 0, 0, 1))
    begins = tags[window, start, BEGINS]
    goes_on = _span_means(tags[..., GOES_ON, None].clamp(min=1e-9).log(), torch.stack([window, start + 1, end], 1))
    goes_on = torch.where(end - start > 1, goes_on[:, 0].exp(), 1.0)
    return torch.stack([begins, goes_on, 1 - tags[window, end, GOES_ON]]).amin(0)
