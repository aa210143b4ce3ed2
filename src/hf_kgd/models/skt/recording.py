"""`output_hidden_states` and `output_attentions`, for a model whose layers belong to other models."""

from collections.abc import Iterator
from contextlib import contextmanager

from transformers import PreTrainedModel


@contextmanager
def recording(model: PreTrainedModel, **flags: bool | None) -> Iterator[dict[str, bool]]:
    """The flags that are on, in the call or else in the config, to hand to the encoder and the decoder.

    Only eager attention has weights to show, so for `output_attentions` those two use it meanwhile.
    """
    wanted = {name: True for name, flag in flags.items() if (getattr(model.config, name) if flag is None else flag)}
    networks = [model.encoder, model.decoder] if "output_attentions" in wanted else []
    implementations = [network.config._attn_implementation for network in networks]
    for network in networks:
        network.set_attn_implementation("eager")
    try:
        yield wanted
    finally:
        if not (model.training and model.is_activation_checkpointing):  # The backward pass must run the same code.
            for network, implementation in zip(networks, implementations, strict=True):
                network.set_attn_implementation(implementation)
