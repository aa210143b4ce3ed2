"""Finding names with a token-classification model."""

from functools import cached_property
from pathlib import Path
from typing import Any

from ...errors import InputError, first_line
from ..hub_downloads import download
from .names import ORGANISATION, OTHER, PERSON, PLACE, Mention, Name

MIN_SCORE = 0.8

_TYPES = {"PER": PERSON, "PERSON": PERSON, "LOC": PLACE, "GPE": PLACE, "ORG": ORGANISATION, "MISC": OTHER}
_NO_PICKLES = ["config.json", "*token*", "vocab.*", "merges.txt", "*.model", "model*.safetensors*"]
_OVERLAP = 32  # tokens that the windows of a long paragraph share


class NerFinder:
    """A folder's or Hub id's model, which is loaded on first use, in the process that uses it."""

    def __init__(self, model: str, device: str = "cpu") -> None:
        self.device = device
        alternative = 'Or name the NER model "none", to swap only dates and numbers.'
        self.folder = model if Path(model).is_dir() else download(model, _NO_PICKLES, alternative=alternative)

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (self.folder, self.device)

    def mentions(self, context: str) -> list[Mention]:
        import torch

        # One paragraph on one thread: batches and threads change the rounding, and with it now and then a name.
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            found = self._pipeline(context)
        finally:
            torch.set_num_threads(threads)
        mentions = []
        for entity in found:
            kind = _TYPES.get(entity["entity_group"].upper(), entity["entity_group"].lower())
            text = context[entity["start"] : entity["end"]]
            if entity["score"] >= MIN_SCORE and text.strip():
                start = entity["end"] - len(text.lstrip())
                mentions.append(Mention(start, entity["end"], kind, kind == PERSON, kind == PLACE))
        return mentions

    def more_names(self, types: list[str]) -> list[Name]:
        return []

    @cached_property
    def _pipeline(self) -> Any:
        import torch
        from transformers import AutoModelForTokenClassification, AutoTokenizer, TokenClassificationPipeline

        dtype = torch.bfloat16 if self.device == "cpu" and torch.cpu._is_avx512_bf16_supported() else torch.float32
        try:
            with torch.random.fork_rng(devices=[]):  # A trainer's random numbers must not depend on when this runs.
                model, loading = AutoModelForTokenClassification.from_pretrained(
                    self.folder, dtype=dtype, use_safetensors=True, output_loading_info=True
                )
            tokenizer = AutoTokenizer.from_pretrained(self.folder)
            if loading["missing_keys"] or not any("TokenClassification" in name for name in model.config.architectures):
                raise ValueError("it was not trained to label tokens")
        except (OSError, TypeError, ValueError) as error:
            raise InputError(f"{self.folder} is not a NER model: {first_line(error)}. Name one that is.") from None
        tokenizer.model_max_length = min(tokenizer.model_max_length, model.config.max_position_embeddings)
        stride = min(_OVERLAP, tokenizer.model_max_length // 4)
        return TokenClassificationPipeline(
            model=model, tokenizer=tokenizer, device=self.device, aggregation_strategy="first", stride=stride
        )
