"""The Sequential Knowledge Transformer (Kim, Ahn and Kim, ICLR 2020)."""

import os
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoTokenizer, GenerationConfig, GenerationMixin, PreTrainedModel
from transformers import initialization as init
from transformers.dynamic_module_utils import custom_object_save
from transformers.modeling_outputs import Seq2SeqLMOutput
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_skt import SKTConfig
from .encoded_texts import EncodedTexts
from .encoders import ENCODERS
from .encoding import Batch, Pieces
from .generators import Sources, generator_for
from .losses import IGNORED, dialogue_mean, reply_loss, without_padding_columns
from .pipeline_skt import TASK, SKTPipeline
from .pretrained_parts import load_generator, load_parts
from .processing_skt import BATCH_KEYS
from .recording import recording
from .reranking import reranking_for
from .selector import SELECTORS, Selection

_RETRIEVER_START = {"normalize_vectors": True, "dot_product_weight": 20.0, "kl_moves_posterior": False}


@dataclass
class SKTOutput(ModelOutput):
    """Position 0 of a pool is "no knowledge", so a row's candidate i is at position i + 1.

    Args:
        loss: Equation 12, averaged over turns and then dialogues. `None` if no turn has a response.
        prior_logits: (batch, turns, pool). The choice of a turn, which has not seen that turn's reply.
        posterior_logits: (batch, turns, pool). The choice in hindsight.
        reply_nll: (batch, turns). Each reply's negative log-likelihood, without smoothing.
        prior_choices: (batch, turns). The prior's likeliest position, and -100 after a dialogue's end.
        hidden_states, attentions: The encoder's, by layer, with a row for each row of `input_ids`.
        decoder_hidden_states, decoder_attentions, cross_attentions: By layer, with a row for each response.
    """

    loss: Tensor | None = None
    prior_logits: Tensor | None = None
    posterior_logits: Tensor | None = None
    reply_nll: Tensor | None = None
    prior_choices: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None
    decoder_hidden_states: tuple[Tensor, ...] | None = None
    decoder_attentions: tuple[Tensor, ...] | None = None
    cross_attentions: tuple[Tensor, ...] | None = None


class SKTModel(PreTrainedModel, GenerationMixin):
    """Chooses a knowledge sentence in each turn of a dialogue, and replies from it.

    The config picks each part once, here. The paper's come first.

    | part | its network | kinds |
    |---|---|---|
    | `sentence_encoder` | `encoder` | pretrained, Transformer, GRU |
    | `selector` | itself | sequential, PostKS, MemNet, none |
    | `reranking` | `reranker` | none, a cross-encoder |
    | `generator` | `decoder` | the copy decoder, an encoder-decoder, a chat model |

    Example:
        model = SKTModel.from_parts("google-bert/bert-base-uncased")
        processor = SKTProcessor.from_parts("google-bert/bert-base-uncased")
        model(**processor(rows)).loss.backward()
        replies = processor.decode_replies(model.generate(**processor(rows), num_beams=4))
    """

    config_class = SKTConfig
    base_model_prefix = "skt"
    _supports_sdpa = True
    supports_gradient_checkpointing = True
    accepts_loss_kwargs = False

    def __init__(self, config: SKTConfig, **pretrained: PreTrainedModel) -> None:
        super().__init__(config)
        self.sentence_encoder = ENCODERS[config.encoder_type](config)
        self.encoder = self.sentence_encoder.build(pretrained.get("encoder"))
        self.selector: Any = SELECTORS[config.selector](config)
        self.reranking = reranking_for(config)
        self.reranker = self.reranking.build(pretrained.get("reranker"))
        self._build_generator(pretrained.get("generator"))

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        labels: Tensor | None = None,
        choices: Tensor | None = None,
        gold_history: bool = False,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        turns: Any = None,
        topic: Any = None,
        **batch: Tensor,
    ) -> SKTOutput:
        """Select in every turn, and compute the loss over the turns that have a response.

        Args:
            input_ids, attention_mask, **batch: What `SKTProcessor` gives.
            labels: The replies' tokens, also from the processor. Without them the decoder does not run.
            choices: (batch, turns) pool positions to reply from. With them the selector does not run.
            gold_history: Take the earlier turns' sentences from their labels, not from the posterior.
            turns, topic: Not read. Trainer passes its collator only those columns of a row that are named here.
        """
        _check_whole(input_ids, batch)
        answered = batch["response_mask"]
        with recording(self, output_hidden_states=output_hidden_states, output_attentions=output_attentions) as wanted:
            texts = self._read(input_ids, attention_mask)  # (1)
            encoded = texts.record(**wanted)

            if choices is None:
                selection = self._select(texts, batch, batch["turn_mask"], gold_history)  # (5) to (8)
            else:
                selection = Selection.given(choices, batch["knowledge_mask"].shape[-1])
            loss = selection.loss  # (12): the KL term and the knowledge loss

            reply_nll, decoded = None, Seq2SeqLMOutput()
            if labels is not None:
                sources = Sources(texts, batch, answered, selection.sample[answered], self.generation_config)
                targets = without_padding_columns(labels[answered])
                log_probs, decoded = self.generator.log_probs(self.decoder, sources, targets, **wanted)  # (9) to (11)
                smoothed, nll = reply_loss(log_probs, self.config.response_smoothing)
                loss = loss.index_put((answered,), smoothed, accumulate=True)  # (12): the reply's likelihood
                reply_nll = torch.zeros_like(loss).index_put((answered,), nll)

        prior = selection.prior_logits
        return SKTOutput(
            loss=dialogue_mean(loss, answered) if answered.any() else None,  # (12): the mean over turns
            prior_logits=prior,
            posterior_logits=selection.posterior_logits,
            reply_nll=reply_nll,
            prior_choices=None if prior is None else prior.argmax(-1).masked_fill(~batch["turn_mask"], IGNORED),
            hidden_states=encoded.hidden_states,
            attentions=encoded.attentions,
            decoder_hidden_states=decoded.decoder_hidden_states,
            decoder_attentions=decoded.decoder_attentions,
            cross_attentions=decoded.cross_attentions,
        )

    @torch.no_grad()
    def select(self, input_ids: Tensor, attention_mask: Tensor, gold_history: bool = False, **batch: Tensor) -> Tensor:
        """The prior's logits in the last turn of each dialogue, (batch, pool). Only that turn is reranked."""
        last = _last_turns(batch["turn_mask"])
        return self._select(self._read(input_ids, attention_mask), batch, last, gold_history).prior_logits[last]

    @torch.no_grad()
    def generate(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        choices: Tensor | None = None,
        opening_ids: Tensor | None = None,
        **kwargs: Any,
    ) -> Any:
        """Reply to the last turn of each dialogue, from the prior's likeliest sentence, as in equation 4.

        It takes what `SKTProcessor` gives, and any argument of transformers' `generate`, whose result it returns.

        Args:
            choices: (batch, turns) pool positions to reply from, in place of the prior's.
            opening_ids: (batch, length) tokens of the generator that the replies must start with.
        """
        batch = {name: kwargs.pop(name) for name in BATCH_KEYS if name in kwargs}
        last = _last_turns(batch["turn_mask"])
        chosen = self.select(input_ids, attention_mask, **batch).argmax(-1) if choices is None else choices[last]
        sample = Selection.given(chosen, batch["knowledge_mask"].shape[-1]).sample
        sources = Sources(self._read(input_ids, attention_mask), batch, last, sample, self.generation_config)
        self.decoder.generation_config = self.generation_config
        return self.generator.generate(self.decoder, sources, opening_ids, **kwargs)

    def encode(self, texts: list[Pieces]) -> Tensor:
        """Each text's vector, `(texts, hidden)`."""
        return self.sentence_encoder.encode(self.encoder, texts)

    def _read(self, input_ids: Tensor, attention_mask: Tensor) -> EncodedTexts:
        return EncodedTexts(self.sentence_encoder, self.encoder, input_ids, attention_mask)

    def _select(self, texts: EncodedTexts, batch: Batch, reranked_turns: Tensor, gold_history: bool) -> Any:
        rerank = partial(self.reranking, self.reranker, texts.ids, batch, reranked_turns)
        return self.selector(texts, batch, rerank, gold_history)

    # Making a model from pretrained checkpoints.

    @classmethod
    def from_parts(
        cls, encoder: str, reranker: str | None = None, generator: str | None = None, **settings: Any
    ) -> "SKTModel":
        """Start from pretrained checkpoints, by Hub id or folder. `settings` are fields of `SKTConfig`.

        Unless they say otherwise, the selector starts as a retriever, from where it learns on few dialogues.
        """
        if settings.get("normalize_vectors", True):
            is_untrained = settings.get("encoder_type", "pretrained") != "pretrained"
            settings = {**_RETRIEVER_START, "center_vectors": is_untrained, **settings}
        parts = load_parts(encoder, reranker, generator)
        configs = {f"{role}_config": part.config for role, part in parts.items()}
        # A new parent config resets its children's attention, and a loaded part without one ignores its masks.
        attention = {name: config._attn_implementation for name, config in configs.items()}
        model = cls(SKTConfig(**configs, **{"attn_implementation": attention, **settings}), **parts)
        tokens = model.generator.initialize(model.decoder, AutoTokenizer.from_pretrained(generator or encoder))
        model.generation_config = GenerationConfig(**tokens, max_new_tokens=64)
        model.sentence_encoder.initialize(model.encoder)
        model.selector.initialize()
        return model.eval()

    def replace_generator(self, generator: str) -> None:
        """Reply with this pretrained checkpoint from now on. The processor has a method of the same name."""
        network = load_generator(generator).to(self.device, self.dtype)
        self.config.generator_config = network.config
        self._build_generator(network)
        for name, token in self.generator.initialize(network, AutoTokenizer.from_pretrained(generator)).items():
            setattr(self.generation_config, name, token)

    def _build_generator(self, pretrained: PreTrainedModel | None) -> None:
        self.generator = generator_for(self.config)
        self.decoder = self.generator.build(pretrained, self.get_input_embeddings().embedding_dim)
        self.post_init()
        # Under float16, T5 keeps its layers named "wo" in float32. That must not match BERT's "word_embeddings".
        self._keep_in_fp32_modules: set[str] = {rf"\b{name}\b" for name in self._keep_in_fp32_modules}
        self.train(self.training)

    # What transformers asks of a model.

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear | nn.GRUCell):
            for weight in module.parameters():
                init.xavier_uniform_(weight) if weight.dim() == 2 else init.zeros_(weight)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Embedding) -> None:
        self.encoder.set_input_embeddings(value)

    def get_output_embeddings(self) -> nn.Linear | None:
        return self.generator.output_layer(self.decoder)

    def set_output_embeddings(self, value: nn.Linear) -> None:
        self.decoder.set_output_embeddings(value)

    def resize_token_embeddings(
        self, new_num_tokens: int | None = None, pad_to_multiple_of: int | None = None, mean_resizing: bool = True
    ) -> nn.Embedding:
        """Resize the encoder's vocabulary, which the reranker and the copy decoder share.

        A pretrained generator has its own: for that, call this method of `model.decoder`.
        """
        if new_num_tokens is None and pad_to_multiple_of is None:
            return self.get_input_embeddings()
        size = self.encoder.resize_token_embeddings(new_num_tokens, pad_to_multiple_of, mean_resizing).num_embeddings
        self.config.encoder_config.vocab_size = size
        self.reranking.resize(self.reranker, size, mean_resizing)
        return super().resize_token_embeddings(size, mean_resizing=mean_resizing)  # The output layer is left to do.

    def tie_weights(self, missing_keys: set[str] | None = None, recompute_mapping: bool = False) -> None:
        """T5's config always says that its last layer is tied. Flan-T5 stores its own, which tying would destroy."""
        tied, last_layer = self.all_tied_weights_keys, "decoder.lm_head.weight"
        if missing_keys is not None and last_layer in tied and missing_keys.isdisjoint((last_layer, tied[last_layer])):
            del tied[last_layer]
        super().tie_weights(missing_keys, recompute_mapping=recompute_mapping)

    def train(self, mode: bool = True) -> "SKTModel":
        super().train(mode)
        for frozen in filter(None, [*self.sentence_encoder.frozen(self.encoder), self.reranker]):
            frozen.requires_grad_(False).eval()
        self.generator.set_mode(self.decoder, self.generation_config)
        return self

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        """Write the weights, and the code that runs them where hf-kgd is not installed."""
        self.config.custom_pipelines = {TASK: {"impl": f"pipeline_skt.{SKTPipeline.__name__}", "pt": ["AutoModel"]}}
        os.makedirs(save_directory, exist_ok=True)  # noqa: PTH103
        custom_object_save(self, save_directory, config=self.config)
        super().save_pretrained(save_directory, **kwargs)


def _check_whole(input_ids: Tensor, batch: Batch) -> None:
    if max(batch[name].max() for name in ("user_index", "response_index", "knowledge_index")) >= len(input_ids):
        raise ValueError(
            "This batch was cut by rows, but its rows share their texts. Use SKTTrainer, or give Trainer one GPU for "
            'each process and, for a stream, accelerator_config={"dispatch_batches": False}.'
        )


def _last_turns(turn_mask: Tensor) -> Tensor:
    return turn_mask & ~nn.functional.pad(turn_mask[:, 1:], (0, 1))


SKTConfig.register_for_auto_class()
SKTModel.register_for_auto_class("AutoModel")
