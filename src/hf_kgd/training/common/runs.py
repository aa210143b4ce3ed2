"""A whole `hf-kgd train` run, whichever model it trains: training, saving, scoring and uploading."""

import json
from pathlib import Path
from typing import Any

from transformers import PrinterCallback, ProgressCallback

from ...data.atomic import atomic_path
from ...data.hub import reporting_upload_errors
from ...errors import InputError
from ...presets.weights import save_trained_weights
from .cards.writer import size_of
from .run_settings import RunSettings, Sources
from .trainer import BaseTrainer


class _ProgressOnStderr(ProgressCallback):
    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **kwargs: Any) -> None:
        if state.is_world_process_zero and self.training_bar is not None:
            line = ", ".join(f"{key} {value:.4g}" for key, value in logs.items() if isinstance(value, int | float))
            self.training_bar.write(line, file=self.training_bar.fp)


def _describe_data(trainer: BaseTrainer, settings: RunSettings, sources: Sources) -> None:
    trainer.card.facts["license"] = settings.license
    trainer.card.train_sources = {settings.locate(source): size_of(rows) for source, rows in sources.items()}
    prefixes = [f"eval_{name}" for name in trainer.eval_dataset] if isinstance(trainer.eval_dataset, dict) else ["eval"]
    trainer.card.eval_names = dict(zip(prefixes, map(settings.locate, settings.validation_data), strict=False))


def _train(trainer: BaseTrainer) -> dict[str, float]:
    trainer.remove_callback(PrinterCallback)
    progress = _ProgressOnStderr()
    if trainer.pop_callback(ProgressCallback):
        trainer.add_callback(progress)
    resume = trainer.args.resume_from_checkpoint
    try:
        return trainer.train({"no": None, "true": True}.get(resume, resume)).metrics
    except KeyError:
        _check_best_metric(trainer)
        raise
    finally:
        if progress.training_bar is not None:  # An error's message needs a line of its own.
            progress.training_bar.close()


def _check_best_metric(trainer: BaseTrainer) -> None:
    """Which metrics there are depends on the rows, so it is known only after an evaluation."""
    logged = dict.fromkeys(name for entry in trainer.state.log_history for name in entry if name.startswith("eval_"))
    names = [name.removeprefix("eval_") for name in logged if not name.endswith(("_runtime", "_per_second"))]
    best = (trainer.args.metric_for_best_model or "").removeprefix("eval_")
    if names and best and best not in names:
        raise InputError(f"metric_for_best_model is {best!r}. Choose one of {', '.join(names)}.") from None


def run(trainer: BaseTrainer, settings: RunSettings, sources: Sources) -> dict[str, float]:
    """Train on the rows of `sources`, save an ordinary checkpoint and its card in `output_dir`, and return metrics."""
    _describe_data(trainer, settings, sources)
    metrics, folder = _train(trainer), Path(trainer.args.output_dir)
    if trainer.is_world_process_zero() and settings.preset_weights:
        save_trained_weights(trainer.model, Path(settings.preset_weights))
    trainer.save_model(_internal_call=True)  # The card and the upload wait for the figures.
    if trainer.eval_dataset:
        metrics |= trainer.evaluate()
    if trainer.is_world_process_zero():
        with atomic_path(folder / "metrics.json") as file:
            file.write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")
    trainer.card.write(trainer, folder)
    if trainer.args.push_to_hub:
        with reporting_upload_errors(trainer.hub_model_id, f" {folder} is complete."):
            trainer.push_to_hub()
    trainer.accelerator.wait_for_everyone()
    return metrics
