"""A preset's card, from the facts that are stored beside its weights."""

import yaml

from ....presets.manifests import PRESETS, read_manifest
from .card import Card, Result


def preset_card(name: str) -> Card:
    manifest = read_manifest(name)
    facts = yaml.safe_load((PRESETS[name] / "card.yml").read_bytes())
    facts["results"] = [Result(**result) for result in facts["results"]]
    facts["settings"] = {"Model": manifest["config"], **facts["settings"]}
    return Card(name, manifest["model_type"], base_models=list(manifest["parts"].values()), **facts)
