"""Store one of everything with a release's code, and record its outputs. README.md has the command."""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import outputs
import torch
from official_layouts import SKIING, apprentice, conversation, wizard, write_json
from tiny_data_folder import write, write_rows
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import (
    BertConfig,
    BertForQuestionAnswering,
    BertForSequenceClassification,
    BertModel,
    BertTokenizer,
    PreTrainedTokenizerFast,
    T5Config,
    T5ForConditionalGeneration,
)

import hf_kgd
from hf_kgd.cli import main
from hf_kgd.knowledge.type_files import load_type_system
from hf_kgd.models.gnr.processing_gnr import whole_word_tokenizer

TEXTS = [outputs.STORY, *outputs.LINKED_TEXTS, *outputs.ANSWERS, "no passages used: I like fact user reply sleeps is"]
WORDS = sorted(set(re.findall(r"\w+|[^\w\s]", " ".join(TEXTS).lower())))
PAPER = {"decoder_layers": 2, "decoder_ffn_size": 8}
SKT_VARIANTS = {
    "skt-paper": {},
    "skt-transformer-memnet": {"encoder_type": "transformer", "selector": "memnet", "copy_mechanism": False},
    "skt-gru-postks": {"encoder_type": "gru", "selector": "postks"},
    "skt-no-selector": {"selector": "none"},
}
ANCHORS = """anchor,entity,count
Jaguar,Jaguar Cars,6
jaguar,Jaguar (cat),3
JAGUAR,Jaguar (untyped),1
Paris,Paris,9
Paris,Paris (prince),2
"""
EDGES = """child,relation,parent
Jaguar Cars,instance_of,Company
Jaguar Cars,located_in,Coventry
Coventry,located_in,England
Jaguar (cat),instance_of,Mammal
Mammal,subclass_of,Animal
Paris,instance_of,City
Paris (prince),instance_of,Person
Person,subclass_of,Animal
Printer,subclass_of,Device
"""
ADDED = "entity,aliases,types,count\nJaguar (printer),Jaguar|the big printer,Printer,2\n"
TYPE_SYSTEM = """version: 1
axes:
  - root: Device
  - {root: England, relation: located_in, name: English}
  - name: kind
    labels:
      person: Person
      beast: {and: [Animal, {not: Person}]}
      founded: {or: [City, Company]}
"""


@torch.no_grad()
def randomised(model):
    """Fresh weights are too small, and biases and gains too uniform, for a change of behaviour to show."""
    for name, weight in model.named_parameters():
        if "embed_positions" not in name:
            weight.add_(torch.randn_like(weight), alpha=0.3)
    return model


def save(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)


def save_pretrained_parts():
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    tokenizer = BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)})
    bert = {"vocab_size": len(pieces), "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    bert |= {"intermediate_size": 8, "max_position_embeddings": 64}
    save("tiny-encoder", randomised(BertModel(BertConfig(**bert))), tokenizer)
    save("tiny-reranker", BertForSequenceClassification(BertConfig(**bert, num_labels=1)), tokenizer)
    save("tiny-reader", BertForQuestionAnswering(BertConfig(**bert)), tokenizer)

    words = Tokenizer(models.WordLevel({w: i for i, w in enumerate(["<pad>", "</s>", "<unk>", *WORDS])}, "<unk>"))
    words.normalizer, words.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    words.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    sizes = {"vocab_size": len(WORDS) + 3, "d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2}
    flan = {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False, "decoder_start_token_id": 0}
    t5 = T5ForConditionalGeneration(T5Config(**sizes, **flan))
    t5.lm_head.weight = torch.nn.Parameter(torch.randn_like(t5.lm_head.weight))  # Flan-T5 stores its own.
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    save("tiny-generator", t5, PreTrainedTokenizerFast(tokenizer_object=words, **special))


def dialogue_models():
    for name, settings in SKT_VARIANTS.items():
        model = hf_kgd.SKTModel.from_parts("tiny-encoder", **PAPER, **settings)
        model.generation_config.max_new_tokens = 8
        yield name, model, hf_kgd.SKTProcessor.from_parts("tiny-encoder")
    preset = json.loads(Path(hf_kgd.__file__).with_name("presets").joinpath("dialogue/preset.json").read_text())
    settings = preset["config"] | {"state_size": 4, "relation_size": 8, "rerank_top_k": 2}
    model = hf_kgd.SKTModel.from_parts("tiny-encoder", "tiny-reranker", "tiny-generator", **settings)
    model.generation_config.max_new_tokens = 8
    yield "skt-preset", model, hf_kgd.SKTProcessor.from_parts("tiny-encoder", "tiny-generator", relations=True)


def readers():
    vectors = torch.randn(len(WORDS) + 1, 4)
    model = hf_kgd.GNRModel.from_word_vectors(vectors, hidden_size=4, num_layers=2, beam_size=4, learn_no_answer=True)
    yield "gnr-bilstm", model, hf_kgd.GNRProcessor(whole_word_tokenizer(WORDS))
    parts = "tiny-reader", "tiny-reranker"
    model = hf_kgd.GNRModel.from_parts(*parts, window_tokens=48, shortlist_size=4, beam_size=3, short_text_words=10)
    yield "gnr-transformer", model, hf_kgd.GNRProcessor.from_parts(*parts)


def linkers(store):
    system = load_type_system(store / "types.yaml")
    sizes = {"vocab_size": 100, "embedding_size": 4, "affix_size": 2, "hidden_size": 4}
    for name, encoder in {"deeptype-bilstm": None, "deeptype-encoder": "tiny-encoder"}.items():
        model = hf_kgd.DeepTypeModel.from_parts(system, encoder, **sizes, alpha=0.9, temperature=1.5)
        yield name, model, hf_kgd.DeepTypeProcessor.from_parts(system, encoder, store / "entities.kb", window_tokens=32)


def store_knowledge(store):
    for name, text in {"anchors.csv": ANCHORS, "edges.csv": EDGES, "added.csv": ADDED}.items():
        write(Path(name), text)
    write(store / "types.yaml", TYPE_SYSTEM)
    kb = str(store / "entities.kb")
    assert main(["kb", "build", "--anchors", "anchors.csv", "--types", "edges.csv", "--output", kb]) == 0
    assert main(["kb", "add", kb, "added.csv"]) == 0


def store_data_set(store):
    unsourced = conversation(wizard("Hello."), apprentice("I ski.", Snow=["Snow is ice."]), wizard("Yes.", SKIING[0]))
    write_json(Path("wow/train.json"), [conversation(), unsourced])
    write_json(Path("wow/test_random_split.json"), [conversation()])
    assert main(["data", "build", "wow", "--source", "wow", "--output", str(store / "data-set")]) == 0


def store_run(store):
    for split in ("train", "validation", "test"):
        write_rows(Path(f"data/dialogue/wow-{split}.jsonl.gz"), outputs.DIALOGUES)
    line = outputs.of_run()
    shutil.copytree("data", store / "reproduce/data")
    shutil.copytree("runs/small/runs", store / "reproduce/runs/small/runs", ignore=shutil.ignore_patterns(".lock"))
    return line


def make(store):
    torch.manual_seed(0)
    save_pretrained_parts()
    store_knowledge(store)
    store_data_set(store)
    for name, model, processor in [*dialogue_models(), *readers(), *linkers(store)]:
        save(store / "checkpoints" / name, randomised(model), processor)
    recorded = {folder.name: outputs.of_checkpoint(folder) for folder in sorted(store.glob("checkpoints/*"))}
    recorded["knowledge base"] = outputs.of_knowledge_base(store / "entities.kb")
    recorded["type system"] = outputs.of_type_system(store / "types.yaml", store / "entities.kb")
    recorded["data set"] = outputs.of_data_set(store / "data-set")
    recorded["run"] = store_run(store)
    rounded = json.loads(json.dumps(recorded), parse_float=lambda digits: round(float(digits), 6))
    write(store / "outputs.json", json.dumps(rounded, indent=1) + "\n")
    for copy_of_model_code in list(store.rglob("*.py")):
        copy_of_model_code.unlink()


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    target.mkdir()
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        make(target)
