import pytest
from tiny_data_folder import write_data_folder
from tiny_deeptype import save_encoder


@pytest.fixture(scope="session")
def tiny_data(tmp_path_factory):
    return write_data_folder(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def two_steps(skt_parts, tmp_path_factory):
    """By model type, the recipe keys that make any run tiny."""
    encoder = save_encoder(tmp_path_factory.mktemp("encoder"))
    common = {"max_steps": 2, "use_cpu": True, "disable_tqdm": True, "per_device_train_batch_size": 2}
    return {
        "skt": {**common, "encoder": skt_parts["encoder"], "decoder_layers": 1, "decoder_ffn_size": 8},
        "gnr": {**common, "hidden_size": 4, "num_layers": 1, "swap_ner_model": "none"},
        "deeptype": {**common, "encoder": encoder, "hidden_size": 4, "embedding_size": 4, "vocab_size": 50},
    }
