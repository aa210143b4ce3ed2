"""What transformers' users expect of any model, processor and pipeline, asked of every architecture."""

import copy
import inspect
import io
import math
import pickle
import re
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest
import torch
from architectures import ARCHITECTURES, Architecture
from datasets import Dataset
from released.outputs import approximately
from torch.testing import assert_close
from transformers import AutoConfig, AutoModel, AutoProcessor, BatchFeature, Trainer, TrainingArguments
from transformers.integrations.neftune import activate_neftune
from transformers.pipelines.pt_utils import KeyDataset

import hf_kgd
from hf_kgd.models.registry import FAMILIES

ROUNDING_NOISE = 1e-6  # the most that float32 makes of a gradient that is zero


class Case(NamedTuple):
    """An architecture, built and run once. Tests that change the model take the `model` fixture, a copy."""

    architecture: Architecture
    model: Any
    processor: Any
    pipe: Any
    folder: Path
    rows: list[dict]
    output: Any  # the model's for all rows
    results: list  # the pipeline's for each row on its own, with a tolerance

    def batch(self):
        return self.processor(self.rows)

    def assert_behaves_the_same(self, other):
        assert_close(tensors(run(other, self.batch())), tensors(self.output))


@pytest.fixture(scope="module", params=ARCHITECTURES)
def case(request, tmp_path_factory):
    architecture, folder = ARCHITECTURES[request.param], tmp_path_factory.mktemp(request.param)
    model, processor = architecture.build(request.getfixturevalue)
    pipe = FAMILIES[model.config.model_type].pipeline(model=model, processor=processor, device="cpu")
    pipe.save_pretrained(folder)
    rows = architecture.task.rows
    output, results = run(model, processor(rows)), approximately([pipe(row) for row in rows])
    return Case(architecture, model, processor, pipe, folder, rows, output, results)


@pytest.fixture
def model(case):
    return copy.deepcopy(case.model)


@torch.no_grad()
def run(model, batch, **options):
    return model(**batch, **options)


def tensors(mapping):
    return {name: value for name, value in mapping.items() if isinstance(value, torch.Tensor)}


def columns(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


def gradients(model, batch):
    torch.manual_seed(0)
    model.train().zero_grad()
    model(**batch).loss.backward()
    return {name: weight.grad for name, weight in model.named_parameters() if weight.requires_grad}


class TestProcessor:
    def test_labelled_rows_give_a_batch_with_labels_and_a_loss(self, case):
        batch = case.batch()
        assert isinstance(batch, BatchFeature)
        assert len(batch["labels"]) == len(case.rows)
        loss = run(case.model, batch.to("cpu")).loss
        assert loss.shape == ()
        assert 0 < loss < math.inf

    def test_unlabelled_rows_give_a_batch_without_labels_or_a_loss(self, case):
        batch = case.processor([*map(case.architecture.task.unlabelled, case.rows)])
        assert isinstance(batch, BatchFeature)
        assert "labels" not in batch
        output = run(case.model, batch)
        assert output.loss is None
        assert tensors(output)

    @pytest.mark.parametrize("labelled", [True, False], ids=["labelled", "unlabelled"])
    def test_every_form_of_rows_gives_the_same_batch(self, case, labelled):
        rows = case.rows if labelled else [*map(case.architecture.task.unlabelled, case.rows)]

        def inputs_and_outputs(form):
            batch = case.processor(form)
            assert isinstance(batch, BatchFeature)
            return tensors(batch), tensors(run(case.model, batch))  # GNR's queries show only in the outputs.

        expected = inputs_and_outputs(rows)
        data = Dataset.from_list(rows)
        arrays, records = data.with_format("numpy"), data.to_pandas().to_dict("records")
        for form in iter(rows), columns(rows), data, arrays, arrays[:], data.with_format("torch"), records:
            assert_close(inputs_and_outputs(form), expected)
        assert_close(inputs_and_outputs(rows[0]), inputs_and_outputs(rows[:1]))

    def test_it_takes_the_same_options_as_the_others(self, case):
        for kind in "pt", None:
            assert_close(tensors(case.processor(case.rows, return_tensors=kind)), tensors(case.batch()))
        assert "labels" not in case.processor(case.rows, with_labels=False)
        with pytest.raises(ValueError, match="torch tensors only"):
            case.processor(case.rows, return_tensors="np")

    def test_it_survives_saving_and_pickling(self, case):
        """A data loader's workers get a pickle, where they are not forked."""
        for processor in AutoProcessor.from_pretrained(case.folder), pickle.loads(pickle.dumps(case.processor)):
            assert type(processor) is type(case.processor)
            assert_close(tensors(run(case.model, processor(case.rows))), tensors(case.output))


class TestForward:
    def test_it_is_deterministic(self, case):
        torch.manual_seed(1)
        assert_close(tensors(run(case.model, case.batch())), tensors(case.output), rtol=0, atol=0)

    def test_a_row_does_not_depend_on_its_batch(self, case):
        assert case.pipe(case.rows, batch_size=len(case.rows)) == case.results
        assert case.pipe(case.rows[::-1], batch_size=2) == case.results[::-1]
        if case.architecture.task.loss_is_mean_of_rows:
            alone = torch.stack([run(case.model, case.processor([row])).loss for row in case.rows])
            assert_close(case.output.loss, alone.mean())

    def test_return_dict_false_gives_the_tuple(self, case, model):
        by_argument = run(model, case.batch(), return_dict=False)
        model.config.return_dict = False
        for output in by_argument, run(model, case.batch()):
            assert type(output) is tuple
            assert_close(output, case.output.to_tuple())

    def test_hidden_states_come_when_asked_for(self, case, model):
        assert case.output.hidden_states is None
        output = run(model, case.batch(), output_hidden_states=True)
        assert isinstance(output.hidden_states, tuple)
        assert output.hidden_states
        assert all(states.dim() == 3 and states.isfinite().all() and states.any() for states in output.hidden_states)
        assert_close(output.loss, case.output.loss)
        model.config.output_hidden_states = True
        assert_close(run(model, case.batch()).hidden_states, output.hidden_states)

    def test_attentions_come_when_asked_for(self, case):
        model = AutoModel.from_pretrained(case.folder, attn_implementation="eager")
        assert case.output.attentions is None
        output = run(model, case.batch(), output_attentions=True)
        assert_close(output.loss, case.output.loss)
        if case.architecture.has_attention:
            assert output.attentions
            for attention in output.attentions:
                _, _, queries, keys = attention.shape
                assert queries == keys
                totals = attention.sum(-1)
                assert_close(totals[totals > 0], torch.ones(int((totals > 0).sum())))  # Padding may attend to nothing.
                assert (totals[:, :, 0] > 0).all()

    @pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
    def test_half_precision_stays_close(self, case, dtype):
        pipe = hf_kgd.load(case.folder, dtype=dtype, device="cpu")
        assert pipe.model.get_input_embeddings().weight.dtype == dtype
        assert run(pipe.model, case.batch()).loss.item() == pytest.approx(case.output.loss.item(), rel=0.05)
        result = pipe(case.rows[0])
        assert 0 < (result[0] if isinstance(result, list) else result)["score"] <= 1


class TestGradients:
    def test_every_trainable_weight_gets_a_finite_gradient_that_is_not_zero(self, case, model):
        found = gradients(model, case.batch())
        assert [name for name, gradient in found.items() if gradient is None or not gradient.isfinite().all()] == []
        zero = [name for name, gradient in found.items() if gradient.abs().max() < ROUNDING_NOISE]
        assert zero == [name for name in found if re.search("|".join(case.architecture.without_gradient), name)]
        assert len(zero) < len(found)

    def test_activation_checkpointing_keeps_less_and_gives_the_same_gradients(self, case, model):
        def gradients_and_kept_size():
            sizes = []
            with torch.autograd.graph.saved_tensors_hooks(lambda kept: sizes.append(kept.numel()) or kept, lambda x: x):
                return gradients(model, case.batch()), sum(sizes)

        expected, size = gradients_and_kept_size()
        model.activation_checkpointing_enable()
        found, smaller_size = gradients_and_kept_size()
        assert_close(found, expected)
        assert smaller_size < size


class TestSavingAndLoading:
    def test_a_checkpoint_loads_whole(self, case):
        loaded, report = AutoModel.from_pretrained(case.folder, output_loading_info=True)
        assert type(loaded) is type(case.model)
        assert {problem: keys for problem, keys in report.items() if keys} == {}
        assert not loaded.training
        assert_close(loaded.state_dict(), case.model.state_dict(), rtol=0, atol=0)
        case.assert_behaves_the_same(loaded)
        assert hf_kgd.load(case.folder, device="cpu")(case.rows) == case.results

    def test_a_checkpoint_carries_all_of_its_models_code(self, case):
        code = Path(inspect.getfile(type(case.model))).parent
        expected = {file.name: file.read_bytes() for file in code.glob("[!_]*.py")}
        assert {file.name: file.read_bytes() for file in case.folder.glob("*.py")} == expected

    def test_a_config_survives_its_round_trips_and_builds_the_model(self, case, tmp_path):
        config = AutoConfig.from_pretrained(case.folder)
        config.save_pretrained(tmp_path)
        assert (tmp_path / "config.json").read_text() == (case.folder / "config.json").read_text()
        assert type(config).from_dict(config.to_dict()).to_dict() == config.to_dict()
        shapes = [
            {name: weight.shape for name, weight in model.state_dict().items()}
            for model in (AutoModel.from_config(config), case.model)
        ]
        assert shapes[0] == shapes[1]

    def test_a_model_on_the_meta_device_can_initialise_all_its_weights(self, case):
        with torch.device("meta"):
            model = AutoModel.from_config(copy.deepcopy(case.model.config))
        assert all(weight.is_meta for weight in model.parameters())
        model.to_empty(device="cpu")
        floats = {n: t for n, t in [*model.named_parameters(), *model.named_buffers()] if t.is_floating_point()}
        for tensor in floats.values():
            tensor.data.fill_(math.nan)
        model.initialize_weights()
        assert [name for name, tensor in floats.items() if tensor.isnan().any()] == []

    def test_a_model_can_be_copied_and_pickled(self, case):
        file = io.BytesIO()
        torch.save(case.model, file)
        file.seek(0)
        for other in copy.deepcopy(case.model), torch.load(file, weights_only=False):
            case.assert_behaves_the_same(other)
            assert other.get_input_embeddings().weight is not case.model.get_input_embeddings().weight


class TestEmbeddings:
    def test_the_input_embeddings_can_be_replaced(self, case, model):
        before = model.get_input_embeddings()
        assert isinstance(before, torch.nn.Embedding)
        model.set_input_embeddings(other := torch.nn.Embedding(*before.weight.shape))
        assert model.get_input_embeddings() is other
        assert run(model, case.batch()).loss != case.output.loss
        model.set_input_embeddings(before)
        case.assert_behaves_the_same(model)

    def test_they_take_neftune_s_noise(self, case, model):
        activate_neftune(model, 5.0)
        assert run(model.train(), case.batch()).loss.isfinite()

    def test_the_vocabulary_can_grow_for_a_new_word_and_shrink_again(self, case, model, tmp_path):
        before, processor = model.get_input_embeddings().weight.clone(), copy.deepcopy(case.processor)
        assert processor.tokenizer.add_tokens(["zyzzyva"]) == 1
        with_new_word = [case.architecture.task.with_word(row, "zyzzyva") for row in case.rows]

        for size, batch in (len(before) + 8, processor(with_new_word)), (len(before), case.batch()):
            embeddings = model.resize_token_embeddings(size)
            assert embeddings is model.get_input_embeddings()
            assert embeddings.num_embeddings == len(embeddings.weight) == size
            assert torch.equal(embeddings.weight[: len(before)], before)
            output = run(model, batch)
            assert output.loss.isfinite()
            model.save_pretrained(tmp_path / str(size))
            assert_close(tensors(run(AutoModel.from_pretrained(tmp_path / str(size)), batch)), tensors(output))
        case.assert_behaves_the_same(model)


class TestPlainTrainer:
    def test_it_trains_evaluates_and_saves(self, case, model, tmp_path):
        def compute_metrics(prediction):
            parts = [part if isinstance(part, tuple) else (part,) for part in prediction]
            return {"predicted_rows": len(parts[0][0]), "labelled_rows": len(parts[1][0])}

        arguments = TrainingArguments(
            tmp_path,
            max_steps=3,
            learning_rate=2e-3,
            per_device_train_batch_size=len(case.rows),
            per_device_eval_batch_size=2,  # The batches differ in shape, and Trainer has to join their outputs.
            save_strategy="no",
            use_cpu=True,
            disable_tqdm=True,
        )
        data = Dataset.from_list(case.rows)
        trainer = Trainer(
            model,
            arguments,
            data_collator=case.processor,
            train_dataset=data,
            eval_dataset=data,
            processing_class=case.processor,
            compute_metrics=compute_metrics,
        )
        before = trainer.evaluate()
        trainer.train()
        after = trainer.evaluate()
        assert 0 < after["eval_loss"] < before["eval_loss"]
        assert after["eval_predicted_rows"] == after["eval_labelled_rows"] == len(case.rows)

        trainer.save_model()
        saved = hf_kgd.load(tmp_path, device="cpu")
        assert_close(run(saved.model, saved.processor(case.rows)).loss, run(model.eval(), case.batch()).loss)

    @pytest.mark.parametrize("container", [list, Dataset.from_list])
    def test_its_default_arguments_drop_no_column_that_the_processor_reads(self, case, container, tmp_path):
        rows, processor = [{**row, "topic": "old owl", "unread": 1} for row in case.rows], copy.deepcopy(case.processor)
        processor.titles = True  # SKT's then reads the topic.
        trainer = Trainer(case.model, TrainingArguments(tmp_path, use_cpu=True), processor)
        [batch] = trainer.get_test_dataloader(container(rows))
        assert_close(tensors(run(case.model, batch)), tensors(run(case.model, processor(rows))))

    def test_a_stream_gives_the_right_loss_or_is_told_its_mend(self, case, tmp_path):
        """accelerate cuts each tensor of a stream's batch to the length of the first."""

        def loss(**settings):
            arguments = TrainingArguments(tmp_path, use_cpu=True, disable_tqdm=True, **settings)
            stream = Dataset.from_list(case.rows).to_iterable_dataset()
            return Trainer(case.model, arguments, case.processor).evaluate(stream)["eval_loss"]

        expected = pytest.approx(case.output.loss.item())
        assert loss(accelerator_config={"dispatch_batches": False}) == expected
        if "queries" in case.batch():  # GNR's batches do have a row for each row.
            assert loss() == expected
        else:
            with pytest.raises(ValueError, match="dispatch_batches"):
                loss()


class TestPipeline:
    def test_it_takes_a_dataset(self, case):
        assert case.pipe(Dataset.from_list(case.rows), batch_size=np.int64(2), num_workers=2) == case.results

    def test_it_takes_a_key_dataset(self, case):
        data = Dataset.from_list([{"row": row} for row in case.rows])
        results = case.pipe(KeyDataset(data, "row"), batch_size=2)
        assert len(results) == len(case.rows)
        assert [next(results), *results] == case.results

    def test_it_turns_off_the_dropout_that_training_left_on(self, case, model):
        pipe = type(case.pipe)(model=model.train(), processor=case.processor, device="cpu")
        assert not any(module.training for module in pipe.model.modules())

    @pytest.mark.parametrize("size", [0, -1, 1.5])
    def test_a_bad_batch_size_is_refused(self, case, size):
        with pytest.raises(ValueError, match="batch_size must be"):
            case.pipe(case.rows, batch_size=size)

    def test_it_and_the_processor_name_a_bad_row(self, case):
        for reader in case.pipe, case.processor:
            with pytest.raises(ValueError, match=r"^row 2: (?!row)"):
                reader([case.rows[0], {"id": 1}])

    def test_it_reads_a_generator_only_as_far_as_needed(self, case):
        read = []

        def rows():
            for row in islice(cycle(case.rows), 100):
                read.append(row)
                yield row

        assert list(islice(case.pipe(rows(), batch_size=2), 3)) == case.results[:3]
        assert len(read) <= 6

    def test_it_takes_the_columns_of_a_batched_map(self, case):
        def answer(batch):
            return {"result": case.pipe(batch)}

        # A fingerprint spares datasets the hashing of the model.
        mapped = Dataset.from_list(case.rows).map(answer, batched=True, batch_size=3, new_fingerprint="answered")
        assert list(mapped["result"]) == case.results
