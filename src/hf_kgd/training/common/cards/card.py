"""A model card's facts, and its text."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCardData

from ....data.markdown import literal, table

_TAG = "hf-kgd"
_LOCATION = re.compile(
    r"(?<=^pipe = pipeline\(model=).*(?=, trust_remote_code=True\)$)|(?<=^pipe = hf_kgd\.load\().*(?=\)$)", re.MULTILINE
)
_LOADING = re.compile(
    r"^The checkpoint carries its code.*?^pipe = pipeline\(model=(.*?), trust_remote_code=True\)$",
    re.MULTILINE | re.DOTALL,
)
_ONNX_LOADING = r"""This copy runs on ONNX Runtime, and needs hf-kgd with its `onnx` extra. The figures below are of the
original checkpoint.

```python
import hf_kgd

pipe = hf_kgd.load(\1)"""
_HUB_TASKS = {"question-answering"}  # Our other two tasks are not among the Hub's pipeline tags.
_NO_LICENCE = "No licence was given for these weights. The terms of their pretrained parts and their data apply."
_OTHER_KB = "**This copy has another knowledge base.** The figures below were measured before it was replaced."


@dataclass
class Result:
    data: str
    metrics: dict[str, float]
    size: str


@dataclass
class Card:
    """`about`, `data` and `limits` are Markdown. Every other text may be a user's, and is written as a literal."""

    name: str
    model_type: str
    license: str | None = None
    language: str | None = None
    tags: list[str] = field(default_factory=list)
    base_models: list[str] = field(default_factory=list)  # Hub ids
    datasets: list[str] = field(default_factory=list)  # Hub ids
    about: str = ""
    data: str = ""
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)  # by heading
    results: list[Result] = field(default_factory=list)
    method: str = ""
    limits: list[str] = field(default_factory=list)

    def text(self, location: str) -> str:
        """The card of the checkpoint at `location`, a folder or a Hub id."""
        family = yaml.safe_load(Path(__file__).with_name("families.yaml").read_bytes())[self.model_type]
        usage = Template(family["usage"]).substitute(model=json.dumps(location))
        licence = f"The weights are under {literal(self.license)}." if self.license else _NO_LICENCE
        blocks = [
            f"---\n{self._metadata(family['task']).to_yaml()}\n---",
            f"# {literal(self.name)}",
            family["summary"],
            self.about,
            "## Use",
            "The checkpoint carries its code, which needs only these libraries:",
            f"```sh\npip install {' '.join(map(json.dumps, family['requires']))}\n```",
            f"```python\nfrom transformers import pipeline\n\n{usage}```",
            "## Results",
            self._results(),
            self.method,
            "## Data",
            self.data,
            "## Settings",
            *(_settings(heading, values) for heading, values in self.settings.items() if values),
            "## Limits",
            "\n".join(f"- {limit}" for limit in [*self.limits, *family["limits"]]),
            "## Licence",
            f"{licence} The code in the checkpoint is hf-kgd's, under Apache-2.0.",
        ]
        return "\n\n".join(block.strip() for block in blocks if block) + "\n"

    def _metadata(self, task: str) -> ModelCardData:
        figures = [
            EvalResult(task, result.data, result.data, metric, round(value, 2))
            for result in self.results
            for metric, value in result.metrics.items()
        ]
        return ModelCardData(
            model_name=self.name if figures else None,
            library_name="transformers",
            license=self.license or "unknown",
            language=self.language,
            pipeline_tag=task if task in _HUB_TASKS else None,
            tags=[_TAG, self.model_type, task, *self.tags],
            base_model=self.base_models or None,
            datasets=self.datasets or None,
            eval_results=figures or None,
        )

    def _results(self) -> str:
        rows = [
            [literal(result.data), result.size, literal(metric), f"{value:.1f}"]
            for result in self.results
            for metric, value in result.metrics.items()
        ]
        return table(["Data", "Size", "Metric", "Value"], rows) if rows else "These weights have not been evaluated."


def _settings(heading: str, values: dict[str, Any]) -> str:
    return f"{heading}: " + ", ".join(literal(f"{key}={value}") for key, value in values.items()) + "."


def is_ours(text: str) -> bool:
    """Whether `text` is a card that `Card` wrote, and not some other README."""
    return text.startswith("---") and f"\n- {_TAG}\n" in text


def relocated(text: str, location: str) -> str:
    """A card whose usage loads the model from `location`."""
    return _LOCATION.sub(lambda _: json.dumps(location), text)


def with_other_kb(text: str) -> str:
    """A linker's card, which says that its figures are not those of this copy."""
    return text if _OTHER_KB in text else text.replace("\n## Results\n", f"\n## Results\n\n{_OTHER_KB}\n", 1)


def for_onnx_runtime(text: str) -> str:
    """A card whose usage loads an ONNX folder, which transformers alone cannot."""
    return _LOADING.sub(_ONNX_LOADING, text)
