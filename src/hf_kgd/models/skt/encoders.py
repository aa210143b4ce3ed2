"""The sentence encoder of equation 1: the paper's pretrained one, and the baselines' untrained ones."""

import inspect
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import AutoModel, PegasusConfig, PreTrainedModel
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutput
from transformers.models.pegasus.modeling_pegasus import PegasusEncoder

from .configuration_skt import SKTConfig
from .copy_decoder import stack_config
from .encoding import OutputCache, Pieces, masked_mean, pad, token_states
from .precision import without_autocast
from .shared_states import SharedStates


class SentenceEncoder:
    """Builds the model's `encoder` and pools its states. This class is the paper's, over any BERT-like network.

    The model owns the network, so that its weights keep their names, and passes it to each method.
    """

    def __init__(self, config: SKTConfig) -> None:
        self.config = config
        self.pad_id: int = config.encoder_config.pad_token_id or 0
        self.cache = OutputCache()

    def build(self, pretrained: PreTrainedModel | None) -> PreTrainedModel:
        network = pretrained or AutoModel.from_config(self.config.encoder_config)
        # Equation 1 pools by the mean, so a pooler would never train. SqueezeBERT cannot run without its own.
        if "add_pooling_layer" in inspect.signature(type(network).__init__).parameters:
            network.pooler = None
        return network

    def initialize(self, network: PreTrainedModel) -> None:
        """Set the weights that no pretrained checkpoint gave."""

    def frozen(self, network: PreTrainedModel) -> list[nn.Module | None]:
        """The layers that never train."""
        if self.config.freeze_encoder:
            return [network]
        word_vectors = network.get_input_embeddings() if self.config.freeze_word_vectors else None
        return [word_vectors, *self._fixed_layers(network)]

    def trains(self, network: PreTrainedModel) -> bool:
        return not self.config.freeze_encoder and (network.training or torch.is_grad_enabled())

    def pool(self, states: Tensor, mask: Tensor) -> Tensor:
        vectors = masked_mean(states, mask)  # (1)
        return nn.functional.normalize(vectors, dim=-1) if self.config.normalize_vectors else vectors

    def encode(self, network: PreTrainedModel, texts: list[Pieces]) -> Tensor:
        return self.pool(self.states(network, texts), pad(texts, self.pad_id, network.device)[1])

    def states(self, network: PreTrainedModel, texts: list[Pieces]) -> Tensor:
        shared = SharedStates.active.get() if self.config.freeze_encoder else None
        return (shared or token_states)(network, texts, self.pad_id)

    def _fixed_layers(self, network: PreTrainedModel) -> list[nn.Module | None]:
        return [getattr(network, "pooler", None)]


class TransformerEncoder(SentenceEncoder):
    """A pre-norm Transformer, as deep as the decoder. Only its word vectors are pretrained."""

    def build(self, pretrained: PreTrainedModel | None) -> PreTrainedModel:
        return _with_word_vectors(PegasusEncoder(stack_config(self.config)), pretrained)

    def initialize(self, network: PreTrainedModel) -> None:
        for weight in network.layers.parameters():
            if weight.requires_grad and weight.dim() == 2:
                nn.init.xavier_uniform_(weight)

    def _fixed_layers(self, network: PreTrainedModel) -> list[nn.Module | None]:
        return [network.embed_positions]


class GRUEncoder(SentenceEncoder):
    """A bidirectional GRU, as deep as the decoder. Only its word vectors are pretrained."""

    def build(self, pretrained: PreTrainedModel | None) -> PreTrainedModel:
        return _with_word_vectors(BidirectionalGRU(stack_config(self.config)), pretrained)


ENCODERS = {"pretrained": SentenceEncoder, "transformer": TransformerEncoder, "gru": GRUEncoder}


class BidirectionalGRU(PreTrainedModel):
    """It never reads padding. Its `hidden_states` are the word vectors and the last layer's states."""

    config_class = PegasusConfig
    _supports_sdpa = True  # It has no attention, so any setting will do.

    def __init__(self, config: PegasusConfig) -> None:
        super().__init__(config)
        width = config.d_model
        self.embed_tokens = nn.Embedding(config.vocab_size, width)
        self.scale = width**0.5  # as in the Transformer
        self.dropout = nn.Dropout(config.dropout)
        self.gru = nn.GRU(width, width // 2, config.encoder_layers, batch_first=True, bidirectional=True)
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.GRU):
            for weight in module.parameters():
                init.xavier_uniform_(weight) if weight.dim() == 2 else init.zeros_(weight)
        else:
            super()._init_weights(module)

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, output_hidden_states: bool = False, **unused: Any
    ) -> BaseModelOutput:
        embedded, lengths = self.dropout(self.scale * self.embed_tokens(input_ids)), attention_mask.sum(-1).cpu()
        packed = pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False)
        packed, _ = without_autocast(self.gru, packed)
        states, _ = pad_packed_sequence(packed, batch_first=True, total_length=input_ids.shape[1])
        return BaseModelOutput(states, hidden_states=(embedded, states) if output_hidden_states else None)


def _with_word_vectors(network: PreTrainedModel, pretrained: PreTrainedModel | None) -> PreTrainedModel:
    if pretrained is not None:
        vectors = pretrained.get_input_embeddings()
        if vectors.weight.shape != network.embed_tokens.weight.shape:
            raise ValueError("This encoder_type needs word vectors as wide as their encoder. Name a BERT.")
        network.embed_tokens = vectors
    return network
