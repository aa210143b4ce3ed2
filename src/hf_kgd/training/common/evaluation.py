"""A trainer's evaluation: each process reads its share of the rows, and all end with the figures of one process."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from accelerate.utils import gather_object
from transformers import EvalPrediction
from transformers.trainer_utils import EvalLoopOutput, denumpify_detensorize

from ...errors import InputError
from ...models.registry import FAMILIES
from .step_loss import loss_terms
from .streams import blocks


class Scored(NamedTuple):
    predictions: list[Any]
    references: list[Any]  # one for each prediction
    metrics: dict[str, float]


def evaluate_rows(trainer: Any, rows: list[Any], name: str, prefix: str) -> EvalLoopOutput:
    """The loss, the trainer's own metrics and those of `compute_metrics`. Errors call the rows `name`."""
    checked, predictions, references = [*trainer.check_rows(rows, name)], None, None
    if not checked:
        raise InputError(f"{name} is empty. It needs at least one row.")
    predictor = trainer.predictor(checked)  # It names a row that the model cannot read.
    metrics = _validation_loss(trainer, rows if trainer.collates_rows else checked)
    if not trainer.args.prediction_loss_only or name == "test_dataset":
        predictions, references, scores = trainer.score(_predict(trainer, predictor, checked), checked)
        metrics |= scores
        if trainer.compute_metrics is not None:
            inputs = {"inputs": rows} if "inputs" in trainer.args.include_for_metrics else {}
            whole = {"compute_result": True} if trainer.args.batch_eval_metrics else {}
            metrics |= trainer.compute_metrics(EvalPrediction(predictions, references, **inputs), **whole)
    named = {f"{prefix}_{key.removeprefix(f'{prefix}_')}": value for key, value in metrics.items()}
    return EvalLoopOutput(predictions, references, denumpify_detensorize(named), len(rows))


def predict_unlabelled(trainer: Any, rows: list[Any]) -> EvalLoopOutput:
    """The pipeline's result for each row."""
    model = trainer.base_model
    pipe = FAMILIES[model.config.model_type].pipeline(
        model=model, processor=trainer.processing_class, device=model.device
    )
    results = _predict(trainer, lambda batch: pipe(batch, batch_size=len(batch)), rows)
    return EvalLoopOutput(results, None, {}, len(rows))


def _predict(trainer: Any, predict_batch: Callable[[list[Any]], list[Any]], rows: list[Any]) -> list[Any]:
    records = []
    for batch in blocks(_share(trainer, rows), trainer.args.eval_batch_size):
        records += predict_batch(batch)
        trainer.control = trainer.callback_handler.on_prediction_step(trainer.args, trainer.state, trainer.control)
    return gather_object(records)


@torch.no_grad()
def _validation_loss(trainer: Any, rows: list[Any]) -> dict[str, float]:
    """The loss of all rows as one batch, if they give any example."""
    examples, collator = _share(trainer, rows), trainer.data_collator
    if not trainer.collates_rows:
        examples, collator = trainer.validation_examples(examples), trainer.validation_collator(rows)
    totals = []
    for batch in blocks(examples, trainer.args.eval_batch_size):
        inputs = trainer._prepare_inputs(dict(collator(batch)))
        counts = torch.tensor([*trainer.count_loss_items(batch, inputs), len(batch)])
        totals.append([(counts * _batch_terms(trainer, inputs, len(counts) - 1)).tolist(), counts.tolist()])
    if not (totals := gather_object(totals)):
        return {}
    sums, counts = torch.tensor(totals, dtype=torch.float64).sum(0)
    return {"loss": (sums / counts.clamp(min=1)).sum().item()}


def _batch_terms(trainer: Any, inputs: dict[str, Any], count: int) -> torch.Tensor:
    """The `count` terms of the model's loss, and then what a subclass's `compute_loss` adds to their sum."""
    model = trainer.accelerator.unwrap_model(trainer.model)
    if trainer.compute_loss_func:  # It needs the number of items over all processes, whose batches differ in number.
        outputs = model(**inputs)
        loss = outputs.get("loss")
    else:
        loss, outputs = trainer.compute_loss(model, inputs, return_outputs=True)
    if loss is None:
        raise InputError("The model returned no loss. Have the collator give labels, as the processor does.")
    terms = loss.new_zeros(count) if outputs.get("loss") is None else loss_terms(outputs)  # if it took the labels out
    return torch.hstack([terms, loss - terms.sum()]).float().cpu()


def _share(trainer: Any, rows: list[Any]) -> list[Any]:
    with trainer.accelerator.split_between_processes(rows) as own:
        return own
