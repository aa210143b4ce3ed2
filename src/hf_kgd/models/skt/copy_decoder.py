"""The paper's Transformer decoder with a copy mechanism: equations 9 to 11."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers import Cache, GenerationMixin, PegasusConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput
from transformers.models.pegasus.modeling_pegasus import PegasusDecoder

from .configuration_skt import SKTConfig
from .losses import IGNORED

MAX_REPLY_LENGTH = 512
_SMALLEST = 1e-30
_PHRASE_GAIN = 4.0  # about the first attention logit of the token that goes on with a phrase


def mix(generated: Tensor, attention: Tensor, source_ids: Tensor, gate: Tensor) -> Tensor:
    """Equation 11: (1 - gate) * p_gen + gate * p_copy, where a word gets the attention of all its occurrences.

    >>> generated, attention = torch.tensor([[[1.0, 0.0, 0.0]]]), torch.tensor([[[0.5, 0.5]]])
    >>> mix(generated, attention, torch.tensor([[2, 2]]), torch.tensor([[[0.25]]]))
    tensor([[[0.7500, 0.0000, 0.2500]]])
    """
    return ((1 - gate) * generated).scatter_add(-1, source_ids.unsqueeze(1).expand_as(attention), gate * attention)


def mixed_log_probs(logits: Tensor, attention: Tensor, sources: Tensor, gate: Tensor, targets: Tensor) -> Tensor:
    """Equation 11 as training needs it: log p of each target, and the mean log p of all words, as (2, tokens).

    The mixture differs from a scaled softmax only at the source's words, so the rest is never built.
    `logits` is (tokens, vocabulary), `attention` and `sources` (tokens, source), `gate` and `targets` (tokens, 1).
    """
    words, generated = torch.cat([targets, sources], dim=-1), logits.log_softmax(-1)
    kept = (1 - gate).clamp(min=_SMALLEST).log()
    same = words.unsqueeze(-1) == sources.unsqueeze(-2)
    scaled, copied = kept + generated.gather(-1, words), gate * (same * attention.unsqueeze(-2)).sum(-1)
    mixed = torch.logaddexp(scaled, copied.clamp(min=_SMALLEST).log())
    gains = (mixed - scaled)[:, 1:] / same[:, 1:].sum(-1)  # A repeated word counts once.
    return torch.stack([mixed[:, 0], kept[:, 0] + (generated.sum(-1) + gains.sum(-1)) / logits.shape[-1]])


def stack_config(config: SKTConfig, width: int | None = None) -> PegasusConfig:
    """Pegasus's decoder is the paper's: pre-norm layers with sinusoidal positions. It brings a key-value cache."""
    return PegasusConfig(
        vocab_size=config.encoder_config.vocab_size,
        d_model=width or config.encoder_config.hidden_size,
        decoder_layers=config.decoder_layers,
        decoder_attention_heads=config.decoder_heads,
        decoder_ffn_dim=config.decoder_ffn_size,
        encoder_layers=config.decoder_layers,
        encoder_attention_heads=config.decoder_heads,
        encoder_ffn_dim=config.decoder_ffn_size,
        dropout=config.decoder_dropout,
        activation_function="relu",
        max_position_embeddings=MAX_REPLY_LENGTH,
        scale_embedding=True,
        tie_word_embeddings=False,
        forced_eos_token_id=None,
        attn_implementation="eager" if config._attn_implementation == "eager" else None,
    )


class CopyDecoder(PreTrainedModel, GenerationMixin):
    """Writes a reply from the token states of the chosen sentence and the user's line, and may copy their tokens."""

    config_class = PegasusConfig
    _supports_sdpa = True

    def __init__(self, config: PegasusConfig, settings: SKTConfig, embedding_size: int) -> None:
        super().__init__(config)
        width, state_size = config.d_model, settings.encoder_config.hidden_size
        self.widen = nn.Identity() if embedding_size == width else nn.Linear(embedding_size, width)
        self.narrow = nn.Identity() if state_size == width else nn.Linear(state_size, width)
        self.stack = PegasusDecoder(config)
        self.stack.embed_tokens = None  # The encoder's embeddings are used.
        self.output = nn.Linear(width, config.vocab_size, bias=False)
        self.copies, self.copies_phrases = settings.copy_mechanism, settings.copy_phrases
        if self.copies:
            self.copy_query = nn.Linear(width, width, bias=False)
            self.copy_key = nn.Linear(width, width, bias=False)
            self.copy_value = nn.Linear(width, width, bias=False)
            self.copy_gate = nn.Linear(width, 1, bias=False)
        self.post_init()

    @torch.no_grad()
    def initialize_for_training(self) -> None:
        for weight in self.parameters():
            if weight.requires_grad and weight.dim() == 2:
                nn.init.xavier_uniform_(weight)
        if self.copies and self.copies_phrases:  # Attend to whatever follows the last token in the source.
            nn.init.eye_(self.copy_key.weight)
            nn.init.eye_(self.copy_query.weight).mul_(_PHRASE_GAIN / self.config.d_model)
        elif self.copies:
            # Equation 10 is unscaled. At full gain it starts on one random token, and the gate learns to stay shut.
            self.copy_query.weight /= self.config.d_model**0.5

    def read(self, states: Tensor, source_ids: Tensor, embed: Callable[[Tensor], Tensor]) -> Tensor:
        """The memory that the decoder attends to, (batch, source, width), from the encoder's states."""
        memory = self.narrow(states)
        if self.copies_phrases:
            preceding = nn.functional.pad(source_ids[:, :-1], (1, 0))
            memory = memory + self.stack.embed_scale * self.widen(embed(preceding))
        return memory

    def get_output_embeddings(self) -> nn.Linear:
        return self.output

    def set_output_embeddings(self, value: nn.Linear) -> None:
        self.output, self.config.vocab_size = value, value.out_features

    def forward(
        self,
        decoder_input_ids: Tensor,
        encoder_outputs: BaseModelOutput,
        attention_mask: Tensor,
        source_ids: Tensor,
        embed: Callable[[Tensor], Tensor],
        cache: Cache | None = None,
        use_cache: bool | None = False,
        **kwargs: Any,
    ) -> Seq2SeqLMOutput:
        """The output's `logits`, (batch, length, vocabulary), are log-probabilities."""
        memory = encoder_outputs.last_hidden_state
        options = {
            name: value for name, value in kwargs.items() if name in ("output_hidden_states", "output_attentions")
        }
        options |= {"cache": cache, "use_cache": use_cache}
        decoded = self._decode(embed(decoder_input_ids), memory, attention_mask, **options)  # (9), h
        generated = self.output(decoded.last_hidden_state).float().softmax(-1)  # (10), p_gen
        attention, gate = self._copying(decoded.last_hidden_state, memory, attention_mask)
        probabilities = mix(generated, attention, source_ids, gate)  # (11)
        return Seq2SeqLMOutput(
            logits=probabilities.clamp(min=_SMALLEST).log(),
            cache=decoded.cache,
            decoder_hidden_states=decoded.hidden_states,
            decoder_attentions=decoded.attentions,
            cross_attentions=decoded.cross_attentions,
        )

    def log_probs(
        self,
        targets: Tensor,
        decoder_input_ids: Tensor,
        encoder_outputs: BaseModelOutput,
        attention_mask: Tensor,
        source_ids: Tensor,
        embed: Callable[[Tensor], Tensor],
    ) -> Tensor:
        """`token_log_probs` of `forward`'s logits, for a fraction of the time and memory."""
        memory, real = encoder_outputs.last_hidden_state, targets != IGNORED
        states = self._decode(embed(decoder_input_ids), memory, attention_mask, use_cache=False).last_hidden_state
        attention, gate = self._copying(states, memory, attention_mask)
        sources = source_ids.unsqueeze(1).expand_as(attention)
        logits = self.output(states[real]).float()
        found = mixed_log_probs(logits, attention[real], sources[real], gate[real], targets[real].unsqueeze(-1))
        return found.new_zeros(2, *real.shape).masked_scatter(real, found)

    def _decode(self, embedded: Tensor, memory: Tensor, mask: Tensor, **options: Any) -> Any:
        return self.stack(
            inputs_embeds=self.widen(embedded), encoder_hidden_states=memory, encoder_attention_mask=mask, **options
        )

    def _copying(self, states: Tensor, memory: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The attention over the source, and the gate. Without the mechanism the gate is shut."""
        if not self.copies:
            nothing = states.new_zeros(*states.shape[:2], memory.shape[1], dtype=torch.float32)
            return nothing, nothing[..., :1]
        # q.K and p.V with the key and value matrices moved to the reply's side: one step then costs one token's work.
        scores = self.copy_query(states) @ self.copy_key.weight @ memory.mT  # (9), q and K
        attention = scores.float().masked_fill(mask.unsqueeze(1) == 0, -torch.inf).softmax(-1)  # (10), p_copy
        gate = self.copy_gate(self.copy_value(attention.to(memory.dtype) @ memory)).float().sigmoid()  # (11), alpha
        return attention, gate
