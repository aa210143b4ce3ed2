"""From texts and mentions to the model's tensors, and from its scores back to entities."""

import os
import shutil
from collections.abc import Sequence
from itertools import accumulate, islice, repeat
from pathlib import Path
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer, BatchFeature, PreTrainedTokenizerBase, ProcessorMixin
from transformers.utils import cached_file

from .bilstm import NUM_FEATURES, word_features, word_splitter
from .declining import casing, naming
from .knowledge_base import KnowledgeBase
from .passages import Example, GoldMention, Labels, Mention, Option, Passage
from .ranking import UNTYPED, group_log_softmax
from .rows import as_rows, check_row, check_rows
from .targets import NO_LABEL, by_row, token_tags
from .type_system import TypeSystem
from .windows import Window, cut_windows

KNOWLEDGE_BASE_NAME = "knowledge_base.kb"
MIN_WINDOW_TOKENS = 8
LEAST_COUNT = 0.5  # A candidate that was never linked is unlikely, not impossible.
_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "token", "revision", "subfolder")

_Name = tuple[str, tuple[tuple[str, float], ...]]  # a mention's text, and its candidates with their counts


class DeepTypeProcessor(ProcessorMixin):
    """Prepares the inputs of a [`DeepTypeModel`] and decodes its outputs. Its knowledge base is saved with it.

    Args:
        tokenizer: the encoder's, which must give offsets.
        type_system: the model's, as plain data.
        window_tokens: the longest input of the classifier. Longer texts are read in overlapping windows.
        hash_words: give the BiLSTM's features in place of the tokenizer's ids.
        sample_knowledge_base: the knowledge base is only a sample, and users should be told so.
    """

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        type_system: dict[str, Any],
        window_tokens: int = 256,
        hash_words: bool = False,
        sample_knowledge_base: bool = False,
    ) -> None:
        if not MIN_WINDOW_TOKENS <= window_tokens <= tokenizer.model_max_length:
            raise ValueError(
                f"window_tokens must be from {MIN_WINDOW_TOKENS} to the encoder's limit, not {window_tokens}."
            )
        self.type_system, self.window_tokens, self.hash_words = type_system, window_tokens, hash_words
        self.sample_knowledge_base = sample_knowledge_base
        self._system = TypeSystem(type_system)
        self._knowledge_base: KnowledgeBase | None = None
        super().__init__(tokenizer)

    @classmethod
    def from_parts(
        cls,
        type_system: dict[str, Any],
        encoder: str | None = None,
        kb: str | os.PathLike | KnowledgeBase | None = None,
        **settings: Any,
    ) -> "DeepTypeProcessor":
        """The processor for [`DeepTypeModel.from_parts`] with the same type system and encoder."""
        tokenizer = AutoTokenizer.from_pretrained(encoder) if encoder else word_splitter()
        processor = cls(tokenizer, type_system, hash_words=not encoder, **settings)
        processor._knowledge_base = None if kb is None else _opened(kb)
        return processor

    @classmethod
    def from_pretrained(cls, name: str | os.PathLike, **kwargs: Any) -> "DeepTypeProcessor":
        options = {key: kwargs[key] for key in _HUB_OPTIONS if key in kwargs}
        processor = super().from_pretrained(name, **kwargs)
        if path := cached_file(name, KNOWLEDGE_BASE_NAME, _raise_exceptions_for_missing_entries=False, **options):
            processor._knowledge_base = KnowledgeBase(path)
        return processor

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> Any:
        copy = Path(save_directory, KNOWLEDGE_BASE_NAME)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if self._knowledge_base and not (copy.exists() and copy.samefile(self._knowledge_base.path)):
            Path(shutil.copyfile(self._knowledge_base.path, copy.with_suffix(".partial"))).replace(copy)
        return super().save_pretrained(save_directory, **kwargs)

    @property
    def system(self) -> TypeSystem:
        return self._system

    @property
    def knowledge_base(self) -> KnowledgeBase:
        """Set it to a path, or an open one, to link to other entities."""
        if self._knowledge_base is None:
            raise ValueError('This checkpoint holds no knowledge base. Load it with kb="FILE", or pass --kb FILE.')
        return self._knowledge_base

    @knowledge_base.setter
    def knowledge_base(self, kb: str | os.PathLike | KnowledgeBase) -> None:
        self._knowledge_base, self.sample_knowledge_base = _opened(kb), False

    def prepare(self, rows: Any) -> list[Passage]:
        """Rows with given mentions, each with its candidates and their labels. A mention's `entity` is never read."""
        checked = [(text, mentions or []) for text, mentions in check_rows(as_rows(rows))]
        given = [(text, int(m["start"]), int(m["end"]), m.get("candidates")) for text, ms in checked for m in ms]
        known = self.knowledge_base.candidates(text[start:end] for text, start, end, own in given if own is None)
        keys = [
            (text[start:end], tuple(known[text[start:end]] if own is None else _most_linked_first(own)))
            for text, start, end, own in given
        ]
        options = self._options({*keys})
        made = (Mention(start, end, options[key]) for (_, start, end, _), key in zip(given, keys, strict=True))
        return [Passage(text, [*islice(made, len(mentions))]) for text, mentions in checked]

    def _options(self, names: set[_Name]) -> dict[_Name, tuple[Option, ...]]:
        knowledge_base, entities = self.knowledge_base, {entity for _, counts in names for entity, _ in counts}
        labels = self._system.labels(knowledge_base, entities)
        typed = [entity for entity in entities if labels[entity]]  # The decline head judges no others.
        titles, added = knowledge_base.titles(typed), knowledge_base.added(typed)
        anchors = knowledge_base.anchors(text for text, _ in names)

        def option(text: str, entity: str, count: float) -> Option:
            is_added = anchors[text].added or entity in added
            return Option(entity, max(count, LEAST_COUNT), labels[entity], naming(text, titles.get(entity), is_added))

        return {(text, counts): tuple(option(text, *pair) for pair in counts) for text, counts in names}

    def with_golds(self, rows: Any) -> list[Example]:
        """As `prepare`, and each mention also has its `entity` and that entity's labels, if its row gives one."""
        rows = [*as_rows(rows)]
        passages = self.prepare(rows)
        given = [[_entity(mention) for mention in check_row(row)[1] or ()] for row in rows]
        labels = self._system.labels(self.knowledge_base, (entity for entities in given for entity in entities))
        examples = []
        for passage, entities in zip(passages, given, strict=True):
            pairs = zip(passage.mentions, entities, strict=True)
            mentions = [GoldMention(m.start, m.end, m.options, labels[entity], entity) for m, entity in pairs]
            examples.append(Example(passage.text, mentions))
        return examples

    def __call__(self, rows: Any, with_labels: bool = True, return_tensors: str | None = "pt") -> BatchFeature:
        """The model's inputs for rows with given mentions. It also serves as a Trainer's `data_collator`.

        Args:
            rows: a row, a list, a data set, or a dict of lists.
            with_labels: if mentions have an `entity`, add the targets of the losses. No other input depends on it.
        """
        if return_tensors not in ("pt", None):
            raise ValueError(f'This processor makes torch tensors only: leave out return_tensors="{return_tensors}".')
        if not with_labels:
            return self.encode(self.prepare(rows))[0]
        return self.collate(self.with_golds(rows))

    def collate(self, examples: Sequence[Example], links: Sequence[Passage] | None = None) -> BatchFeature:
        """The model's inputs, with the targets unless no mention has a gold.

        Args:
            links: the same texts with all their links, if `examples` have fewer, or have lost their capitals.
        """
        inputs, windows = self.encode(examples)
        mentions = [mention for example in examples for mention in example.mentions]
        if mentions and not any(mention.entity or mention.gold for mention in mentions):
            return inputs
        options = ((mention, option) for mention in mentions for option in mention.options)
        golds = [i for i, (m, o) in enumerate(options) if m.gold and (o.entity, o.labels) == (m.entity, m.gold)]
        labels = self.flat_labels([mention.gold for mention in mentions])
        inputs["labels"] = by_row(labels.masked_fill(labels == UNTYPED, NO_LABEL), inputs["mention_mask"])
        inputs["gold_candidates"] = torch.tensor(golds, dtype=torch.long)
        inputs["token_tags"] = token_tags(links or examples, windows, inputs["attention_mask"].shape[1])
        return inputs

    def encode(self, passages: Sequence[Passage]) -> tuple[BatchFeature, list[Window]]:
        """The model's inputs, and the windows that they hold."""
        windows, places = cut_windows(passages, self.tokenizer, self.window_tokens) if passages else ([], [])
        mentions = [mention for passage in passages for mention in passage.mentions]
        options = [option for mention in mentions for option in mention.options]
        owners = torch.tensor([i for i, mention in enumerate(mentions) for _ in mention.options], dtype=torch.long)
        weights = torch.tensor([float(option.weight) for option in options])
        counts = [len(passage.mentions) for passage in passages]
        casings = [casing(passage.text, m.start, m.end) for passage in passages for m in passage.mentions]
        inputs = {
            **self._padded(windows),
            "mention_spans": torch.tensor(places, dtype=torch.long).view(-1, 3),
            "mention_mask": torch.arange(max([1, *counts])) < torch.tensor(counts)[:, None],
            "candidate_mentions": owners,
            "candidate_log_prior": group_log_softmax(weights.log(), owners, len(mentions)),
            "candidate_types": self.flat_labels([option.labels for option in options]),
            "mention_casings": torch.tensor(casings, dtype=torch.long),
            "candidate_log_counts": weights.log(),
            "candidate_namings": torch.tensor([option.naming for option in options], dtype=torch.long),
        }
        return BatchFeature(inputs), windows

    def flat_labels(self, labels: Sequence[Labels | None]) -> torch.Tensor:
        """`(len(labels), axes)`: places among the classifier's logits."""
        sizes = [len(axis.labels) for axis in self._system.axes]
        firsts = [0, *accumulate(sizes[:-1])]
        rows = {own: i for i, own in enumerate(dict.fromkeys(labels))}
        table = [[UNTYPED] * len(sizes) if own is None else [*map(sum, zip(firsts, own, strict=True))] for own in rows]
        return torch.tensor(table, dtype=torch.long).view(-1, len(sizes))[[rows[own] for own in labels]]

    def decode(self, passages: Sequence[Passage], outputs: Any, decline: bool = True) -> list[list[dict[str, Any]]]:
        """For each passage, a result per mention. Ties go to the more linked candidate, then to the earlier.

        With `decline`, "none of these" competes too, if the model has a decline head.
        """
        scores, evidence = iter(outputs["log_probs"].exp().tolist()), iter(outputs["evidence"].tolist())
        nones = iter(outputs["none_probs"].tolist()) if decline and "none_probs" in outputs else repeat(0.0)
        decoded = [
            [
                self._result(p.text, m, [*islice(scores, len(m.options))], next(nones), next(evidence))
                for m in p.mentions
            ]
            for p in passages
        ]
        linked = [result for results in decoded for result in results if result["entity"]]
        own_types = self.knowledge_base.own_types(result["entity"] for result in linked) if linked else {}
        for result in linked:
            result["types"] = [*dict.fromkeys(own_types[result["entity"]] + result["types"])]
        return decoded

    def _result(
        self, text: str, mention: Mention, scores: list[float], none: float, evidence: list[float]
    ) -> dict[str, Any]:
        span = {"start": mention.start, "end": mention.end, "text": text[mention.start : mention.end]}
        scores = [score * (1 - none) for score in scores]
        if not scores or none > max(scores):
            return {**span, "entity": None, "score": none, "types": []}
        best, *others = sorted(range(len(scores)), key=lambda i: -scores[i])
        winner = mention.options[best]
        rival = next(
            (labels for i in others if (labels := mention.options[i].labels) not in (None, winner.labels)), None
        )
        types = self._deciding_types(winner.labels, rival, evidence) if winner.labels else []
        return {**span, "entity": winner.entity, "score": scores[best], "types": types}

    def _deciding_types(self, own: Labels, rival: Labels | None, evidence: list[float]) -> list[str]:
        """The winner's labels, and the rival's that counted against it, by how far each put the winner ahead."""
        leads: dict[str, float] = {}
        first = 0
        for axis, label, other in zip(self._system.axes, own, rival or own, strict=True):
            lead = evidence[first + label] - evidence[first + other]
            if label or lead > 0:
                name = axis.labels[label] if label else f"not {axis.labels[other]}"
                leads[name] = leads.get(name, 0.0) + lead
            first += len(axis.labels)
        return sorted(leads, key=lambda name: -leads[name])

    def _padded(self, windows: Sequence[Window]) -> dict[str, torch.Tensor]:
        if not windows:
            return dict.fromkeys(("input_ids", "attention_mask"), torch.zeros(0, 1, dtype=torch.long))
        if self.hash_words:
            words = [[word_features(window.text[start:end]) for start, end in window.offsets] for window in windows]
            ids = [torch.tensor(features or [(0,) * NUM_FEATURES]) for features in words]
        else:
            ids = [torch.tensor(window.input_ids or [0]) for window in windows]
        return {
            "input_ids": pad_sequence(ids, True, self.tokenizer.pad_token_id or 0),
            "attention_mask": pad_sequence([torch.ones(len(row), dtype=torch.long) for row in ids], True),
        }


def _opened(kb: str | os.PathLike | KnowledgeBase) -> KnowledgeBase:
    return KnowledgeBase(kb) if isinstance(kb, str | os.PathLike) else kb


def _entity(mention: Any) -> str:
    """Empty if there is none, which a data set writes as `None` and a data frame as NaN."""
    return entity if isinstance(entity := mention.get("entity"), str) else ""


def _most_linked_first(candidates: Any) -> list[Any]:
    """An entity that is listed twice has the sum of its counts."""
    counts: dict[str, float] = {}
    for candidate in candidates:
        counts[candidate["entity"]] = counts.get(candidate["entity"], 0) + candidate["count"]
    return sorted(counts.items(), key=lambda pair: -pair[1])


DeepTypeProcessor.register_for_auto_class()
