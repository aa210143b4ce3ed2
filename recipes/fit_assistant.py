"""Fit the scorers of the assistant's ranker to the `dialogue` and `qa` presets."""

import argparse
from pathlib import Path

from hf_kgd.assistant.loading import load_models
from hf_kgd.assistant.ranking.scorers import WEIGHTS_FILE, save_scorers
from hf_kgd.training.ranker.corpus import training_questions, training_scenes
from hf_kgd.training.ranker.fitting import fit_ranker

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE, help="default: the package's own weights")
    args = parser.parse_args()
    scenes = training_scenes(args.data, Path(__file__).with_name("data"))
    save_scorers(fit_ranker(scenes, training_questions(args.data), **load_models()), args.output)
