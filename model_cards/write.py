"""Write each preset's card here, from the facts beside its weights."""

from pathlib import Path

from hf_kgd.presets.manifests import PRESETS
from hf_kgd.training.common.cards.of_preset import preset_card

for name in PRESETS:
    card = preset_card(name).text(f"{name}-checkpoint")
    Path(__file__).with_name(f"{name}.md").write_text(card, encoding="utf-8")
