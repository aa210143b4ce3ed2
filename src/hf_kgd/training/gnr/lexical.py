"""Trains the transformer reader's lexical scorer alone. No encoder runs, so a large data set takes a minute or two."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import torch
from tqdm import tqdm

from ...data.squad import Row
from ...models.gnr.query import Query
from ...models.gnr.reader_transformer import LexicalScorer
from ...models.registry import GNRProcessor

RIVALS = 63  # sentences further down BM25's ranking have no probability left to learn from
EPOCHS, BATCH_SIZE, LEARNING_RATE = 10, 128, 1e-2


def fit_lexical_scorer(scorer: LexicalScorer, processor: GNRProcessor, rows: Sequence[Row], seed: int) -> None:
    """Minimise the cross-entropy of each question's gold sentence."""
    queries = tqdm(_queries(processor, rows), "Matching words", len(rows), delay=2, leave=False)
    examples = [_gold_then_rivals(query) for query in queries if query.answer is not None]
    if not examples:
        return
    batches = -(-len(examples) // BATCH_SIZE)
    optimizer = torch.optim.AdamW(scorer.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, EPOCHS * batches)
    random = np.random.default_rng(seed)
    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(examples)), batches):
            (-scorer([examples[i] for i in batch])[:, 0].mean()).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()


def _queries(processor: GNRProcessor, rows: Sequence[Row]) -> Iterator[Query]:
    for _, same_context in groupby(rows, lambda row: row["context"]):
        batch = processor(same_context)
        for query, label in zip(batch["queries"], batch["labels"].tolist(), strict=True):
            yield query.with_label(*label)


def _gold_then_rivals(query: Query) -> np.ndarray:
    features, gold = query.context.lexical_index.match(query.question).features, query.gold_path[0]
    ranking = np.argsort(-features[:, 0], kind="stable")
    return features[np.r_[gold, ranking[ranking != gold][:RIVALS]]]
