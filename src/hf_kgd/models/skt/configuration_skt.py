"""Settings of the Sequential Knowledge Transformer."""

from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

FORMAT_VERSION = 2
_CHOICES = {
    "encoder_type": ("pretrained", "transformer", "gru"),
    "selector": ("sequential", "postks", "memnet", "none"),
}


class SKTConfig(PreTrainedConfig):
    """The defaults are the paper's (Kim, Ahn and Kim, 2020). Everything under "Options" is off there.

    `SKTModel.from_parts` sets `normalize_vectors`, `center_vectors`, `dot_product_weight` and `kl_moves_posterior`.

    Args:
        encoder_config: Any BERT-like encoder.
        decoder_layers, decoder_heads, decoder_ffn_size, decoder_dropout: The copy decoder, as wide as the encoder.
        gumbel_temperature: Of the straight-through sample of the posterior.
        knowledge_loss_weight: Lambda of equation 12.
        knowledge_smoothing, response_smoothing: Label smoothing of the two cross-entropies.

    The paper's baselines:
        encoder_type: "pretrained", or an untrained "transformer" or "gru" over that encoder's word vectors.
        selector: "sequential"; "postks", without the history of choices; "memnet", without a posterior either; "none".
        copy_mechanism: Let the paper's decoder copy tokens.
        teacher_forcing: In training, take a labelled turn's sentence from its label, not from the posterior.

    Options:
        generator_config: A pretrained encoder-decoder or causal chat model that replies in place of the copy decoder.
        generator_dropout: Keep that generator's dropout on in training. A short run is faster without it.
        reranker_config: A frozen cross-encoder with the encoder's vocabulary. Its score is one of the relations.
        rerank_top_k: How many candidates of a turn the reranker reads.
        freeze_encoder: Never train the encoder, so that each text is encoded once in a whole run.
        freeze_word_vectors: Train the encoder, but not its input embeddings.
        normalize_vectors: Scale sentence vectors to length 1. A new selector then starts by comparing their cosines.
        center_vectors: Have the selector take each turn's vectors from the mean of its pool, at length 1.
        decoder_size: Width of a copy decoder that is narrower than the encoder, and so faster.
        copy_phrases: Add to each state that it reads the vector of the token before, so that it soon learns to copy on
            from the token that it wrote last.
        state_size: Width of the two GRUs. By default the encoder's.
        relation_size: Width of the networks that score how a candidate relates to the conversation. 0 is off.
        num_kinds: Kinds of talk, such as chit-chat and questions, that each get such a network for the prior.
        no_knowledge_penalty: With relations, taken from the prior's logit of "no knowledge" outside training.
        dot_product_weight: Of equations 5 and 6. Cosines need about 20, and beside relations far less than 1.
        selector_dropout: On the inputs of the prior and the posterior.
        kl_weight: Of the KL term.
        kl_moves_posterior: Let that term's gradient reach the posterior, which it pulls towards an untrained prior.
        prior_loss_weight: Of a cross-entropy that trains the prior on the labels directly.
        quote_unsupported: Have the pipeline quote the source in place of a reply that drops, adds or changes a word.
        hedge_below: Have a reply to a question open with its doubt, if the choice's probability is under this.
        small_talk: Give a checked reply an opening that suits the user's line, and drop asides such as pronunciations.
        style_openings, style_closings: Phrases that such a reply may add before and after its source. Training
            finds them in the replies that it learns from.
    """

    model_type = "skt"
    sub_configs_defaults: ClassVar[dict[str, SubConfigSpec]] = {
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert"),
        "generator_config": SubConfigSpec(config_class=AutoConfig, model_type="t5", optional=True),
        "reranker_config": SubConfigSpec(config_class=AutoConfig, model_type="bert", optional=True),
    }
    # Trainer joins its batches' outputs, and can pad only the second axis.
    keys_to_ignore_at_inference: ClassVar[list[str]] = [
        *("prior_logits", "posterior_logits", "hidden_states", "attentions"),
        *("decoder_hidden_states", "decoder_attentions", "cross_attentions"),
    ]

    encoder_config: Any = None
    decoder_layers: int = 5
    decoder_heads: int = 2
    decoder_ffn_size: int = 512
    decoder_dropout: float = 0.2
    gumbel_temperature: float = 0.1
    knowledge_loss_weight: float = 1.0
    knowledge_smoothing: float = 0.1
    response_smoothing: float = 0.05

    encoder_type: str = "pretrained"
    selector: str = "sequential"
    copy_mechanism: bool = True
    teacher_forcing: bool = False

    generator_config: Any = None
    generator_dropout: bool = True
    reranker_config: Any = None
    rerank_top_k: int = 8
    freeze_encoder: bool = False
    freeze_word_vectors: bool = False
    normalize_vectors: bool = False
    center_vectors: bool = False
    decoder_size: int | None = None
    copy_phrases: bool = False
    state_size: int | None = None
    relation_size: int = 0
    num_kinds: int = 1
    no_knowledge_penalty: float = 0.0
    dot_product_weight: float = 1.0
    selector_dropout: float = 0.0
    kl_weight: float = 1.0
    kl_moves_posterior: bool = True
    prior_loss_weight: float = 0.0
    quote_unsupported: bool = False
    hedge_below: float = 0.0
    small_talk: bool = False
    style_openings: list[str] | None = None
    style_closings: list[str] | None = None

    format_version: int = FORMAT_VERSION

    @property
    def output_attentions(self) -> bool:
        return self._output_attentions

    @output_attentions.setter
    def output_attentions(self, value: bool) -> None:
        """transformers refuses this unless attention is eager. Ours is in the parts, which `forward` switches."""
        if value:
            self._attn_implementation = {"": "eager"}
        self._output_attentions = value

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This checkpoint has format {self.format_version}, and this hf-kgd reads up to {FORMAT_VERSION}. "
                "Upgrade hf-kgd."
            )
        self.format_version = FORMAT_VERSION  # Each field that an earlier format lacks is off by default.
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} is {getattr(self, name)!r}. Choose one of {', '.join(choices)}.")
        if self.selector in ("memnet", "none") and self.relation_size:
            raise ValueError("Relations need a posterior. Set selector to sequential or postks, or relation_size to 0.")
        if self.reranker_config is not None and not self.relation_size:
            raise ValueError("A reranker's score is read as a relation. Set relation_size too, for example to 128.")
        if self.num_kinds < 1 or (self.num_kinds > 1 and not self.relation_size):
            raise ValueError("num_kinds must be 1, or more with relation_size set.")
        super().__post_init__(**kwargs)
