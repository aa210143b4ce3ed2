"""The `entity-linking` pipeline."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Sized
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from torch.utils.data import Dataset
from transformers import Pipeline
from transformers.utils import logging

from .knowledge_base import KnowledgeBase
from .mentions import Match, likely_mention, match_anchors, without_overlaps
from .passages import SECTION_CHARACTERS, Passage, sections
from .rows import as_rows, check_row, check_rows, is_one_row
from .users_entities import UsersEntities

TASK = "entity-linking"
logger = logging.get_logger("transformers.hf_kgd")

Result = dict[str, Any]
Document = tuple[str, list[Mapping[str, Any]] | None]  # a text, and its mentions if they are given


class _Piece(NamedTuple):
    """A section of a document, as a row of its own."""

    document: int
    offset: int
    row: dict[str, Any]
    places: Sequence[int] | None  # of given mentions, in their document's list
    matches: Sequence[Match] = ()  # or the anchors found in plain text


class DeepTypePipeline(Pipeline):
    """Links the mentions in a text to the entities of a knowledge base.

    | input | result |
    |---|---|
    | a text | a result for each mention found, in the text's order |
    | `{"text", "mentions": [{"start", "end"}]}` | a result for each mention given, in their order |
    | a list, a `datasets.Dataset` or a dict of lists | a list of such lists |
    | a generator, a stream or a `KeyDataset` | an iterator of such lists, which reads one batch at a time |

    A result is `{"start", "end", "text", "entity", "score", "types"}`. `entity` is `None` if the mention has no
    candidates, or if "none of these" is likelier than each; `score` is then 0, or that probability. `types` are the
    entity's: a user's own, then the one that did most to put it ahead of its nearest rival, then the others.
    A given mention may bring its own `"candidates": [{"entity", "count"}]`.

    Args:
        kb: a knowledge base's file, in place of the checkpoint's own. Give it when the pipeline is made.
        mention_threshold: lower finds more mentions in plain text; 0 finds every anchor.
        decline: `False` always picks a candidate, as a model without a decline head does.
        batch_size: texts read together.
    """

    _load_processor = True
    _load_tokenizer = False
    _load_image_processor = False
    _load_video_processor = False
    _load_feature_extractor = False

    def __init__(self, *args: Any, kb: str | os.PathLike | KnowledgeBase | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.model.eval()  # A trainer leaves its dropout on.
        self._users_entities = UsersEntities(self.model, self.processor)
        if kb is not None:
            self.processor.knowledge_base = kb
            self._check_types()
        elif self.processor.sample_knowledge_base:
            logger.warning(
                "Linking to a small sample of entities. Make a real knowledge base with `hf-kgd kb build` or "
                '`hf-kgd kb add`, and name it with --kb FILE, or kb="FILE" in Python.'
            )

    def _check_types(self) -> None:
        """A small knowledge base may well lack some types. With none of them, only the prior would be left."""
        system, knowledge_base = self.processor.system, self.processor.knowledge_base
        if not self.model.config.decline_size and knowledge_base.has_examples():
            logger.warning("This model has no decline head, so it cannot read example sentences. Give types a parent.")
        try:
            system.check(knowledge_base)
        except ValueError as error:
            if not knowledge_base.titles(root for root, _ in system.types()):
                raise ValueError(f"This model cannot use this knowledge base: {error}.") from None
            logger.warning(f"Some types will go unused: {error}.")

    def _sanitize_parameters(
        self, mention_threshold: float | None = None, decline: bool | None = None, **unknown: Any
    ) -> tuple[dict, dict, dict]:
        if unknown:
            raise TypeError(f"This pipeline has no {min(unknown)}: it takes mention_threshold, decline and batch_size.")
        if mention_threshold is not None and not (
            isinstance(mention_threshold, int | float) and 0 <= mention_threshold <= 1
        ):
            raise ValueError(f"mention_threshold must be from 0 to 1, not {mention_threshold!r}.")
        if decline not in (None, True, False):
            raise ValueError(f"decline must be True or False, not {decline!r}.")
        given = {"mention_threshold": mention_threshold, "decline": decline}
        return {}, {}, {name: value for name, value in given.items() if value is not None}

    @property
    def declines(self) -> bool:
        """Whether "none of these" competes with the candidates, unless a call says otherwise."""
        return bool(self.model.config.decline_size and self._postprocess_params.get("decline", True))

    @declines.setter
    def declines(self, decline: bool) -> None:
        self._postprocess_params.update(self._sanitize_parameters(decline=decline)[2])

    def __call__(
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        """`num_workers` is accepted as by other pipelines, but inputs are always prepared in this process."""
        decoding = {**self._postprocess_params, **self._sanitize_parameters(**options)[2]}
        batch_size = (self._batch_size or 1) if batch_size is None else batch_size
        if not isinstance(batch_size, int | np.integer) or batch_size < 1:
            raise ValueError(f"batch_size must be a whole number of at least 1, not {batch_size!r}.")
        if is_one_row(inputs):
            return self._link([check_row(inputs)], batch_size, decoding)[0]
        rows = as_rows(inputs)
        documents = check_rows(rows)
        if isinstance(rows, Sized) and not isinstance(rows, Dataset):
            return self._link([*documents], batch_size, decoding)
        batches = iter(lambda: [*islice(documents, batch_size)], [])
        results = (linked for batch in batches for linked in self._link(batch, batch_size, decoding))
        return _SizedIterator(results, len(rows)) if isinstance(rows, Sized) else results

    def _link(self, documents: list[Document], batch_size: int, decoding: dict[str, Any]) -> list[list[Result]]:
        found: list[dict[int, Result]] = [{} for _ in documents]
        pieces = (piece for number, document in enumerate(documents) for piece in self._pieces(number, *document))
        preparing = {"decline": decoding.get("decline", True)}
        while batch := [*islice(pieces, batch_size)]:
            for piece, results in zip(batch, self.run_single(batch, preparing, {}, decoding), strict=True):
                own = found[piece.document]
                own.update(zip(piece.places or range(len(own), len(own) + len(results)), results, strict=True))
        return [
            without_overlaps([*own.values()], len(text)) if given is None else [own[i] for i in range(len(given))]
            for (text, given), own in zip(documents, found, strict=True)
        ]

    def _pieces(self, document: int, text: str, given: list[Mapping[str, Any]] | None) -> Iterator[_Piece]:
        by_section = defaultdict(list)
        for place, mention in enumerate(given or ()):
            by_section[int(mention["start"]) // SECTION_CHARACTERS].append(place)
        for number, (core, context) in enumerate(sections(len(text))):
            offset = context.start
            if given is None:
                part = text[offset : context.stop]
                starts = range(core.start - offset, core.stop - offset)
                if matches := match_anchors(part, starts, self.processor.knowledge_base):
                    row = {"text": part, "mentions": [match._asdict() for match in matches]}
                    yield _Piece(document, offset, row, None, matches)
            elif places := by_section[number]:
                own = [given[place] for place in places]
                part = text[offset : max(context.stop, *(int(mention["end"]) for mention in own))]
                moved = [{**m, "start": m["start"] - offset, "end": m["end"] - offset} for m in own]
                yield _Piece(document, offset, {"text": part, "mentions": moved}, places)

    def preprocess(self, pieces: list[_Piece], decline: bool = True) -> dict[str, Any]:
        passages = self.processor.prepare([piece.row for piece in pieces])
        inputs = {"pieces": _Opaque(pieces, passages), **self.processor.encode(passages)[0]}
        if self.model.config.decline_size:
            inputs |= self._users_entities.inputs(passages, decline)
        return inputs

    def _forward(self, inputs: dict[str, Any]) -> dict[str, Any]:
        pieces = inputs.pop("pieces")
        outputs = self.model(**inputs, return_dict=True, output_hidden_states=False, output_attentions=False)
        return {"pieces": pieces, **outputs}

    def postprocess(
        self, outputs: dict[str, Any], mention_threshold: float | None = None, decline: bool = True
    ) -> list[list[Result]]:
        threshold = self.model.config.mention_threshold if mention_threshold is None else mention_threshold
        batch, probabilities, linked = outputs["pieces"], iter(outputs["mention_probs"].tolist()), []
        for piece, results in zip(batch.pieces, self.processor.decode(batch.passages, outputs, decline), strict=True):
            own = [*islice(probabilities, len(results))]
            if piece.places is None:
                judged = zip(results, piece.matches, own, strict=True)
                results = [r for r, match, p in judged if likely_mention(piece.row["text"], match, p, threshold)]
            linked.append([{**r, "start": r["start"] + piece.offset, "end": r["end"] + piece.offset} for r in results])
        return linked

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)


class _SizedIterator(Iterator[list[Result]]):
    """Results as they are asked for, with a length for a progress bar."""

    def __init__(self, results: Iterator[list[Result]], count: int) -> None:
        self._results, self._count = results, count

    def __next__(self) -> list[Result]:
        return next(self._results)

    def __len__(self) -> int:
        return self._count


class _Opaque:
    """Pipeline rebuilds every list and tuple while it looks for tensors to move."""

    def __init__(self, pieces: list[_Piece], passages: list[Passage]) -> None:
        self.pieces, self.passages = pieces, passages
