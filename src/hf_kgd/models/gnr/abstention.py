"""Whether an extractive model has learned to say "no answer". No config records that, so the model is asked."""

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from .windows import Windows, run_windows

# A text, a question that it answers, and one on the same subject that it does not.
_PROBES = [
    ("The bridge over the river was opened in 1932.", "When was the bridge opened?", "Who designed the bridge?"),
    ("Maria Lind founded the school in Uppsala.", "Who founded the school?", "When did the school close?"),
    ("The ferry carries 240 passengers to the island.", "Where does the ferry go?", "How much is a ticket?"),
    ("Otters live near rivers and eat mostly fish.", "What do otters eat?", "How much does an otter weigh?"),
    ("The museum has 90 paintings by Dutch artists.", "How many paintings are there?", "Who owns the museum?"),
    ("Snow delayed the match until Sunday.", "What delayed the match?", "Which team won the match?"),
]


@torch.no_grad()
def abstains(encoder: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, window_tokens: int) -> bool:
    """True if, on at least half of the texts, it answers the first question and declines the second."""
    questions = [question for _, *pair in _PROBES for question in pair]
    texts = [text for text, *pair in _PROBES for _ in pair]
    encodings = tokenizer(questions, texts, truncation=True, max_length=window_tokens).encodings
    outputs = run_windows(encoder, Windows(encodings, list(range(len(texts)))), ["start_logits", "end_logits"])
    answered = []
    for encoding, logits in zip(encodings, outputs, strict=True):
        in_text = [token for token, part in enumerate(encoding.sequence_ids) if part == 1]
        starts, ends = (logits[in_text] - logits[0]).T  # The first token stands for "no answer".
        answered.append(bool((starts.cummax(0).values + ends > 0).any()))
    right = sum(first and not second for first, second in zip(answered[::2], answered[1::2], strict=True))
    return 2 * right >= len(_PROBES)
