"""The Sequential Knowledge Transformer (Kim, Ahn and Kim, ICLR 2020)."""

import inspect
import os
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import (
    AutoModel,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    GenerationConfig,
    GenerationMixin,
    PreTrainedModel,
)
from transformers import initialization as init
from transformers.dynamic_module_utils import custom_object_save
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput

from .baseline_encoders import baseline_encoder
from .configuration_skt import SKTConfig
from .copy_decoder import CopyDecoder, stack_config
from .encoding import Memo, Pieces, map_by_length, masked_mean, pad, token_states, unpad
from .losses import IGNORED, dialogue_mean, kind_loss, kl_divergence, knowledge_loss, reply_loss, token_log_probs
from .pipeline_skt import TASK, SKTPipeline
from .processing_skt import BATCH_KEYS
from .reranking import rerank, shortlist
from .selector import Selection, Selector, no_selection

Batch = dict[str, Tensor]
_READ_BY_ENCODER = ("user", "response", "knowledge")


@dataclass
class SKTOutput(ModelOutput):
    """Position 0 of a pool is "no knowledge", so a row's candidate i is at position i + 1.

    Args:
        loss: Equation 12, averaged over turns and then dialogues. `None` if no turn has a response.
        prior_logits: (batch, turns, pool). The choice of a turn, which has not seen that turn's reply.
        posterior_logits: (batch, turns, pool). The choice in hindsight.
        reply_nll: (batch, turns). Each reply's negative log-likelihood, without smoothing.
    """

    loss: Tensor | None = None
    prior_logits: Tensor | None = None
    posterior_logits: Tensor | None = None
    reply_nll: Tensor | None = None


class SKTModel(PreTrainedModel, GenerationMixin):
    """Chooses a knowledge sentence in each turn of a dialogue, and replies from it.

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

    def __init__(self, config: SKTConfig, **parts: PreTrainedModel) -> None:
        super().__init__(config)
        self.encoder: Any
        if config.encoder_type == "pretrained":
            self.encoder = parts.get("encoder") or AutoModel.from_config(config.encoder_config)
        else:
            self.encoder = baseline_encoder(config, parts.get("encoder"))
        # Equation 1 pools by the mean, so a pooler would never train. SqueezeBERT cannot run without its own.
        if "add_pooling_layer" in inspect.signature(type(self.encoder).__init__).parameters:
            self.encoder.pooler = None
        self.selector: Any = nn.Identity() if config.selector == "none" else Selector(config)
        self.reranker = None
        if config.reranker_config:
            self.reranker = parts.get("reranker") or AutoModelForSequenceClassification.from_config(
                config.reranker_config
            )
        if config.generator_config:
            self.decoder = parts.get("generator") or AutoModelForSeq2SeqLM.from_config(config.generator_config)
        else:
            embedding_size = self.get_input_embeddings().embedding_dim
            self.decoder = CopyDecoder(stack_config(config), embedding_size, config.copy_mechanism)
        self.vector_memo, self.rerank_memo = Memo(), Memo()
        self.post_init()
        # Under float16, T5 keeps its layers named "wo" in float32. That must not match BERT's "word_embeddings".
        self._keep_in_fp32_modules: set[str] = {rf"\b{name}\b" for name in self._keep_in_fp32_modules}
        self.train(self.training)

    @classmethod
    def from_parts(
        cls, encoder: str, reranker: str | None = None, generator: str | None = None, **settings: Any
    ) -> "SKTModel":
        """Start from pretrained checkpoints, by Hub id or folder. `settings` are fields of `SKTConfig`."""
        sources = {
            "encoder": (AutoModel, encoder),
            "reranker": (AutoModelForSequenceClassification, reranker),
            "generator": (AutoModelForSeq2SeqLM, generator),
        }
        parts = {
            role: auto.from_pretrained(name, use_safetensors=True, dtype=torch.float32)
            for role, (auto, name) in sources.items()
            if name
        }
        tokenizer = AutoTokenizer.from_pretrained(encoder)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError(f"{encoder} has no tokenizer files. Save the encoder's tokenizer beside it.")
        if reranker and AutoTokenizer.from_pretrained(reranker).get_vocab() != tokenizer.get_vocab():
            raise ValueError(f"The reranker {reranker} must have the same vocabulary as the encoder {encoder}.")
        attention = {f"{role}_config": part.config._attn_implementation for role, part in parts.items()}
        configs = {f"{role}_config": part.config for role, part in parts.items()}
        # A new parent config resets its children's attention, and a loaded part without one ignores its masks.
        model = cls(SKTConfig(**configs, **settings, attn_implementation=attention), **parts)
        if generator:
            tokens = parts["generator"].generation_config
            start, end, padding = tokens.decoder_start_token_id, tokens.eos_token_id, tokens.pad_token_id
        else:
            start, end, padding = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id
        untrained = [] if generator else [model.decoder]
        untrained += [model.encoder.layers] if model.config.encoder_type == "transformer" else []
        for weight in nn.ModuleList(untrained).parameters():
            if weight.requires_grad and weight.dim() == 2:
                nn.init.xavier_uniform_(weight)
        if not generator and model.config.copy_mechanism:
            # Equation 10 is unscaled. At full gain it starts on one random token, and the gate learns to stay shut.
            model.decoder.copy_query.weight.data /= model.decoder.config.d_model**0.5
        model.generation_config = GenerationConfig(
            decoder_start_token_id=start, eos_token_id=end, pad_token_id=padding, max_new_tokens=64
        )
        return model.eval()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear | nn.GRUCell | nn.GRU):
            for weight in module.parameters():
                init.xavier_uniform_(weight) if weight.dim() == 2 else init.zeros_(weight)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.get_input_embeddings()

    def tie_weights(self, missing_keys: set[str] | None = None, **kwargs: Any) -> None:
        """T5's config always says that its last layer is tied. Flan-T5 stores its own, and each load would warn."""
        tied, last_layer = self.all_tied_weights_keys, "decoder.lm_head.weight"
        if missing_keys is not None and last_layer in tied and missing_keys.isdisjoint((last_layer, tied[last_layer])):
            del tied[last_layer]
        super().tie_weights(missing_keys, **kwargs)

    def train(self, mode: bool = True) -> "SKTModel":
        super().train(mode)
        positions = None if self.config.generator_config else self.decoder.stack.embed_positions
        fixed = [getattr(self.encoder, "pooler", None)]
        fixed += [self.encoder.embed_positions] if self.config.encoder_type == "transformer" else []
        for frozen in (positions, *fixed, self.reranker, self.encoder if self.config.freeze_encoder else None):
            if frozen is not None:
                frozen.requires_grad_(False).eval()
        if self.config.generator_config and not self.config.generator_dropout:
            self.decoder.eval()
        return self

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        """Write the weights, and the code that runs them where hf-kgd is not installed."""
        self.config.custom_pipelines = {TASK: {"impl": f"pipeline_skt.{SKTPipeline.__name__}", "pt": ["AutoModel"]}}
        os.makedirs(save_directory, exist_ok=True)  # noqa: PTH103
        custom_object_save(self, save_directory, config=self.config)
        super().save_pretrained(save_directory, **kwargs)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        labels: Tensor | None = None,
        choices: Tensor | None = None,
        gold_history: bool = False,
        **batch: Tensor,
    ) -> SKTOutput:
        """Select in every turn, and compute the loss over the turns that have a response.

        Args:
            input_ids, attention_mask, **batch: What `SKTProcessor` gives.
            labels: The replies' tokens, also from the processor. Without them the decoder does not run.
            choices: (batch, turns) pool positions to reply from. With them the selector does not run.
            gold_history: Take the earlier turns' sentences from their labels, not from the posterior.
        """
        config, texts = self.config, unpad(input_ids, attention_mask)
        answered = batch["response_mask"]
        output, loss = SKTOutput(), torch.zeros(answered.shape, device=answered.device)
        # The copy decoder reads the states that the selector pools, so in training they are computed once.
        share_states = labels is not None and self._trains_encoder() and not config.generator_config
        share_states &= config.selector != "none"
        states = token_states(self.encoder, texts, self._pad_id) if share_states else None

        if choices is None:
            vectors = None if states is None else self._pool(states, attention_mask)
            gold_history |= self.training and config.teacher_forcing
            prior, posterior, sample, kinds = self._select(texts, vectors, batch, batch["turn_mask"], gold_history)
            output.prior_logits, output.posterior_logits = prior, posterior
            gold = (batch["knowledge_labels"], batch["knowledge_mask"], config.knowledge_smoothing)
            if config.selector != "none":
                loss = loss + config.kl_weight * kl_divergence(posterior, prior)
                loss = loss + config.knowledge_loss_weight * knowledge_loss(posterior, *gold)
                loss = loss + config.prior_loss_weight * knowledge_loss(prior, *gold)
            if kinds is not None and config.num_kinds > 1:
                loss = loss + kind_loss(kinds, batch["kind_labels"])
        else:
            sample = nn.functional.one_hot(choices, batch["knowledge_mask"].shape[-1]).float()

        if labels is not None:
            memory = self._memory(texts, batch, answered, sample[answered], states)
            smoothed, nll = reply_loss(self._reply_log_probs(labels[answered], memory), config.response_smoothing)
            loss = loss.index_put((answered,), smoothed, accumulate=True)
            output.reply_nll = torch.zeros_like(loss).index_put((answered,), nll)
        return SKTOutput(**{"loss": dialogue_mean(loss, answered) if answered.any() else None, **output})

    @torch.no_grad()
    def select(self, input_ids: Tensor, attention_mask: Tensor, gold_history: bool = False, **batch: Tensor) -> Tensor:
        """The prior's logits in the last turn of each dialogue, (batch, pool). Only that turn is reranked."""
        texts, last = unpad(input_ids, attention_mask), _last_turns(batch["turn_mask"])
        return self._select(texts, None, batch, last, gold_history).prior_logits[last]

    @torch.no_grad()
    def generate(self, input_ids: Tensor, attention_mask: Tensor, choices: Tensor | None = None, **kwargs: Any) -> Any:
        """Reply to the last turn of each dialogue, from the prior's choice or from `choices`, (batch, turns).

        It takes what `SKTProcessor` gives, and any argument of transformers' `generate`, whose result it returns.
        """
        batch = {name: kwargs.pop(name) for name in BATCH_KEYS if name in kwargs}
        last = _last_turns(batch["turn_mask"])
        chosen = self.select(input_ids, attention_mask, **batch).argmax(-1) if choices is None else choices[last]
        sample = nn.functional.one_hot(chosen, batch["knowledge_mask"].shape[-1]).float()
        self.decoder.generation_config = self.generation_config
        return self.decoder.generate(**self._memory(unpad(input_ids, attention_mask), batch, last, sample), **kwargs)

    @property
    def _pad_id(self) -> int:
        return self.config.encoder_config.pad_token_id or 0

    def _trains_encoder(self) -> bool:
        trains = not self.config.freeze_encoder and (self.encoder.training or torch.is_grad_enabled())
        if trains:
            self.vector_memo.clear()
        return trains

    def _pool(self, states: Tensor, mask: Tensor) -> Tensor:
        vectors = masked_mean(states, mask)  # (1)
        return nn.functional.normalize(vectors, dim=-1) if self.config.normalize_vectors else vectors

    def encode(self, texts: list[Pieces]) -> Tensor:
        """Each text's vector, `(texts, hidden)`."""
        ids, mask = pad(texts, self._pad_id, self.device)
        return self._pool(self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state, mask)

    def _vectors(self, texts: list[Pieces], batch: Batch) -> Tensor:
        texts = texts[: 1 + max(int(batch[f"{name}_index"].max()) for name in _READ_BY_ENCODER)]
        if self._trains_encoder():
            return torch.stack(map_by_length(self.encode, texts))
        return self.vector_memo(self.encoder, self.encode, texts)

    def _select(
        self, texts: list[Pieces], vectors: Tensor | None, batch: Batch, asked: Tensor, gold_history: bool
    ) -> Selection:
        if self.config.selector == "none":
            return no_selection(batch["knowledge_mask"])
        vectors = self._vectors(texts, batch) if vectors is None else vectors
        users, responses, pools = (vectors[batch[f"{name}_index"]] for name in _READ_BY_ENCODER)
        if self.config.relation_size and "matches" not in batch:
            raise ValueError("This model scores relations. Make its processor with relations=True.")
        evidence = reranked = None
        if self.reranker is not None:
            cosines = nn.functional.cosine_similarity(pools, users.unsqueeze(2), dim=-1)
            eligible = (batch["passages"] > 0) & asked.unsqueeze(-1)
            listed = shortlist(cosines + batch["matches"][..., 0], eligible, self.config.rerank_top_k)
            reranked = rerank(
                self.reranker, self.rerank_memo, texts, batch["user_index"], batch["reread_index"], listed
            )
        if self.selector.relations is not None:
            evidence = self.selector.relations.gather(batch, users, responses, pools, reranked)
        known = batch["knowledge_labels"] if gold_history else None
        return self.selector(
            users, responses, pools, batch["knowledge_mask"], evidence, known, batch.get("gumbel_noise")
        )

    def _reply_log_probs(self, targets: Tensor, memory: dict[str, Any]) -> Tensor:
        start = torch.full_like(targets[:, :1], self.generation_config.decoder_start_token_id)
        shifted = torch.cat([start, targets[:, :-1]], dim=1)
        shifted = shifted.masked_fill(shifted == IGNORED, self.generation_config.pad_token_id)
        if self.training and not self.config.generator_config:
            return self.decoder.log_probs(targets, shifted, **memory)
        return token_log_probs(self.decoder(decoder_input_ids=shifted, use_cache=False, **memory).logits, targets)

    def _memory(
        self, texts: list[Pieces], batch: Batch, turns: Tensor, sample: Tensor, states: Tensor | None = None
    ) -> dict[str, Any]:
        """What the decoder attends to in the masked `turns`: the sampled sentence, then the user's line."""
        pools, users = batch["knowledge_index"][turns], batch["user_index"][turns]
        place = sample.argmax(-1, keepdim=True)
        chosen = pools.gather(-1, place).squeeze(-1)
        if self.config.generator_config:
            prompts = unpad(batch["prompt_ids"], batch["prompt_mask"])
            pairs = zip(chosen.tolist(), users.tolist(), strict=True)
            ids, mask = pad(
                [prompts[k] + prompts[x] for k, x in pairs], self.generation_config.pad_token_id, self.device
            )
            memory = self.decoder.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
            # The factor is 1. It carries the reply's gradient back to the sample.
            memory = memory * sample.gather(-1, place).unsqueeze(-1).to(memory.dtype)
            return {"encoder_outputs": BaseModelOutput(last_hidden_state=memory), "attention_mask": mask}

        sentences, lines = ([texts[index] for index in indices.tolist()] for indices in (chosen, users))
        if states is None:
            knowledge, user = (token_states(self.encoder, part, self._pad_id) for part in (sentences, lines))
            knowledge = knowledge * sample.gather(-1, place).unsqueeze(-1).to(knowledge.dtype)
        else:
            weights = sample.new_zeros(len(sample), len(texts)).scatter_add(-1, pools, sample)
            knowledge = torch.einsum("bn,nlh->blh", weights.to(states.dtype), states[:, : max(map(len, sentences))])
            user = states[users, : max(map(len, lines))]
        source_ids, masks = zip(*(pad(part, self._pad_id, self.device) for part in (sentences, lines)), strict=True)
        return {
            "encoder_outputs": BaseModelOutput(last_hidden_state=torch.cat([knowledge, user], dim=1)),
            "attention_mask": torch.cat(masks, dim=1),
            "source_ids": torch.cat(source_ids, dim=1),
            "embed": self.get_input_embeddings(),
        }


def _last_turns(turn_mask: Tensor) -> Tensor:
    return turn_mask & ~nn.functional.pad(turn_mask[:, 1:], (0, 1))


SKTConfig.register_for_auto_class()
SKTModel.register_for_auto_class("AutoModel")
