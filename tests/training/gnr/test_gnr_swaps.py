import pytest
from tiny_gnr import READERS, make_pipeline
from tiny_ner import biographies

from hf_kgd import GNRCollator, GNRTrainer, GNRTrainingArguments


def epochs_of(pipe, folder, ner_model, checkpoint=None):
    """The contexts that each epoch trained on."""
    settings = {"num_train_epochs": 3, "per_device_train_batch_size": 10, "save_strategy": "epoch"}
    args = GNRTrainingArguments(
        folder, use_cpu=True, report_to="none", num_swaps=6, swap_ner_model=ner_model, **settings
    )
    batches = []

    def collate(rows):
        batches.append({row["context"] for row in rows})
        return GNRCollator(pipe.processor)(rows)

    options = {"train_dataset": biographies(4), "processing_class": pipe.processor, "data_collator": collate}
    GNRTrainer(pipe.model, args, **options).train(checkpoint)
    return batches


@pytest.mark.parametrize("reader", READERS)
def test_each_epoch_is_the_real_rows_and_fresh_swaps_also_when_resumed(reader, gnr_parts, ner_model, tmp_path):
    epochs = epochs_of(make_pipeline(reader, gnr_parts), tmp_path, ner_model)
    real = {row["context"] for row in biographies(4)}
    assert [len(epoch - real) for epoch in epochs] == [6, 6, 6]
    assert epochs[0] & epochs[1] == epochs[1] & epochs[2] == real
    assert (
        epochs_of(make_pipeline(reader, gnr_parts), tmp_path, ner_model, str(tmp_path / "checkpoint-1")) == epochs[1:]
    )
