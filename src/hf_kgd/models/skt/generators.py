"""What writes the reply: the paper's copy decoder, a pretrained encoder-decoder, or a chat model."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    GenerationConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from transformers.generation import BaseStreamer
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput

from .configuration_skt import SKTConfig
from .copy_decoder import CopyDecoder, stack_config
from .encoded_texts import EncodedTexts
from .encoding import Batch, Pieces, pad, unpad
from .losses import IGNORED, token_log_probs
from .prompts import end_of_turn


class Sources(NamedTuple):
    """What some turns' replies are written from: each turn's sampled sentence and its user's line."""

    texts: EncodedTexts
    batch: Batch
    turns: Tensor  # (batch, turns), true for the turns to reply to
    sample: Tensor  # (replies, pool), one-hot
    generation_config: GenerationConfig  # the model's, which names the special tokens

    @property
    def pools(self) -> Tensor:
        return self.batch["knowledge_index"][self.turns]

    @property
    def sentences(self) -> Tensor:
        return self.pools.gather(-1, self.sample.argmax(-1, keepdim=True)).squeeze(-1)

    @property
    def users(self) -> Tensor:
        return self.batch["user_index"][self.turns]

    def prompt_halves(self) -> list[tuple[Pieces, Pieces]]:
        """For each reply of a pretrained generator, the sentence's half of its prompt and the line's."""
        if "prompt_ids" not in self.batch:
            raise ValueError("This model has a pretrained generator. Give SKTProcessor.from_parts the same one.")
        halves = unpad(self.batch["prompt_ids"], self.batch["prompt_mask"])
        return [(halves[k], halves[x]) for k, x in zip(self.sentences.tolist(), self.users.tolist(), strict=True)]

    def straight_through(self, states: Tensor) -> Tensor:
        """The states times 1, a factor that carries the reply's gradient back to the sample."""
        return states * self.sample.amax(-1)[:, None, None].to(states.dtype)


class Generator(ABC):
    """Builds the model's `decoder` and drives it.

    The model owns the network, so that its weights keep their names, and passes it to each method.
    """

    def __init__(self, config: SKTConfig) -> None:
        self.config = config

    @abstractmethod
    def build(self, pretrained: PreTrainedModel | None, embedding_size: int) -> PreTrainedModel: ...

    @abstractmethod
    def initialize(self, network: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> dict[str, Any]:
        """Set what no pretrained checkpoint gave, and return the special tokens for the generation config."""

    def set_mode(self, network: PreTrainedModel, generation_config: GenerationConfig) -> None:
        """Called by the model's `train()`, to keep what training must not change."""
        network.train(network.training and self.config.generator_dropout)
        # As it starts, Trainer writes the special tokens of the processor's first tokenizer, the encoder's, into the
        # model's two configs. Nothing else sets them in ours.
        own = self.config.generator_config
        ends = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
        padding = ends[0] if own.pad_token_id is None else own.pad_token_id
        for name, token in {"bos_token_id": None, "eos_token_id": own.eos_token_id, "pad_token_id": padding}.items():
            if getattr(self.config, name, None) is not None:
                delattr(self.config, name)
                setattr(generation_config, name, token)

    def output_layer(self, network: PreTrainedModel) -> nn.Linear | None:
        """The layer that scores the encoder's vocabulary, if there is one."""
        return None

    @abstractmethod
    def log_probs(
        self, network: PreTrainedModel, sources: Sources, targets: Tensor, **wanted: Any
    ) -> tuple[Tensor, Seq2SeqLMOutput]:
        """`token_log_probs` of the targets, and the decoder's hidden states or attentions, as `wanted`."""

    @abstractmethod
    def generate(self, network: PreTrainedModel, sources: Sources, opening: Tensor | None, **options: Any) -> Any:
        """The result of transformers' `generate`. Its sequences hold no prompt, and start with any `opening`."""


class CrossAttentionGenerator(Generator):
    """A decoder that attends to a memory of its sources."""

    @abstractmethod
    def memory(self, network: PreTrainedModel, sources: Sources) -> dict[str, Any]: ...

    def log_probs(
        self, network: PreTrainedModel, sources: Sources, targets: Tensor, **wanted: Any
    ) -> tuple[Tensor, Seq2SeqLMOutput]:
        inputs = self._teacher_forced(network, sources, targets)
        output = network(**inputs, use_cache=False, **wanted)
        return token_log_probs(output.logits, targets), output

    def generate(self, network: PreTrainedModel, sources: Sources, opening: Tensor | None, **options: Any) -> Any:
        if opening is not None:
            options["decoder_input_ids"] = _after_start(sources, opening)
        return network.generate(**self.memory(network, sources), **options)

    def _teacher_forced(self, network: PreTrainedModel, sources: Sources, targets: Tensor) -> dict[str, Any]:
        earlier = _after_start(sources, _without_ignored(sources, targets[:, :-1]))
        return {"decoder_input_ids": earlier, **self.memory(network, sources)}


class CopyGenerator(CrossAttentionGenerator):
    """The paper's: a new decoder over the encoder's token states, with the encoder's vocabulary."""

    def build(self, pretrained: PreTrainedModel | None, embedding_size: int) -> PreTrainedModel:
        return CopyDecoder(stack_config(self.config, self.config.decoder_size), self.config, embedding_size)

    def initialize(self, network: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> dict[str, Any]:
        network.initialize_for_training()
        return _special_tokens(tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id)

    def set_mode(self, network: PreTrainedModel, generation_config: GenerationConfig) -> None:
        network.stack.embed_positions.requires_grad_(False)

    def output_layer(self, network: PreTrainedModel) -> nn.Linear | None:
        return network.output

    def memory(self, network: PreTrainedModel, sources: Sources) -> dict[str, Any]:
        texts, users = sources.texts, sources.users
        states = torch.cat([texts.sampled_states(sources.pools, sources.sample), texts.states(users)], dim=1)  # H_xk
        ids, masks = zip(texts.tokens(sources.sentences), texts.tokens(users), strict=True)
        source_ids, embed = torch.cat(ids, dim=1), texts.network.get_input_embeddings()
        return {
            "encoder_outputs": BaseModelOutput(last_hidden_state=network.read(states, source_ids, embed)),
            "attention_mask": torch.cat(masks, dim=1),
            "source_ids": source_ids,
            "embed": embed,
        }

    def log_probs(
        self, network: PreTrainedModel, sources: Sources, targets: Tensor, **wanted: Any
    ) -> tuple[Tensor, Seq2SeqLMOutput]:
        if wanted or not network.training:
            return super().log_probs(network, sources, targets, **wanted)
        return network.log_probs(targets, **self._teacher_forced(network, sources, targets)), Seq2SeqLMOutput()


class Seq2SeqGenerator(CrossAttentionGenerator):
    """A pretrained encoder-decoder, such as T5, which encodes the prompt itself."""

    def build(self, pretrained: PreTrainedModel | None, embedding_size: int) -> PreTrainedModel:
        return pretrained or AutoModelForSeq2SeqLM.from_config(self.config.generator_config)

    def initialize(self, network: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> dict[str, Any]:
        own = network.generation_config
        return _special_tokens(own.decoder_start_token_id, own.eos_token_id, own.pad_token_id)

    def memory(self, network: PreTrainedModel, sources: Sources) -> dict[str, Any]:
        prompts = [sentence + line for sentence, line in sources.prompt_halves()]
        ids, mask = pad(prompts, sources.generation_config.pad_token_id, network.device)
        states = network.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
        return {"encoder_outputs": BaseModelOutput(sources.straight_through(states)), "attention_mask": mask}


class ChatGenerator(Generator):
    """A causal language model, which continues its chat template. Prompts are padded on the left."""

    def build(self, pretrained: PreTrainedModel | None, embedding_size: int) -> PreTrainedModel:
        return pretrained or AutoModelForCausalLM.from_config(self.config.generator_config)

    def initialize(self, network: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> dict[str, Any]:
        own = network.generation_config.eos_token_id
        ends = [end_of_turn(tokenizer), *(own if isinstance(own, list) else [own])]
        ends = [token for token in dict.fromkeys(ends) if token is not None]
        padding = ends[0] if tokenizer.pad_token_id is None else tokenizer.pad_token_id
        network.config.eos_token_id = ends
        return _special_tokens(None, ends, padding)

    def log_probs(
        self, network: PreTrainedModel, sources: Sources, targets: Tensor, **wanted: Any
    ) -> tuple[Tensor, Seq2SeqLMOutput]:
        prompts, mask = self._prompts(network, sources)
        embed, earlier = network.get_input_embeddings(), targets[:, :-1]
        embedded = [sources.straight_through(embed(prompts)), embed(_without_ignored(sources, earlier))]
        mask = torch.cat([mask, (earlier != IGNORED).long()], dim=1)
        output = network(
            inputs_embeds=torch.cat(embedded, dim=1),
            attention_mask=mask,
            position_ids=(mask.cumsum(-1) - 1).clamp(min=0),
            logits_to_keep=targets.shape[1],
            use_cache=False,
            **wanted,
        )
        recorded = Seq2SeqLMOutput(decoder_hidden_states=output.hidden_states, decoder_attentions=output.attentions)
        return token_log_probs(output.logits[:, -targets.shape[1] :], targets), recorded

    def generate(self, network: PreTrainedModel, sources: Sources, opening: Tensor | None, **options: Any) -> Any:
        ids, mask = self._prompts(network, sources)
        reply_start = ids.shape[1]
        if opening is not None:
            ids, mask = torch.cat([ids, opening], dim=1), torch.cat([mask, torch.ones_like(opening)], dim=1)
        if options.get("streamer") is not None:
            options["streamer"] = _ReplyStreamer(options["streamer"], reply_start)
        output = network.generate(input_ids=ids, attention_mask=mask, **options)
        if isinstance(output, Tensor):
            return output[:, reply_start:]
        output.sequences = output.sequences[:, reply_start:]
        return output

    def _prompts(self, network: PreTrainedModel, sources: Sources) -> tuple[Tensor, Tensor]:
        reversed_prompts = [(line + sentence)[::-1] for sentence, line in sources.prompt_halves()]
        ids, mask = pad(reversed_prompts, sources.generation_config.pad_token_id, network.device)
        return ids.flip(-1), mask.flip(-1)


class _ReplyStreamer(BaseStreamer):
    """Passes on all but the prompt, so that a streamer hears the same from every generator."""

    def __init__(self, streamer: BaseStreamer, reply_start: int) -> None:
        self.streamer, self.reply_start = streamer, reply_start

    def put(self, value: Tensor) -> None:
        self.streamer.put(value[..., self.reply_start :])
        self.reply_start = 0

    def end(self) -> None:
        self.streamer.end()


def generator_for(config: SKTConfig) -> Generator:
    if config.generator_config is None:
        return CopyGenerator(config)
    return Seq2SeqGenerator(config) if config.generator_config.is_encoder_decoder else ChatGenerator(config)


def _special_tokens(start: int | None, end: int | list[int], padding: int) -> dict[str, Any]:
    return {"decoder_start_token_id": start, "eos_token_id": end, "pad_token_id": padding}


def _after_start(sources: Sources, ids: Tensor) -> Tensor:
    return nn.functional.pad(ids, (1, 0), value=sources.generation_config.decoder_start_token_id)


def _without_ignored(sources: Sources, targets: Tensor) -> Tensor:
    return targets.masked_fill(targets == IGNORED, sources.generation_config.pad_token_id)
