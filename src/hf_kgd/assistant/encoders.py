"""SKT's frozen encoder and reranker, put to our own texts. The model's memos see that no text is read twice."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from threading import RLock

import numpy as np
import torch

from ..models.skt.encoding import Pieces
from ..models.skt.pipeline_skt import SKTPipeline
from ..models.skt.reranking import rerank

MODELS = RLock()  # Assistants may share models, whose memos serve one thread at a time.


class Encoders:
    def __init__(self, pipe: SKTPipeline) -> None:
        self._model, self._processor = pipe.model, pipe.processor
        # An encoder that was trained along with the selector does not place texts by their meaning.
        self.can_embed = self._model.config.freeze_encoder and self._model.config.normalize_vectors
        self.can_rerank = self._model.reranker is not None

    @cached_property
    def fingerprint(self) -> str:
        """Tells one encoder's vectors from another's."""
        *_, last = (weight for weight in self._model.encoder.parameters() if weight.dim() == 2)
        return hashlib.sha256(last.detach().float().cpu().numpy().tobytes()).hexdigest()[:12]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A vector of length 1 for each text, if `can_embed`."""
        with MODELS:
            pieces = self._pieces(texts, self._processor.max_knowledge_length)
            return self._model.remembered_vectors(pieces).float().cpu().numpy()

    def relevance(self, line: str, texts: Sequence[str]) -> np.ndarray:
        """How well each text answers the line: about 0 if it is unrelated, and over 2 if it plainly does."""
        model, processor = self._model, self._processor
        pieces = self._pieces([line], processor.max_utterance_length)
        pieces += self._pieces(texts, processor.max_knowledge_length)
        pool = torch.arange(1, len(pieces), device=model.device)
        features = rerank(model.reranker, model.rerank_memo, pieces, pool.new_zeros(()), pool, pool > 0)
        return features[:, 0].cpu().numpy()

    def _pieces(self, texts: Sequence[str], limit: int) -> list[Pieces]:
        return [*map(tuple, self._processor.tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"])]
