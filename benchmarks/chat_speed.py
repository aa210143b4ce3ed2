"""A turn's CPU time against a plain passage retriever's, on the same lines. The two take turns, so that drift cancels.

The plain retriever fuses BM25 and embeddings by rank, and has the same cross-encoder read its best 8 passages.
"""

import argparse
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import torch
from transformers import AutoModelForSequenceClassification

import hf_kgd
from hf_kgd.assistant.indexing.terms import terms
from hf_kgd.assistant.loading import load_models
from hf_kgd.assistant.networks import Encoder
from hf_kgd.data.asking import read_asking_rows
from hf_kgd.documents import passages
from hf_kgd.documents.reading import Document
from hf_kgd.presets.downloads import fetch


class PlainRetriever:
    def __init__(self, documents: Mapping[str, str], model: Any, reranker: Any) -> None:
        ours, passages.MAX_PASSAGE_LENGTH = passages.MAX_PASSAGE_LENGTH, 800
        found = [own for item in documents.items() for own in passages.split_passages(Document.from_text(*item))]
        passages.MAX_PASSAGE_LENGTH = ours
        self.texts = [f"{' > '.join(own.headings)}: {own.plain}" for own in found]
        self.encoder, self.tokenizer, self.reranker = Encoder(model), model.tokenizer, reranker
        self.vectors, self.words, self.last = self.encoder(self.texts), bm25s.BM25(), ""
        self.words.index([*map(terms, self.texts)], show_progress=False)

    def reset(self) -> None:
        self.last = ""

    @torch.inference_mode()
    def reply(self, line: str) -> str:
        query, self.last = f"{self.last} {line}", line
        by_words = self.words.get_scores_from_ids(self.words.get_tokens_ids(terms(query)))
        ranks = np.stack([by_words, self.vectors @ self.encoder([query])[0]]).argsort()[:, ::-1].argsort()
        best = [self.texts[number] for number in (1 / (60 + ranks)).sum(0).argsort()[-8:]]
        pairs = self.tokenizer([query] * len(best), best, padding=True, truncation=True, max_length=320)
        return best[self.reranker(**pairs.convert_to_tensors("pt")).logits.argmax()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, metavar="ROWS", help="asking rows")
    parser.add_argument("--conversations", type=int, default=25, help="of each row")
    args = parser.parse_args()
    models, seconds, turns = load_models(), np.zeros(2), 0
    reranker = AutoModelForSequenceClassification.from_pretrained(fetch("cross-encoder/ms-marco-MiniLM-L6-v2"))
    for _, row in read_asking_rows(args.rows):
        plain = PlainRetriever(row.documents, models["model"], reranker)
        systems = hf_kgd.Assistant.from_texts(row.documents, **models), plain
        for conversation in row.conversations[:: max(len(row.conversations) // args.conversations, 1)]:
            turns += len(conversation)
            for place, system in enumerate(systems):
                start = time.process_time()
                system.reset()
                for turn in conversation:
                    system.reply(turn.user)
                seconds[place] += time.process_time() - start
    ours, plain_seconds = seconds / turns
    print(f"{turns} turns: {ours:.3f} CPU seconds each, against {plain_seconds:.3f}: {ours / plain_seconds:.2f} times")


if __name__ == "__main__":
    main()
