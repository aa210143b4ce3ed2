"""Frozen word vectors for the BiLSTM reader, from a GloVe text file or a model's input embeddings."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerBase

from ..errors import InputError
from ..models.gnr.processing_gnr import UNKNOWN_WORD, whole_word_tokenizer
from .streams import open_stream

GLOVE_SPREAD = 0.4  # about the standard deviation of GloVe's numbers, which the paper's settings suit
_COUNTS_LINE = re.compile(rb"\d+ \d+")  # word2vec and fastText begin their text files with one
_NUMBER = re.compile(rb"-?\d*\.\d+(?:e-?\d+)?")


def read_glove(path: str | Path) -> tuple[torch.Tensor, PreTrainedTokenizerBase]:
    """The vectors of a GloVe text file, compressed or not, and a tokenizer for its words. Unknown words get zeros."""
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    with open_stream(Path(path)) as file:
        vectors = _parse(file, path)
    if not vectors:
        raise InputError(f"{path} is empty. Each line needs a word and its numbers.")
    rows = list(vectors.values())
    return torch.from_numpy(np.stack([np.zeros_like(rows[0]), *rows])), whole_word_tokenizer(list(vectors))


def _parse(lines: Iterable[bytes], path: str | Path) -> dict[str, np.ndarray]:
    vectors: dict[str, np.ndarray] = {}
    size = 0
    for number, line in enumerate(lines, 1):
        line = line.removeprefix(b"\xef\xbb\xbf" * (number == 1)).strip()
        if not line or (not vectors and _COUNTS_LINE.fullmatch(line)):
            continue
        size = size or len(line.split()) - 1
        word, *fields = line.rsplit(None, size)  # the largest GloVe has words with spaces
        try:
            vector = np.array(fields, np.float32)
            has_surplus = any(map(_NUMBER.fullmatch, word.split()[1:]))
            if not size or len(vector) != size or has_surplus or not np.isfinite(vector).all():
                raise ValueError
            vectors.setdefault(word.decode("utf-8"), vector)
        except ValueError:
            raise InputError(
                f"{path}, line {number}: this is not a word and {size or 'its'} numbers, separated by spaces, in "
                "UTF-8. Mend or remove the line."
            ) from None
    vectors.pop(UNKNOWN_WORD, None)
    return vectors


def read_model_embeddings(model: str) -> tuple[torch.Tensor, PreTrainedTokenizerBase]:
    """The input embeddings of a Hub id or folder, centred and brought to GloVe's scale, and its tokenizer."""
    network = AutoModel.from_pretrained(model, use_safetensors=True, dtype=torch.float32)
    vectors = network.get_input_embeddings().weight.detach()
    vectors = vectors - vectors.mean(0)
    return vectors * (GLOVE_SPREAD / vectors.std()), AutoTokenizer.from_pretrained(model)


def principal_components(vectors: torch.Tensor, size: int) -> torch.Tensor:
    """`vectors` in the `size` directions along which they reach furthest, at their old scale. Zeros stay zeros."""
    if size >= vectors.shape[1]:
        return vectors
    _, directions = torch.linalg.eigh(vectors.T @ vectors)
    narrowed = vectors @ directions[:, -size:]
    return narrowed * (vectors.std() / narrowed.std())
