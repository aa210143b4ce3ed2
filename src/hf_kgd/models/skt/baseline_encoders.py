"""The baselines' encoders. Only their word vectors are pretrained, and they are as deep as the decoder."""

from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers.modeling_outputs import BaseModelOutput
from transformers.models.pegasus.modeling_pegasus import PegasusEncoder

from .configuration_skt import SKTConfig
from .copy_decoder import stack_config


class GRUEncoder(nn.Module):
    """A bidirectional GRU that never reads padding."""

    def __init__(self, config: SKTConfig) -> None:
        super().__init__()
        width = config.encoder_config.hidden_size
        self.embed_tokens = nn.Embedding(config.encoder_config.vocab_size, width)
        self.scale = width**0.5  # as in the Transformer
        self.dropout = nn.Dropout(config.decoder_dropout)
        self.gru = nn.GRU(width, width // 2, config.decoder_layers, batch_first=True, bidirectional=True)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embed_tokens

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> BaseModelOutput:
        embedded, lengths = self.dropout(self.scale * self.embed_tokens(input_ids)), attention_mask.sum(-1).cpu()
        states, _ = self.gru(pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False))
        return BaseModelOutput(last_hidden_state=pad_packed_sequence(states, batch_first=True)[0])


def baseline_encoder(config: SKTConfig, pretrained: nn.Module | None = None) -> nn.Module:
    """The encoder of `config.encoder_type`, with the word vectors of `pretrained` if it is given."""
    encoder = GRUEncoder(config) if config.encoder_type == "gru" else PegasusEncoder(stack_config(config))
    if pretrained is not None:
        vectors = pretrained.get_input_embeddings()  # type: ignore[operator]
        if vectors.weight.shape != encoder.embed_tokens.weight.shape:
            raise ValueError("This encoder_type needs word vectors as wide as their encoder. Name a BERT.")
        encoder.embed_tokens = vectors
    return encoder
