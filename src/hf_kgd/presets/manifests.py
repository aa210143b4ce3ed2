"""The presets' folders, and the `preset.json` in each."""

import json
from pathlib import Path
from typing import Any

PRESETS = {manifest.parent.name: manifest.parent for manifest in Path(__file__).parent.glob("*/preset.json")}


def read_manifest(preset: str) -> dict[str, Any]:
    """`parts` maps each role to a Hub id, and `revisions` each of those ids to the commit that was trained on."""
    return json.loads((PRESETS[preset] / "preset.json").read_bytes())
