"""Settings of DeepType."""

import math
from typing import Any

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from .type_system import TypeSystem

FORMAT_VERSION = 2


class DeepTypeConfig(PreTrainedConfig):
    """Settings of a [`DeepTypeModel`].

    Args:
        type_system: the axes to predict, as the plain data of a [`TypeSystem`].
        encoder_config: the Hub encoder that reads the text. Without one, the paper's BiLSTM does.
        alpha: trust in each axis: its probability `p` counts as `1 - alpha + alpha * p`.
        beta: trust in all the axes together. At 0 the link prior alone decides.
        temperature: divides the classifier's logits. Training fits it, with `alpha` and `beta`, on validation data.
        axis_weights: each axis's exponent in the product, where it then counts relative to its likeliest label. New
            models start at 1, and training fits them too. `None` is the plain product, which suits only a few axes.
        untyped_fit: how well a candidate without types fits, as a share of the best fit that any types could have.
        untyped_swing: the context moves its odds against the typed candidates by at most this factor, either way.
        decline_size: the width of the head that lets "none of these" compete with the candidates, which training adds.
            `None` if there is no such head.
        none_prior: the chance, before the context is read, that a mention means none of its candidates.
        mention_threshold: in plain text, the least probability of being a link at which an anchor is a mention.
        ranking_loss_weight: of the gold's cross-entropy among its candidates. The paper has the axes' alone.
        mention_loss_weight: of the loss that teaches where links begin and go on.
        vocab_size: (BiLSTM) rows of the table of words.
        num_buckets: (BiLSTM) words and affixes are hashed into this many, by default `vocab_size`. Resizing the
            embeddings sets it, so that each word keeps its row.
        embedding_size: (BiLSTM) the width of a word's vector.
        affix_size: (BiLSTM) the width of the vector of each prefix and suffix, and of the capitalisation.
        hidden_size: (BiLSTM) units in each direction.
        num_layers: (BiLSTM) its layers.
        dropout: (BiLSTM) on the inputs of each layer.
        format_version: the layout of the checkpoint, which covers the hashing of words.
    """

    model_type = "deeptype"
    # Trainer gathers the other outputs, and can do so only if their first axis is the batch's rows.
    keys_to_ignore_at_inference = [  # noqa: RUF012
        "logits", "evidence", "log_probs", "mention_probs", "losses", "hidden_states", "attentions",
        "none_probs", "none_evidence", "mention_features",
    ]  # fmt: skip
    sub_configs_defaults = {  # noqa: RUF012
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert", optional=True),
    }

    type_system: dict | None = None
    encoder_config: dict | PreTrainedConfig | None = None

    alpha: float = 0.99
    beta: float = 0.999
    temperature: float = 1.0
    axis_weights: list[float] | None = None
    untyped_fit: float = 0.05
    untyped_swing: float = 20.0
    decline_size: int | None = None
    none_prior: float = 0.2
    mention_threshold: float = 0.3
    ranking_loss_weight: float = 0.0
    mention_loss_weight: float = 1.0

    vocab_size: int = 200_000
    num_buckets: int | None = None
    embedding_size: int = 200
    affix_size: int = 6
    hidden_size: int = 200
    num_layers: int = 2
    dropout: float = 0.3

    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        self.check_settings()
        self.format_version = FORMAT_VERSION  # The fields that format 1 lacks default to its behaviour.

    def get_text_config(self, *args: Any, **kwargs: Any) -> PreTrainedConfig:
        """The config whose `vocab_size` is that of the input embeddings."""
        return self.encoder_config if isinstance(self.encoder_config, PreTrainedConfig) else self

    def check_settings(self) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(f"This checkpoint has format {self.format_version}: upgrade hf-kgd to read it.")
        for name in "alpha", "beta", "untyped_fit", "mention_threshold", "dropout":
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} must be from 0 to 1, not {getattr(self, name)}.")
        if not 0 < self.none_prior < 1:
            raise ValueError(f"none_prior must be above 0 and below 1, not {self.none_prior}.")
        sizes = dict.fromkeys(("vocab_size", "embedding_size", "affix_size", "hidden_size", "num_layers"), 1)
        weights = {"ranking_loss_weight": 0, "mention_loss_weight": 0}
        for name, minimum in {**sizes, **weights, "untyped_swing": 1, "temperature": 0.01}.items():
            if not getattr(self, name) >= minimum:
                raise ValueError(f"{name} must be at least {minimum}, not {getattr(self, name)}.")
        if self.type_system is not None:
            axes, given = len(TypeSystem(self.type_system).axes), self.axis_weights
            if given is not None and (len(given) != axes or not all(0 <= weight < math.inf for weight in given)):
                raise ValueError(f"axis_weights needs a number of at least 0 for each of {axes} axes, not {given}.")
