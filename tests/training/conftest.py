import pytest
import tiny_deeptype
import tiny_gnr
import tiny_skt
import torch

import hf_kgd


@pytest.fixture(scope="session")
def recipes(tmp_path_factory):
    from tiny_runs import write_recipes

    return write_recipes(tmp_path_factory.mktemp("recipes"))


@pytest.fixture
def make_parts(skt_parts, gnr_parts, tmp_path_factory):
    """The same new model and processor at each call."""

    def make(name, skt_kind="paper"):
        torch.manual_seed(0)
        if name == "GNR":
            pipe = tiny_gnr.make_pipeline("transformer", gnr_parts)
            return pipe.model, pipe.processor
        if name == "SKT":
            return tiny_skt.build(skt_parts, skt_kind)
        return tiny_deeptype.make_parts("encoder", tmp_path_factory.mktemp("linker"))

    return make


@pytest.fixture
def make_trainer(make_parts, tmp_path):
    def make(name, rows, parts=None, held_out=None, callbacks=None, **settings):
        model, processor = parts or make_parts(name)
        quiet = {"use_cpu": True, "save_strategy": "no", "disable_tqdm": True, "per_device_train_batch_size": 4}
        args = getattr(hf_kgd, f"{name}TrainingArguments")(str(tmp_path), **quiet | settings)
        data = {"train_dataset": rows, "eval_dataset": held_out}
        return getattr(hf_kgd, f"{name}Trainer")(model, args, **data, processing_class=processor, callbacks=callbacks)

    return make
