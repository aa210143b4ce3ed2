"""The tokens that each kind of generator reads and learns to write.

The model picks the sentence only after the processor has run. So a prompt comes in halves, one for each sentence and
one for each user's line, and the model joins the two that it needs.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from transformers import PreTrainedTokenizerBase

from .encoding import Pieces

INSTRUCTION = "Reply to each user with the given fact, word for word, and nothing else."
# A sentence, a user's line and the reply. Without these, a small model repeats the whole message or answers by itself.
DEMONSTRATIONS = (
    (
        "The museum opens at nine, except on Mondays.",
        "Can I come early?",
        "The museum opens at nine, except on Mondays.",
    ),
    ("It was first sold in 1964.", "I love that game!", "It was first sold in 1964."),
)
# No token is this long, so reading further into a huge text could not change what is kept of it.
_CHARACTERS_PER_TOKEN = 100


@dataclass(frozen=True)
class CachedTokenizer:
    """A tokenizer that remembers its texts, until tokens are added to it."""

    tokenizer: PreTrainedTokenizerBase
    vocabulary_size: int

    @classmethod
    def of(cls, tokenizer: PreTrainedTokenizerBase) -> "CachedTokenizer":
        return cls(tokenizer, len(tokenizer))

    def __call__(self, text: str, limit: int, special: bool = True) -> Pieces:
        """At most `limit` token ids."""
        return _tokenize(self, text[: limit * _CHARACTERS_PER_TOKEN], limit, special)[0]

    def truncates(self, text: str, limit: int) -> bool:
        return _tokenize(self, text[: limit * _CHARACTERS_PER_TOKEN], limit, True)[1]


@lru_cache(maxsize=1 << 17)
def _tokenize(cached: CachedTokenizer, text: str, limit: int, special: bool) -> tuple[Pieces, bool]:
    ids = cached.tokenizer.encode(text, add_special_tokens=special, verbose=False)
    if len(ids) <= limit:
        return tuple(ids), False
    return tuple(cached.tokenizer.encode(text, add_special_tokens=special, truncation=True, max_length=limit)), True


@dataclass(frozen=True)
class Seq2SeqPrompts:
    """For an encoder-decoder, which reads "Fact: ... User: ... Reply:"."""

    tokenize: CachedTokenizer

    def sentence(self, text: str, limit: int) -> Pieces:
        return self.tokenize(f"Fact: {text}", limit + 8, special=False)  # Only the second half ends the input.

    def line(self, text: str, limit: int) -> Pieces:
        return self.tokenize(f"User: {text} Reply:", limit + 8)

    def target(self, response: str, limit: int) -> Pieces:
        return self.tokenize(response, limit)


@dataclass(frozen=True)
class ChatPrompts:
    """The generator's chat template, filled with the instruction, any demonstrations, the line and the sentence.

    The sentence is not passed as `documents=`, which most templates ignore without a word, and there is no system
    message, which some refuse. Text that spells a control token stays text.
    """

    tokenize: CachedTokenizer
    instruction: str
    demonstrations: tuple[tuple[str, ...], ...]

    def sentence(self, text: str, limit: int) -> Pieces:
        return _chat(self, self._truncated(text, limit), "a")[_seam(self)[0] :]

    def line(self, text: str, limit: int) -> Pieces:
        return _chat(self, "a", self._truncated(text, limit))[: -_seam(self)[1]]

    def target(self, response: str, limit: int) -> Pieces:
        return (*self._plain(response, limit)[: limit - 1], end_of_turn(self.tokenize.tokenizer))

    def messages(self, sentence: str, line: str) -> list[dict[str, str]]:
        messages = []
        for fact, said, reply in (*self.demonstrations, (sentence, line, "")):
            messages.append({"role": "user", "content": f"The user says: {said}\nFact to repeat: {fact}"})
            messages.append({"role": "assistant", "content": reply})
        messages[0]["content"] = f"{self.instruction}\n\n{messages[0]['content']}"
        return messages[:-1]

    def _plain(self, text: str, limit: int) -> list[int]:
        text = text[: limit * _CHARACTERS_PER_TOKEN]
        return self.tokenize.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True, verbose=False)

    def _truncated(self, text: str, limit: int) -> str:
        ids = self._plain(text, limit)
        return (
            text[: limit * _CHARACTERS_PER_TOKEN] if len(ids) <= limit else self.tokenize.tokenizer.decode(ids[:limit])
        )


@lru_cache(maxsize=1 << 14)
def _chat(prompts: ChatPrompts, sentence: str, line: str) -> Pieces:
    return _render(prompts.tokenize.tokenizer, prompts.messages(sentence, line), add_generation_prompt=True)


@lru_cache(maxsize=16)
def _seam(prompts: ChatPrompts) -> tuple[int, int]:
    """Where the halves meet, as the tokens before and after that place in the prompt for "a" and "a".

    It is amid the fixed words between the two texts, so that the halves join into the tokens of the whole prompt.
    """
    whole = _chat(prompts, "a", "a")
    line_end = len(whole) - len(_common_start(whole[::-1], _chat(prompts, "a", "no")[::-1]))
    sentence_start = len(_common_start(whole, _chat(prompts, "no", "a")))
    if not 0 < line_end <= sentence_start < len(whole):
        raise ValueError("The generator's chat template does not show the user's message. Name another generator.")
    seam = (line_end + sentence_start + 1) // 2
    return seam, len(whole) - seam


@lru_cache(maxsize=16)
def end_of_turn(tokenizer: PreTrainedTokenizerBase) -> int:
    """The token with which the chat template ends a reply. It need not be the tokenizer's `eos_token`."""
    question = {"role": "user", "content": "a"}
    one, other = (_render(tokenizer, [question, {"role": "assistant", "content": text}]) for text in ("a", "no"))
    after_reply = _common_start(one[::-1], other[::-1])[::-1]
    end = next((token for token in after_reply if token in tokenizer.added_tokens_decoder), tokenizer.eos_token_id)
    if end is None:
        raise ValueError("The generator has no token that ends a reply. Give its tokenizer an eos_token.")
    return end


def _render(tokenizer: PreTrainedTokenizerBase, messages: list[dict[str, str]], **options: bool) -> Pieces:
    options |= {"sanitize_control_tokens": True, "enable_thinking": False}
    return tuple(tokenizer.apply_chat_template(messages, return_dict=False, **options))


def _common_start(one: Pieces, other: Pieces) -> Pieces:
    return tuple(token for token, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
