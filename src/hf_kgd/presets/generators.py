"""A dialogue model with another generator, and the selector that it was trained with."""

from ..errors import InputError, first_line
from ..models.registry import SKTModel, SKTProcessor
from .downloads import fetch, name_parts_by_hub_id


def use_generator(model: SKTModel, processor: SKTProcessor, generator: str) -> None:
    """Put a pretrained checkpoint in place of the model's generator, unless that one was trained from it."""
    if not isinstance(model, SKTModel):
        raise InputError("Only a dialogue model has a generator. Name the dialogue preset, or an SKT checkpoint.")
    own = model.config.generator_config
    if own is not None and own.name_or_path == generator:
        return
    folder = fetch(generator)
    try:
        model.replace_generator(folder)
        processor.replace_generator(folder)
    except (OSError, ValueError) as error:
        raise InputError(f"{first_line(error).replace(folder, generator)}.") from None
    name_parts_by_hub_id(model.config)
