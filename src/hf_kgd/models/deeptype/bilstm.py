"""The paper's classifier: a BiLSTM over words, their affixes and their capitalisation."""

import zlib
from functools import lru_cache
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import PreTrainedTokenizerFast
from transformers.modeling_layers import GradientCheckpointingLayer
from transformers.modeling_outputs import BaseModelOutput

from .configuration_deeptype import DeepTypeConfig

NUM_FEATURES = 6
# Scripts without spaces are read a character at a time.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD = rf"(?:(?![{UNSPACED}])[\p{{L}}\p{{M}}\p{{N}}])+|\S"


def word_splitter() -> PreTrainedTokenizerFast:
    """A tokenizer that only finds words. They are hashed, so no language needs a vocabulary."""
    backend = Tokenizer(models.WordLevel({"<no such word>": 0}, "<no such word>"))
    backend.pre_tokenizer = pre_tokenizers.Split(Regex(WORD), "removed", invert=True)
    return PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="<no such word>")


@lru_cache(maxsize=50_000)
def word_features(word: str) -> tuple[int, ...]:
    """Hashes of the word, of its prefixes and suffixes of two and three letters, and of its capitalisation."""
    lower, shape = word.lower(), f"{word[:1].isupper()} {word.isupper()} {word.isdigit()}"
    features = lower, lower[:2], lower[:3], lower[-2:], lower[-3:], shape
    return tuple(zlib.crc32(f"{kind} {feature}".encode()) for kind, feature in enumerate(features))


class BiLSTMEncoder(GradientCheckpointingLayer):
    def __init__(self, config: DeepTypeConfig) -> None:
        super().__init__()
        self.words = nn.Embedding(config.vocab_size, config.embedding_size)
        self.affixes = nn.Embedding(config.num_buckets or config.vocab_size, config.affix_size)
        self.dropout = nn.Dropout(config.dropout)
        self.lstm = nn.LSTM(
            config.embedding_size + (NUM_FEATURES - 1) * config.affix_size,
            config.hidden_size,
            config.num_layers,
            batch_first=True,
            dropout=config.dropout if config.num_layers > 1 else 0.0,
            bidirectional=True,
        )

    def get_input_embeddings(self) -> nn.Embedding:
        return self.words

    def set_input_embeddings(self, embeddings: nn.Embedding) -> None:
        self.words = embeddings

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, output_hidden_states: bool = False, **unused: Any
    ) -> BaseModelOutput:
        """`(windows, words, NUM_FEATURES)` hashes to the words' states. It is called as a Hub encoder is."""
        buckets = input_ids % self.affixes.num_embeddings
        words = self.words(buckets[..., 0] % self.words.num_embeddings)  # Resizing may have made this table smaller.
        vectors = self.dropout(torch.cat([words, self.affixes(buckets[..., 1:]).flatten(2)], -1))
        lengths = attention_mask.sum(1).clamp(min=1).cpu()
        # CUDA's autocast runs an LSTM in fp16 even when asked for bf16, and most CPUs have no LSTM for bf16.
        with torch.autocast(input_ids.device.type, enabled=False):
            packed, _ = self.lstm(pack_padded_sequence(vectors, lengths, batch_first=True, enforce_sorted=False))
        states, _ = pad_packed_sequence(packed, batch_first=True, total_length=input_ids.shape[1])
        return BaseModelOutput(states, hidden_states=(vectors, states) if output_hidden_states else None)
