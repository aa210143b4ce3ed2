"""The presets' folders, and the `preset.json` in each."""

import json
import os
from pathlib import Path
from typing import Any

from ..errors import InputError

PRESETS = {manifest.parent.name: manifest.parent for manifest in Path(__file__).parent.glob("*/preset.json")}


def read_manifest(preset: str) -> dict[str, Any]:
    """`parts` maps each role to a Hub id, and `revisions` each of those ids to the commit that was trained on."""
    return json.loads((PRESETS[preset] / "preset.json").read_bytes())


def check_model_name(model: str | os.PathLike) -> None:
    """Refuse what is neither a preset nor a folder, and has not the form of a Hub id."""
    hub_id = str(model).partition("@")[0]
    is_hub_id = hub_id.count("/") == 1 and not hub_id.startswith((".", "/"))
    if not Path(model).is_dir() and not (isinstance(model, str) and (model in PRESETS or is_hub_id)):
        raise InputError(
            f"{model} is not a folder, a Hub id or a preset. The presets are: {', '.join(sorted(PRESETS))}."
        )
