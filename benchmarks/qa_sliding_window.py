"""The usual way to run an extractive reader on a long text, as the baseline of `qa.py`."""

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer, BatchEncoding

from hf_kgd.models.gnr.precision import in_precision
from hf_kgd.presets.downloads import fetch

WINDOW, STRIDE, MAX_ANSWER_TOKENS, WINDOWS_PER_BATCH = 384, 128, 30, 4


class SlidingWindow:
    """Reads every window, and answers with the span that leads its window's "no answer" logits by the most."""

    def __init__(self, precision: str, name: str = "deepset/tinyroberta-squad2") -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(folder := fetch(name))
        self.model = in_precision(AutoModelForQuestionAnswering.from_pretrained(folder).eval(), precision)

    def windows(self, question: str, context: str) -> BatchEncoding:
        return self.tokenizer(
            question.strip(),
            context,
            max_length=WINDOW,
            stride=STRIDE,
            truncation="only_second",
            return_overflowing_tokens=True,
            padding=True,
            return_tensors="pt",
        )

    @torch.inference_mode()
    def __call__(self, question: str, context: str) -> dict[str, str]:
        windows = self.windows(question, context)
        ids, mask = windows.input_ids.split(WINDOWS_PER_BATCH), windows.attention_mask.split(WINDOWS_PER_BATCH)
        outputs = [self.model(*batch) for batch in zip(ids, mask, strict=True)]
        outside = torch.tensor([[part != 1 for part in window.sequence_ids] for window in windows.encodings])
        logits = [torch.cat([output[side] for output in outputs]).float() for side in ("start_logits", "end_logits")]
        starts, ends = ((side - side[:, :1]).masked_fill(outside, -torch.inf) for side in logits)
        ends = torch.nn.functional.pad(ends, (0, MAX_ANSWER_TOKENS - 1), value=-torch.inf)
        spans = starts[..., None] + ends.unfold(1, MAX_ANSWER_TOKENS, 1)
        window, first, extra = map(int, torch.unravel_index(spans.argmax(), spans.shape))
        offsets = windows.encodings[window].offsets
        return {"answer": context[offsets[first][0] : offsets[first + extra][1]]}
