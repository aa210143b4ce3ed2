"""Trains the transformer reader's first stage alone. No encoder runs, so a large data set takes a few minutes."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from ...data.squad import Row
from ...models.gnr.query import Query
from ...models.gnr.reader_transformer import LexicalScorer
from ...models.gnr.soft_matching import SoftMatcher
from ...models.registry import GNRProcessor

RIVALS = 63  # sentences further down BM25's ranking have no probability left to learn from
LEXICAL_EPOCHS, MATCHER_EPOCHS, BATCH_SIZE, LEARNING_RATE = 10, 4, 128, 1e-2


def fit_lexical_scorer(scorer: LexicalScorer, processor: GNRProcessor, rows: Sequence[Row], seed: int) -> None:
    queries = tqdm(labelled_queries(processor, rows), "Matching words", len(rows), delay=2, leave=False)
    _fit(scorer, [(_gold_then_rivals(query), 0) for query in queries], LEXICAL_EPOCHS, seed)


def fit_soft_matcher(
    matcher: SoftMatcher, scorer: LexicalScorer, processor: GNRProcessor, rows: Sequence[Row], seed: int
) -> None:
    """It learns to correct `scorer`, from the questions whose gold sentence is among its candidates."""
    examples = []
    for query in tqdm(labelled_queries(processor, rows), "Matching meanings", len(rows), delay=2, leave=False):
        if (match := query.context.lexical_index.match(query.question)).terms.words:
            with torch.no_grad():
                candidates, comparison = matcher.compare(query.context, match, scorer([match.features])[0])
            comparison = comparison._replace(pairs=comparison.pairs.half())  # They take most of the memory.
            examples += [(comparison, int(gold)) for gold in np.flatnonzero(candidates == query.gold_path[0])]
    _fit(matcher, examples, MATCHER_EPOCHS, seed)


def labelled_queries(processor: GNRProcessor, rows: Sequence[Row]) -> Iterator[Query]:
    """Those of the rows that have an answer."""
    for _, same_context in groupby(rows, lambda row: row["context"]):
        batch = processor(same_context)
        for query, (first, last) in zip(batch["queries"], batch["labels"].tolist(), strict=True):
            if first >= 0:
                yield query.with_label(first, last)


def _fit(network: torch.nn.Module, examples: Sequence[tuple[Any, int]], epochs: int, seed: int) -> None:
    """Minimise the cross-entropy of the gold sentences. An example is the network's input, and the gold's place."""
    if not examples:
        return
    batches = -(-len(examples) // BATCH_SIZE)
    optimizer = torch.optim.AdamW(network.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, epochs * batches)
    random = np.random.default_rng(seed)
    for _ in range(epochs):
        for batch in np.array_split(random.permutation(len(examples)), batches):
            inputs, golds = zip(*(examples[i] for i in batch), strict=True)
            log_probs = network(inputs)
            torch.nn.functional.nll_loss(log_probs, torch.tensor(golds, device=log_probs.device)).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()


def _gold_then_rivals(query: Query) -> np.ndarray:
    features, gold = query.context.lexical_index.match(query.question).features, query.gold_path[0]
    ranking = np.argsort(-features[:, 0], kind="stable")
    return features[np.r_[gold, ranking[ranking != gold][:RIVALS]]]
