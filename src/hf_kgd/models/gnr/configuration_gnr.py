"""Settings of the Globally Normalized Reader."""

from typing import Any

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

FORMAT_VERSION = 2


class GNRConfig(PreTrainedConfig):
    """Settings of a [`GNRModel`].

    Args:
        reader: `"transformer"` or `"bilstm"`, the paper's.
        normalization: `"global"` takes one softmax over whole answers, `"local"` one at each step.
        beam_size: the most sentences that survive the first step.
        span_beam_size: the starts, and then the spans, that survive; `beam_size` if that is larger.
        beam_margin: when answering, sentences that trail the best by more than this score leave the beam.
        short_text_words: a text of at most this many words is cheap to read, so all of it is, when answering.
        max_answer_len: the longest answer given, in words and punctuation marks. Training has no such limit.
        learn_no_answer: whether the loss also trains the "no answer" score. Training on a question without an answer
            turns it on.
        encoder_abstains: (transformer) whether the encoder came with a "no answer" score that means something.
            [`GNRModel.from_parts`] finds out, unless it is told.
        encoder_config: (transformer) the extractive model that reads the sentences in the beam.
        reranker_config: (transformer) the cross-encoder that scores the shortlist.
        shortlist_size: (transformer) the most sentences that the first stage passes to the reranker.
        shortlist_margin: (transformer) as `beam_margin`, for the shortlist.
        rerank_below: (transformer) when answering from a long text, the reranker runs only if the first stage gives
            no sentence this probability. By default it always runs.
        answer_from_neighbours: (transformer) when answering, a sentence that is read because one in the beam leans on
            it may hold the answer too.
        soft_matching: (transformer) whether the first stage also matches words by meaning, through a copy of the
            reranker's word embeddings.
        early_exit_lead: (transformer) when answering, the first stage's favourite sentence is read alone first. The
            search ends there if the score of its best span leads all other sentences together by this much.
        window_tokens: (transformer) the longest input of either encoder. A question may fill half of it.
        vocab_size: rows of the input embeddings: the BiLSTM's frozen word vectors, or the encoder's own.
        embedding_size: (BiLSTM) the width of a word vector.
        hidden_size: (BiLSTM) units in each direction.
        num_layers: (BiLSTM) layers over the question and over the document.
        lstm_dropout: (BiLSTM) dropout on the inputs of LSTMs.
        linear_dropout: (BiLSTM) dropout on the inputs of linear layers.
        format_version: the layout of the checkpoint, which covers the meaning of the lexical features.
    """

    model_type = "gnr"
    sub_configs_defaults = {  # noqa: RUF012
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="roberta", optional=True),
        "reranker_config": SubConfigSpec(config_class=AutoConfig, model_type="bert", optional=True),
    }

    reader: str = "bilstm"
    normalization: str = "global"
    beam_size: int = 32
    span_beam_size: int = 1
    beam_margin: float | None = None
    short_text_words: int = 0
    max_answer_len: int = 30
    learn_no_answer: bool = False

    encoder_abstains: bool = True
    encoder_config: dict | PreTrainedConfig | None = None
    reranker_config: dict | PreTrainedConfig | None = None
    shortlist_size: int = 16
    shortlist_margin: float | None = None
    rerank_below: float | None = None
    answer_from_neighbours: bool = False
    soft_matching: bool = False
    early_exit_lead: float | None = None
    window_tokens: int = 384

    vocab_size: int = 1
    embedding_size: int = 300
    hidden_size: int = 200
    num_layers: int = 3
    lstm_dropout: float = 0.3
    linear_dropout: float = 0.4

    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        self.check_settings()
        self.format_version = FORMAT_VERSION  # The fields that format 1 lacks default to its behaviour.
        if self.reader == "transformer":
            self.vocab_size = getattr(self.encoder_config, "vocab_size", self.vocab_size)

    @property
    def can_abstain(self) -> bool:
        """Whether the "no answer" score means anything: the encoder brought its own, or training taught it."""
        return self.learn_no_answer or (self.reader == "transformer" and self.encoder_abstains)

    def check_settings(self) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(f"This checkpoint has format {self.format_version}: upgrade hf-kgd to read it.")
        for name, choices in ("reader", ("transformer", "bilstm")), ("normalization", ("global", "local")):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be {' or '.join(choices)}, not {getattr(self, name)!r}.")
        minimums = {"beam_size": 1, "shortlist_size": 1, "max_answer_len": 1, "num_layers": 1, "window_tokens": 32}
        for name, minimum in {**minimums, "hidden_size": 1, "beam_margin": 0, "shortlist_margin": 0}.items():
            if (value := getattr(self, name)) is not None and value < minimum:
                raise ValueError(f"{name} must be at least {minimum}, not {value}.")
        if self.rerank_below is not None and not 0 <= self.rerank_below <= 1:
            raise ValueError(f"rerank_below is a probability, so it must be from 0 to 1, not {self.rerank_below}.")
        for part in (self.encoder_config, self.reranker_config) if self.reader == "transformer" else ():
            if part is None:
                raise ValueError(
                    "The transformer reader needs two encoders: use GNRModel.from_parts(encoder, reranker)."
                )
            if self.window_tokens > (positions := getattr(part, "max_position_embeddings", self.window_tokens)):
                raise ValueError(f"window_tokens is {self.window_tokens}: lower it to the encoders' {positions}.")
