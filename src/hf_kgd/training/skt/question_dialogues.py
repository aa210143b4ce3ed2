"""Conversations about documents, made by rule from SQuAD's questions.

Chit-chat and help-desk data hardly ever change the subject, ask twice, or ask what the text does not say. These do.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from ...data.rows import read_rows
from ...documents.reading import Document
from ...errors import InputError
from ...models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from ...models.skt.words import HAS_DATE
from .question_pools import Library

TURNS = 6
# (articles, paragraphs of each): from one short note to a folder of reports.
_LIBRARY_SHAPES = ((12, 25), (1, 4), (1, 25), (1, 8), (4, 25), (2, 3), (1, 6))
_MORE = ("Tell me more.", "tell me more", "Go on.", "What else?", "Anything else?", "Can you tell me more about that?")
_REMARKS = ("Interesting!", "Wow, I didn't know that.", "Oh, nice.", "ok", "That sounds impressive.", "Really?")
_ABOUT = ("Tell me about {}.", "What do you know about {}?", "Let's talk about {}.", "I'm curious about {}", "And {}?")
_SHORT_FORMS = {
    r"when|(?:in )?(?:what|which) year": ("When was that?", "when was that?", "When did that happen?", "In what year?"),
    "where": ("Where was that?", "Where?", "where is that?"),
    "who": ("Who was that?", "Who did that?", "Who?"),
    "why": ("Why?", "Why was that?", "why is that?"),
    "how many": ("How many?", "How many were there?"),
}
_NAME = re.compile(r"(?<= )(?:the )?[A-Z][\w-]+(?: (?:of )?[A-Z][\w-]+)*(?![\w'])")


class _Question(NamedTuple):
    text: str
    sentence: int


class _Move(NamedTuple):
    line: str
    golds: Sequence[int]  # sentences of the library; none if it has no answer


def question_dialogues(source: str | Path, count: int, articles: slice = slice(None), seed: int = 0) -> list[Dialogue]:
    """`count` dialogues over the chosen `articles` of a file in the official, nested SQuAD layout."""
    place, squad = next(read_rows(source))
    if not isinstance(squad, dict) or len(squad.get("data", [])[articles]) < 2:
        raise InputError(f'{place}: questions need the official SQuAD layout, with two or more articles under "data".')
    rng, dialogues = random.Random(seed), list[Dialogue]()
    try:
        for chosen, others in _libraries(squad["data"][articles], rng):
            script = _Script(chosen, others, rng)
            dialogues += [script.dialogue() for _ in range(max(len(script.questions) // 30, 2))]
            if len(dialogues) >= count:
                break
    except (KeyError, TypeError, IndexError) as error:
        raise InputError(f"{source} is not in the official SQuAD layout ({error!r}). Check the file.") from None
    return dialogues[:count]


def _libraries(articles: list[Any], rng: random.Random) -> Iterator[tuple[list[Any], list[Any]]]:
    for size, paragraphs in cycle(_LIBRARY_SHAPES):
        shuffled, size = rng.sample(articles, len(articles)), min(size, len(articles) - 1)
        yield (
            [{**article, "paragraphs": article["paragraphs"][:paragraphs]} for article in shuffled[:size]],
            shuffled[size:],
        )


class _Script:
    """Plays a user who asks about one library."""

    def __init__(self, articles: list[Any], others: list[Any], rng: random.Random) -> None:
        self.rng, self.others = rng, others
        documents: list[Document] = []
        self.questions: list[_Question] = []
        self.asked_of: dict[int, list[_Question]] = defaultdict(list)
        for article in articles:
            text = "\n\n".join(paragraph["context"] for paragraph in article["paragraphs"])
            document = Document.from_text(f"{article['title'].replace('/', ' ')}.txt", text)
            first, offset = sum(len(earlier.sentences) for earlier in documents), 0
            for paragraph in article["paragraphs"]:
                for qa in paragraph["qas"]:
                    for answer in qa["answers"][:1]:
                        before = sum(sentence.end <= offset + answer["answer_start"] for sentence in document.sentences)
                        number = first + min(before, len(document.sentences) - 1)
                        self.questions.append(_Question(qa["question"].strip(), number))
                        self.asked_of[number].append(self.questions[-1])
                offset += len(paragraph["context"]) + 2
            documents.append(document)
        self.library = Library(documents)

    def dialogue(self) -> Dialogue:
        turns: list[Turn] = []
        cited: list[int] = []
        moves = {self._ask: 36, self._ask_nearby: 10, self._point_back: 22, self._ask_briefly: 22, self._move_on: 10}
        moves |= {self._name_subject: 9, self._ask_off_topic: 5}
        while len(turns) < TURNS:
            move = self.rng.choices(list(moves), list(moves.values()))[0](cited)
            if move is None:
                continue
            line = move.line.lower().rstrip("?.") if self.rng.random() < 0.15 else move.line
            last_reply = (turns[-1].response or "") if turns else ""
            pool = self.library.pool(line, last_reply, cited)
            found = [gold for gold in move.golds if gold in pool.numbers]
            if not move.golds:
                turns.append(Turn(line, pool.candidates, "I don't know.", (NO_KNOWLEDGE,)))
            elif found:
                reply = self._text(found[0])
                turns.append(Turn(line, pool.candidates, reply, tuple(map(pool.numbers.index, found))))
                cited.append(found[0])
        return tuple(turns)

    def _text(self, number: int) -> str:
        return self.library.entries[number].text

    def _near(self, cited: list[int], steps: Sequence[int]) -> list[int]:
        return [
            last + step for last in cited[-1:] for step in steps if last + step in self.library.entries[last].document
        ]

    def _pick(self, questions: Sequence[_Question]) -> _Move | None:
        question = self.rng.choice(questions) if questions else None
        return _Move(question.text, [question.sentence]) if question else None

    def _ask(self, cited: list[int]) -> _Move | None:
        return self._pick(self.questions)

    def _ask_nearby(self, cited: list[int]) -> _Move | None:
        numbers = [*self._near(cited, (-1, 0, 1, 2)), *cited]
        return self._pick([question for number in numbers for question in self.asked_of[number]])

    def _point_back(self, cited: list[int]) -> _Move | None:
        """A question on the same spot, with a pronoun for a name that was just said."""
        return self._pick([
            question._replace(text=question.text.replace(name, self.rng.choice(("it", "it", "he", "she", "they")), 1))
            for number in self._near(cited, (-1, 0, 1, 2))
            for question in self.asked_of[number]
            for name in _NAME.findall(question.text)
            if name.removeprefix("the ") in self._text(cited[-1])
        ])  # fmt: skip

    def _ask_briefly(self, cited: list[int]) -> _Move | None:
        """A bare "When was that?", which the last sentence answers if it can, and else a neighbour."""
        opening = self.rng.choice(list(_SHORT_FORMS))
        for number in self._near(cited, (0, 1, -1)):
            was_asked = any(re.match(opening, question.text, re.IGNORECASE) for question in self.asked_of[number])
            if was_asked or (opening.startswith("when") and HAS_DATE.search(self._text(number))):
                return _Move(self.rng.choice(_SHORT_FORMS[opening]), [number])
        return None

    def _move_on(self, cited: list[int]) -> _Move | None:
        unused = [number for number in self._near(cited, (1, 2, 3, 4)) if number not in cited]
        return _Move(self.rng.choice(_MORE + _REMARKS), unused[:1]) if unused else None

    def _name_subject(self, cited: list[int]) -> _Move | None:
        """A subject in place of a question: a document's title, or a name that few sentences hold."""
        entries, form = self.library.entries, self.rng.choice(_ABOUT)
        entry = self.rng.choice(entries)
        if self.rng.random() < 0.4:
            first = entry.document.start
            return None if first in cited else _Move(form.format(entry.title), [first])
        for name in _NAME.findall(entry.text)[:1]:
            golds = [number for number in range(len(entries)) if name in self._text(number) and number not in cited]
            if 0 < len(golds) <= 3:
                return _Move(form.format(name), golds)
        return None

    def _ask_off_topic(self, cited: list[int]) -> _Move | None:
        questions = self.rng.choice(self.rng.choice(self.others)["paragraphs"])["qas"]
        return _Move(self.rng.choice(questions)["question"].strip(), []) if questions else None
