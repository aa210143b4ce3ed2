"""Fit the scorers of the assistant's ranker to the `dialogue` and `qa` presets, or to the multilingual networks."""

import argparse
from pathlib import Path

from hf_kgd.assistant.loading import load_models
from hf_kgd.assistant.ranking.scorers import MULTILINGUAL_WEIGHTS_FILE, WEIGHTS_FILE, load_scorers, save_scorers
from hf_kgd.presets.backbones import load_multilingual_backbones
from hf_kgd.training.ranker.corpus import training_questions, training_scenes
from hf_kgd.training.ranker.fitting import fit_ranker
from hf_kgd.training.ranker.multilingual_corpus import multilingual_scenes
from hf_kgd.training.ranker.multilingual_fitting import fit_multilingual_ranker

OWN_DATA = Path(__file__).with_name("data")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--multilingual", action="store_true", help="fit the weights for other languages")
    parser.add_argument("--output", type=Path, help="default: the package's own weights")
    args = parser.parse_args()
    if args.multilingual:
        scenes = multilingual_scenes(args.data, OWN_DATA)
        scorers = fit_multilingual_ranker(scenes, load_multilingual_backbones(), load_scorers())
    else:
        scorers = fit_ranker(training_scenes(args.data, OWN_DATA), training_questions(args.data), **load_models())
    save_scorers(scorers, args.output or (MULTILINGUAL_WEIGHTS_FILE if args.multilingual else WEIGHTS_FILE))
