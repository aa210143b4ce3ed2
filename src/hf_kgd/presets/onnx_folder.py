"""A reader or a linker as a folder whose Hub networks are ONNX files. Its small heads and its search stay in torch."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from pydantic import BaseModel, ValidationError
from safetensors.torch import load_file, save_file
from transformers import Pipeline, PreTrainedModel
from transformers.initialization import no_init_weights

from ..errors import InputError
from ..models.gnr.onnx_graph import Graph, onnx_libraries
from ..models.gnr.onnx_network import OnnxNetwork, check_is_cpu, hub_networks
from ..models.gnr.precision import in_precision
from ..models.registry import Family
from .devices import Device

FORMAT_VERSION = 1
MANIFEST = "onnx.json"
# Under the usual name, `from_pretrained` would load it, and fill the missing networks with random weights.
HEADS = "heads.safetensors"


class _Versioned(BaseModel):
    format_version: int


class _Manifest(_Versioned):
    sha256: dict[str, str]  # by file name


def is_onnx_folder(folder: Path) -> bool:
    """An ordinary checkpoint wins, such as one that a run has since saved there."""
    return any((folder / name).exists() for name in (MANIFEST, HEADS)) and not any(folder.glob("model*.safetensors"))


def check_exportable(model_type: str | None) -> None:
    """What can be refused before a model is downloaded. Its type may not be known yet."""
    if model_type == "skt":
        raise InputError("--onnx writes readers and linkers, and this is a dialogue model (SKT). Leave --onnx out.")
    with _as_input_error():
        onnx_libraries()


def check_onnx_options(name: str | os.PathLike, device: Device, dtype: torch.dtype | str) -> None:
    """Refuse what an ONNX folder cannot do, before its files are read."""
    with _as_input_error(f"{name} is an ONNX folder. "):
        onnx_libraries()
        if device not in (None, -1):
            check_is_cpu(torch.device("cuda", device) if isinstance(device, int) else torch.device(device))
    if dtype not in ("auto", torch.float32):
        raise InputError(f"{name} is an ONNX folder, which cannot run in {dtype}. Leave dtype out.")


def write_onnx_folder(pipe: Pipeline, folder: Path, precision: str | None = None) -> None:
    """Write into a new `folder`. The pipeline is converted in place, and then runs as the folder does."""
    model = pipe.model
    check_exportable(model.config.model_type)
    if not (networks := dict(hub_networks(model))):
        raise InputError("--onnx writes transformer networks, and this model is a BiLSTM. Leave --onnx out.")
    longest = (model.config if model.config.model_type == "gnr" else pipe.processor).window_tokens
    folder.mkdir()
    files = [folder / HEADS]
    for path, network in networks.items():
        with _as_input_error():
            traced = network if isinstance(network, OnnxNetwork) else OnnxNetwork.from_network(network, longest)
            converted = in_precision(traced, precision) if precision else traced
        model.set_submodule(path, converted)
        files += _network_files(folder, model, path)
        converted.graph.save(*files[-2:])
    save_file(model.float().state_dict(), folder / HEADS)
    model.config.update({"dtype": torch.float32, "auto_map": {}, "custom_pipelines": {}})
    model.config.save_pretrained(folder)
    pipe.processor.save_pretrained(folder)
    manifest = _Manifest(format_version=FORMAT_VERSION, sha256={file.name: _sha256(file) for file in files})
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


def load_onnx_model(family: Family, folder: Path) -> PreTrainedModel:
    manifest = _read_manifest(folder / MANIFEST)
    with no_init_weights():  # The networks' torch weights are never touched, so they take no time or memory.
        model = family.model(family.config.from_pretrained(folder))
    model.name_or_path = str(folder)
    for path, network in list(hub_networks(model)):
        files = [_intact(file, manifest) for file in _network_files(folder, model, path)]
        model.set_submodule(path, OnnxNetwork(Graph.load(*files), network.config))
    try:
        model.load_state_dict(load_file(_intact(folder / HEADS, manifest)))
    except RuntimeError as error:
        raise _damaged(folder / "config.json", f"does not fit {HEADS}") from error
    return model.eval()


def _network_files(folder: Path, model: PreTrainedModel, path: str) -> list[Path]:
    """The graph and its weights. The prefix lets a download tell them from the ONNX files of public models."""
    name = f"{model.config.model_type}-{path.rpartition('.')[2]}.onnx"
    return [folder / name, folder / f"{name}.data"]


def _read_manifest(file: Path) -> _Manifest:
    try:
        text = file.read_text(encoding="utf-8-sig")
        if (version := _Versioned.model_validate_json(text).format_version) != FORMAT_VERSION:
            raise InputError(
                f"{file} has format {version}, and this release reads format {FORMAT_VERSION}. Upgrade hf-kgd, or "
                "export the model again."
            )
        return _Manifest.model_validate_json(text)
    except FileNotFoundError:
        raise _damaged(file, "is missing") from None
    except (UnicodeError, ValidationError):
        raise _damaged(file, "is damaged") from None


def _intact(file: Path, manifest: _Manifest) -> Path:
    """ONNX Runtime would run damaged weights, or another model's, without a word."""
    if not file.is_file():
        raise _damaged(file, "is missing")
    if _sha256(file) != manifest.sha256.get(file.name):
        raise _damaged(file, f"does not have the checksum that {MANIFEST} gives")
    return file


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _damaged(file: Path, fault: str) -> InputError:
    return InputError(f"{file} {fault}. Copy the whole folder again, or make it anew with `hf-kgd export --onnx`.")


@contextmanager
def _as_input_error(lead: str = "") -> Iterator[None]:
    """A model's own code cannot import `InputError`."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{lead}{error}") from error
