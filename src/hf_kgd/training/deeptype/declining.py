"""Training the decline head on the classifier's frozen outputs, by hiding golds from the candidates."""

import copy
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from tqdm import tqdm

from ...models.deeptype.declining import (
    ALL_LOWER,
    LOWER_AMID_CAPITALS,
    OTHER_CAPITAL,
    USERS_NAME,
    DeclineHead,
)
from ...models.deeptype.knowledge_base import SUBCLASS_OF, Type
from ...models.deeptype.passages import Example, Labels, Passage
from ...models.registry import DeepTypeModel, DeepTypeProcessor

MAX_TEXTS = 4000  # of the training examples
_MAX_LOSS = 0.02
_BATCH_TEXTS = 16
_BATCH_MENTIONS = 128
_MAX_STEPS = 600
_DROPOUT = 0.5
_WEIGHT_DECAY = 0.1
_WRITTEN_SHARE = 0.7  # of the draws, if there are typed sentences: they are few, but nearest to users' texts
_DECOY_POWER = 0.7  # Rare types are decoys more often than they are golds.
_BROADER_WEIGHT = 0.3
_EXAMPLES_A_PROTOTYPE = 3


class _Schedule(NamedTuple):
    learning_rate: float
    epochs: int


_NEW_HEAD, _TRAINED_HEAD = _Schedule(1e-3, 200), _Schedule(2e-4, 5)


class _Mentions(NamedTuple):
    """The typed mentions of the training examples."""

    features: Tensor
    casings: Tensor
    golds: Tensor  # places in the list of types
    written: Tensor  # in a typed sentence
    weights: Tensor  # the chance of drawing each


@dataclass
class _Types:
    """Every combination of labels that a gold or a class of the type system has."""

    labels: Tensor  # (types, axes) places among the logits
    fitting: Tensor  # (types, types) for a gold, the weight of each candidate that is right: its own, and broader ones
    decoys: Tensor  # (types, types) for a gold, whether a candidate shares no label with it but "other"


class DeclineTraining:
    """Each typed mention is seen with its gold as the only candidate, and with the gold hidden and a decoy instead.

    That teaches the candidates' fits. The validation rows, with and without their golds, then teach what counts and
    titles add.
    """

    def __init__(self, model: DeepTypeModel, processor: DeepTypeProcessor, seed: int, progress: bool = True) -> None:
        self._model, self._processor, self._seed, self._progress = model, processor, seed, progress

    def run(self, examples: Sequence[Example], validation: Sequence[Example]) -> None:
        """A model that has a head keeps it, and adapts it gently."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self._seed)
            schedule = _NEW_HEAD if self._model.decline_head is None else _TRAINED_HEAD
            trained = self._model.decline_head or self._model.add_decline_head()
            head = copy.deepcopy(trained).to("cpu", torch.float32).requires_grad_()
            mentions, types = self._read_examples(examples)
            _train_fits(head, mentions, types, schedule)
            if schedule is _NEW_HEAD:  # A user's few types would show it less than it already knows.
                _fit_likeness(head, mentions, types)
            trained.load_state_dict(head.state_dict())
            if hidden := _with_and_without_golds(validation):
                self._fit_correction(head, hidden)
                trained.load_state_dict(head.state_dict())

    @torch.no_grad()
    def _outputs(self, passages: Sequence[Passage]) -> Iterator[tuple[Any, Any]]:
        starts = range(0, len(passages), _BATCH_TEXTS)
        for start in tqdm(starts, "Reading", disable=not self._progress, delay=2, leave=False):
            inputs = self._processor.encode(passages[start : start + _BATCH_TEXTS])[0].to(self._model.device)
            yield inputs, self._model(**inputs, return_dict=True)

    def _read_examples(self, examples: Sequence[Example]) -> tuple[_Mentions, _Types]:
        by_length = sorted(examples, key=lambda example: len(example.text))  # Batches then need little padding.
        typed = [Example(e.text, [replace(m, options=()) for m in e.mentions if m.gold]) for e in by_length]
        parts = [
            (out.mention_features.float().cpu(), given["mention_casings"].cpu()) for given, out in self._outputs(typed)
        ]
        features, casings = map(torch.cat, zip(*parts, strict=True))
        golds = [mention.gold for example in typed for mention in example.mentions if mention.gold]
        written = torch.tensor([mention.written for example in typed for mention in example.mentions])
        weights = torch.where(written, _WRITTEN_SHARE / written.sum(), (1 - _WRITTEN_SHARE) / (~written).sum())
        places, types = _types(golds, self._processor)
        gold_places = torch.tensor([places[gold] for gold in golds])
        return _Mentions(features, casings, gold_places, written, weights / weights.sum()), types

    def _fit_correction(self, head: DeclineHead, examples: Sequence[Example]) -> None:
        """Its bias is then lowered, if need be, until declining costs at most `_MAX_LOSS` of accuracy."""
        parts = [(outputs.none_evidence.cpu(), outputs.log_probs.cpu()) for _, outputs in self._outputs(examples)]
        evidence, log_probs = map(torch.cat, zip(*parts, strict=True))
        mentions = [mention for example in examples for mention in example.mentions]
        _fit_logistic(head.correction, evidence, torch.tensor([not m.entity for m in mentions]), -evidence[:, 0])
        with torch.no_grad():
            prior = torch.tensor(self._model.config.none_prior)
            log_odds = head.log_ratio_of_none(evidence, torch.tensor(False)) + prior.logit()
            ranked = zip(mentions, log_odds, log_probs.split([len(m.options) for m in mentions]), strict=True)
            leads_over_right_links = [
                odds - own.max() if mention.options[own.argmax()].entity == mention.entity else -math.inf
                for mention, odds, own in ranked
                if mention.entity and len(own) > 1
            ]
            allowed = int(_MAX_LOSS * len(leads_over_right_links))
            head.correction.bias.sub_(max(sorted(map(float, leads_over_right_links), reverse=True)[allowed], 0.0))


def _with_and_without_golds(examples: Sequence[Example]) -> list[Example]:
    """Each typed gold that has a typed rival, and a copy of its mention with no `entity`, and only the rivals.

    Where one rival is left, the gold is also shown alone, or a lone candidate would always be wrong.
    """
    made = []
    for example in sorted(examples, key=lambda example: len(example.text)):
        mentions = []
        for mention in example.mentions:
            typed = [option for option in mention.options if option.labels]
            golds = tuple(option for option in typed if option.entity == mention.entity)
            rivals = tuple(option for option in typed if option.entity != mention.entity)
            if golds and rivals and all(option.naming != USERS_NAME for option in typed):
                mentions += [mention, replace(mention, options=rivals, entity="")]
                mentions += [replace(mention, options=golds)] * (len(rivals) == 1)
        if mentions:
            made.append(Example(example.text, mentions))
    return made


def _types(golds: Sequence[Labels], processor: DeepTypeProcessor) -> tuple[dict[Labels, int], _Types]:
    """Each type's place, and the types. Users give broad classes, such as person, where golds have narrow ones."""
    system, roots = processor.system, [root for root, _ in processor.system.types()]
    above = {root: {root} for root in roots}
    for root, types in processor.knowledge_base.types(roots, [SUBCLASS_OF]).items():
        above[root] |= {parent for parent, _ in types}
    labels = {root: system.labels_of({*map(Type, classes)}) or () for root, classes in above.items()}
    broader: dict[Labels, set[Labels]] = defaultdict(set)
    for root, classes in above.items():
        broader[labels[root]] |= {labels[parent] for parent in classes if parent in labels}
    places = {own: place for place, own in enumerate(sorted({*golds, *labels.values()}))}
    table = torch.tensor([*places])
    related = ((table[:, None] == table) & (table != 0)).any(2)
    fitting = _BROADER_WEIGHT * torch.tensor([[other in broader[own] for other in places] for own in places])
    # Without a shared label a class is no broader sense: the ontology's people are animals.
    fitting = fitting.fill_diagonal_(1.0) * related
    return places, _Types(processor.flat_labels([*places]), fitting, ~related & table.any(1))


@torch.enable_grad()
def _train_fits(head: DeclineHead, mentions: _Mentions, types: _Types, schedule: _Schedule) -> None:
    """A type is right as often as it is a decoy, so that its logit is a likelihood ratio."""
    frequency = torch.zeros(len(types.labels)).index_add(0, mentions.golds, mentions.weights)
    as_right = frequency @ types.fitting
    shares = nn.functional.normalize(as_right**_DECOY_POWER, p=1, dim=0)
    right_weights, decoy_weights = types.fitting * shares / as_right.clamp(min=1e-6), types.decoys * shares
    steps = min(max(schedule.epochs * len(mentions.golds) // _BATCH_MENTIONS, schedule.epochs), _MAX_STEPS)
    optimizer = torch.optim.AdamW(head.parameters(), schedule.learning_rate, weight_decay=_WEIGHT_DECAY)
    decay = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    labels = torch.zeros(len(types.labels), head.label_fits.out_features).scatter(1, types.labels, 1.0)
    for batch in torch.multinomial(mentions.weights, steps * _BATCH_MENTIONS, replacement=True).view(steps, -1):
        vectors = head(nn.functional.dropout(mentions.features[batch], _DROPOUT), _careless(mentions.casings[batch]))
        fits, golds = head.label_fits(vectors) @ labels.T, mentions.golds[batch]
        losses = right_weights[golds] * nn.functional.softplus(-fits)
        losses = losses + decoy_weights[golds] * nn.functional.softplus(fits)
        optimizer.zero_grad()
        losses.sum(1).mean().backward()
        optimizer.step()
        decay.step()


def _careless(casings: Tensor) -> Tensor:
    """People leave capitals out, and titles have them everywhere."""
    draws = torch.rand(len(casings))
    casings = casings.masked_fill(draws < 0.25, OTHER_CAPITAL).masked_fill(draws < 0.15, ALL_LOWER)
    return casings.masked_fill(draws > 0.92, LOWER_AMID_CAPITALS)


def _fit_likeness(head: DeclineHead, mentions: _Mentions, types: _Types) -> None:
    """A few other mentions of the same type stand for a user's examples, and those of a decoy for another type's."""
    with torch.no_grad():
        vectors = nn.functional.normalize(head(mentions.features, mentions.casings))
    like_users_examples = mentions.written if mentions.written.any() else mentions.weights
    drawn = torch.multinomial(like_users_examples.float(), _BATCH_MENTIONS * 16, replacement=True)
    golds = mentions.golds[drawn]
    examples = torch.multinomial((golds[:, None] == golds).float(), _EXAMPLES_A_PROTOTYPE, replacement=True)
    prototypes, rivals = vectors[drawn[examples]].mean(1), torch.randperm(len(drawn))
    right = torch.cosine_similarity(vectors[drawn], prototypes)[types.fitting[golds, golds] > 0]
    wrong = torch.cosine_similarity(vectors[drawn], prototypes[rivals])[types.decoys[golds, golds[rivals]]]
    likeness = torch.cat([right, wrong])
    _fit_logistic(head.example_fit, likeness[:, None], torch.arange(len(likeness)) < len(right))


@torch.enable_grad()
def _fit_logistic(layer: nn.Module, features: Tensor, targets: Tensor, offsets: Tensor | float = 0.0) -> None:
    """A standard normal prior around the present weights keeps them there if the data are few."""
    weights = [*layer.parameters()]
    starts = [weight.detach().clone() for weight in weights]
    optimizer = torch.optim.LBFGS(weights, max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        logits = layer(features)[:, 0] + offsets
        total = nn.functional.binary_cross_entropy_with_logits(logits, targets.float(), reduction="sum")
        total = total + sum((weight - start).square().sum() for weight, start in zip(weights, starts, strict=True)) / 2
        total.backward()
        return total

    optimizer.step(loss)
