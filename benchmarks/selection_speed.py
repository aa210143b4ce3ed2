"""Selection with each distinct sentence encoded once, against re-encoding every padded pool. The reranker is off.

Re-encoding shares nothing between dialogues, so its time per turn can be taken on an even sample of them.
"""

import argparse
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from tqdm import tqdm

import hf_kgd
from hf_kgd.data.dialogues import read_dialogues
from hf_kgd.models.skt import reranking
from hf_kgd.models.skt.encoding import masked_mean
from hf_kgd.training.skt.evaluation import predict


def reencoding_choices(model: Any, processor: Any, dialogue: Any) -> list[int]:
    """Every turn encodes its whole pool, padded to that pool's longest sentence, and its two utterances."""
    batch = processor([dialogue], with_labels=False, warn=False)
    vectors = torch.zeros(len(batch["input_ids"]), model.encoder.config.hidden_size)
    for t in range(len(dialogue)):
        utterances = torch.stack([batch["user_index"][0, t], batch["response_index"][0, t]])
        for rows in (batch["knowledge_index"][0, t][batch["knowledge_mask"][0, t]], utterances):
            longest = batch["attention_mask"][rows].sum(-1).max()
            ids, mask = batch["input_ids"][rows, :longest], batch["attention_mask"][rows, :longest]
            states = model.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
            vectors[rows] = torch.nn.functional.normalize(masked_mean(states, mask), dim=-1)
    texts = SimpleNamespace(ids=[], vectors=lambda *rows: [vectors[part] for part in rows])
    selection = model._select(texts, batch, batch["turn_mask"], gold_history=False)
    return (selection.prior_logits[0].argmax(-1) - 1).tolist()


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="re-encode only every Nth dialogue")
    args = parser.parse_args()
    pipe = hf_kgd.load("dialogue", device="cpu")
    model, processor = pipe.model, pipe.processor
    reranking.shortlist = lambda resemblance, eligible, size: torch.zeros_like(eligible)  # Nothing is reranked.
    dialogues = [dialogue for _, dialogue in read_dialogues(args.data / "dialogue/wow-test.jsonl.gz")]
    reencoding_choices(model, processor, dialogues[0][:1])  # Warms up.

    start = time.perf_counter()
    predictions = iter(predict(model, processor, dialogues, perplexity=False, generate=False))
    once = (time.perf_counter() - start) / sum(map(len, dialogues))
    ours = [[next(predictions).index for _ in dialogue] for dialogue in dialogues]

    sample, start = dialogues[:: args.every], time.perf_counter()
    theirs = [choice for dialogue in tqdm(sample) for choice in reencoding_choices(model, processor, dialogue)]
    again = (time.perf_counter() - start) / len(theirs)
    same = sum(a == b for a, b in zip((c for choices in ours[:: args.every] for c in choices), theirs, strict=True))
    print(f"each sentence once  {1000 * once:7.1f} ms a turn, over {sum(map(len, dialogues))} turns")
    print(f"re-encoding         {1000 * again:7.1f} ms a turn, over {len(theirs)} turns")
    print(f"{again / once:.1f} times as fast, with the same choice in {same} of {len(theirs)} turns")


if __name__ == "__main__":
    main()
