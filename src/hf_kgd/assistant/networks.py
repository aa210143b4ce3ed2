"""The dialogue model's encoder and reranker, put to the assistant's own texts."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from weakref import WeakSet

import numpy as np
import torch

from ..models.gnr.reader_transformer import trim_last_layer
from ..models.gnr.windows import Windows, run_windows
from ..models.skt.dialogue_rows import Candidate, Turn
from ..models.skt.encoding import map_by_length
from ..models.skt.pipeline_skt import SKTPipeline
from ..presets.backbones import Backbones
from .priority_lock import PriorityLock

MAX_TOKENS = 320  # of one input. A passage has about 250 at most, unless it is dense with figures or code.
# Assistants may share models, whose tokenizers and memos serve one thread at a time. A turn holds this throughout, and
# indexing for one batch. Running the two at once would only make them fight for the same cores.
LOCK = PriorityLock()
_TRIMMED = WeakSet[torch.nn.Module]()


class Encoder:
    """Places texts by their meaning."""

    def __init__(self, model: SKTPipeline | Backbones) -> None:
        self._model, self._tokenizer = _network_and_tokenizer(model)
        config = model.encoder.config if isinstance(model, Backbones) else model.model.config.encoder_config
        self.size: int = config.hidden_size
        self.device: torch.device = next(self._model.encoder.parameters()).device
        self._limit = _max_tokens(config)

    @cached_property
    def fingerprint(self) -> str:
        """Tells one encoder's vectors from another's."""
        *_, last = (weight for weight in self._model.encoder.parameters() if weight.dim() == 2)
        return hashlib.sha256(last.detach().float().cpu().numpy().tobytes()).hexdigest()[:12]

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """`(texts, hidden)`, each of length 1."""
        with LOCK.held(urgent=False):
            tokens = self._tokenizer(list(texts), truncation=True, max_length=self._limit, split_special_tokens=True)
        vectors = torch.stack(map_by_length(self._encode_batch, [*map(tuple, tokens["input_ids"])]))
        return torch.nn.functional.normalize(vectors, dim=-1).numpy()

    def _encode_batch(self, texts: list[tuple[int, ...]]) -> torch.Tensor:
        with LOCK.held(urgent=False):
            return self._model.encode(texts).float().cpu()

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be a token of its own, and so is no misspelling."""
        return len(self._tokenizer.tokenize(f" {word}")) == 1


class Reranker:
    """Reads a question and a text together. A checkpoint without a cross-encoder has its selector do that."""

    def __init__(self, model: SKTPipeline | Backbones) -> None:
        self._model, self._tokenizer = _network_and_tokenizer(model)
        self._processor: Any = None if isinstance(model, Backbones) else model.processor
        if self._model.reranker is not None and self._model.reranker not in _TRIMMED:
            _TRIMMED.add(trim_last_layer(self._model.reranker))

    @torch.inference_mode()
    def __call__(self, question: str, texts: Sequence[str]) -> np.ndarray:
        """For each text, the log-odds that it answers."""
        if self._model.reranker is None:
            return self._by_selector(question, texts)
        limit = _max_tokens(self._model.reranker.config)
        pairs = self._tokenizer(
            [question] * len(texts), list(texts), truncation=True, max_length=limit, split_special_tokens=True
        )
        logits = run_windows(self._model.reranker, Windows(pairs.encodings, [*range(len(texts))]), ["logits"])
        return torch.stack(logits)[:, -1, 0].cpu().numpy()

    def _by_selector(self, question: str, texts: Sequence[str]) -> np.ndarray:
        turn = Turn(question, tuple(Candidate("", text) for text in texts))
        [logits] = self._model.select(
            **self._processor([(turn,)], with_labels=False, warn=False).to(self._model.device)
        )
        return (logits[1:] - logits[0]).clamp(-12, 12).cpu().numpy()  # against "no knowledge"


def _network_and_tokenizer(model: SKTPipeline | Backbones) -> tuple[Any, Any]:
    """Either network has `encoder`, `reranker` and `encode`."""
    return (model, model.tokenizer) if isinstance(model, Backbones) else (model.model, model.processor.tokenizer)


def _max_tokens(config: object) -> int:
    return min(MAX_TOKENS, getattr(config, "max_position_embeddings", MAX_TOKENS + 2) - 2)  # RoBERTa reserves two.
