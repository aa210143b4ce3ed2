"""The small fitted networks that turn features into scores, and the file of their weights."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...data.atomic import atomic_path

FORMAT_VERSION = 1
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
MULTILINGUAL_WEIGHTS_FILE = Path(__file__).with_name("multilingual_weights.json")

Features = Mapping[str, Any]  # Each is a number, or an array with one for each sentence.


@dataclass(frozen=True)
class Scorer:
    """A linear function of named features, plus any hidden units' correction."""

    linear: dict[str, float]
    bias: float = 0.0
    hidden: tuple[dict[str, Any], ...] = ()  # each with its `weights` in the order of `linear`, `bias` and `output`

    def __call__(self, features: Features) -> Any:
        inputs = as_matrix(features, [*self.linear])
        score = inputs @ [*self.linear.values()] + self.bias
        if self.hidden:
            weights, bias, output = (
                np.array([unit[key] for unit in self.hidden]) for key in ("weights", "bias", "output")
            )
            score = score + np.tanh(inputs @ weights.T + bias) @ output
        return score


def as_matrix(features: Features, names: list[str]) -> np.ndarray:
    """`(features,)`, or `(sentences, features)` if any is an array."""
    return np.stack(np.broadcast_arrays(*(features[name] for name in names)), axis=-1).astype(float)


@cache
def load_scorers(file: Path = WEIGHTS_FILE) -> dict[str, Scorer]:
    stored = json.loads(file.read_bytes())
    if stored["version"] != FORMAT_VERSION:
        raise ValueError(f"{file} has format {stored['version']}, and this hf-kgd reads {FORMAT_VERSION}.")
    return {name: Scorer(**fields) for name, fields in stored["scorers"].items()}


def save_scorers(scorers: Mapping[str, Scorer], file: Path) -> None:
    text = json.dumps({"version": FORMAT_VERSION, "scorers": {n: asdict(own) for n, own in scorers.items()}}, indent=1)
    text = re.sub(r"\[[-\d\s.,e]+\]", lambda numbers: " ".join(numbers[0].split()), text)  # a line for each list
    with atomic_path(file) as staging:
        staging.write_text(text + "\n", encoding="utf-8")


def log_softmax(scores: Any) -> np.ndarray:
    return np.asarray(scores) - np.logaddexp.reduce(scores)


def sigmoid(score: float) -> float:
    return float(np.exp(-np.logaddexp(0, -score)))
