"""Loading the public checkpoints that a model starts from, and checking that they fit together."""

import torch
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

_LOADING = {"use_safetensors": True, "dtype": torch.float32}


def load_parts(encoder: str, reranker: str | None, generator: str | None) -> dict[str, PreTrainedModel]:
    """The networks that are named, by role."""
    parts = {"encoder": AutoModel.from_pretrained(encoder, **_LOADING)}
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError(f"{encoder} has no tokenizer files. Save the encoder's tokenizer beside it.")
    if reranker:
        parts["reranker"] = AutoModelForSequenceClassification.from_pretrained(reranker, **_LOADING)
        if AutoTokenizer.from_pretrained(reranker).get_vocab() != tokenizer.get_vocab():
            raise ValueError(f"The reranker {reranker} must have the same vocabulary as the encoder {encoder}.")
    if generator:
        parts["generator"] = load_generator(generator)
    return parts


def load_generator(name: str) -> PreTrainedModel:
    _, is_chat_model = load_generator_tokenizer(name)
    return (AutoModelForCausalLM if is_chat_model else AutoModelForSeq2SeqLM).from_pretrained(name, **_LOADING)


def load_generator_tokenizer(name: str) -> tuple[PreTrainedTokenizerBase, bool]:
    """The tokenizer, and whether the generator is a chat model."""
    is_chat_model = not AutoConfig.from_pretrained(name).is_encoder_decoder
    tokenizer = AutoTokenizer.from_pretrained(name)
    if is_chat_model and not tokenizer.chat_template:
        raise ValueError(
            f"The generator {name} has no chat template. Name an instruction-tuned causal model, such as "
            "HuggingFaceTB/SmolLM2-360M-Instruct, or an encoder-decoder, such as google/flan-t5-small."
        )
    return tokenizer, is_chat_model
