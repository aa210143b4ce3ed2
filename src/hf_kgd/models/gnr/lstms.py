"""The BiLSTM reader's recurrent layers."""

import torch
from torch import Tensor, nn
from transformers.modeling_layers import GradientCheckpointingLayer

from .configuration_gnr import GNRConfig


class _Bidirectional(GradientCheckpointingLayer):
    def __init__(self, input_size: int, config: GNRConfig, num_layers: int) -> None:
        super().__init__()
        sizes = [input_size] + [2 * config.hidden_size] * (num_layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(size, config.hidden_size, batch_first=True) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, config.hidden_size, batch_first=True) for size in sizes)
        self.dropout = nn.Dropout(config.lstm_dropout)


class BiLSTM(_Bidirectional):
    """Stacked bidirectional layers that never read padding. Reversing rows is faster on a CPU than packing them."""

    def forward(self, states: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        """`(rows, words, 2 * hidden)` for each layer: the forward states, then the backward ones."""
        rows, words = torch.arange(len(states), device=states.device)[:, None], states.shape[1]
        mirrored = (rows * words + (lengths[:, None] - 1 - torch.arange(words, device=states.device)) % words).flatten()

        def mirror(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirrored).view_as(values)

        layers = []
        for forward, backward in zip(self.forwards, self.backwards, strict=True):
            states = self.dropout(states)
            states = torch.cat([_run(forward, states), mirror(_run(backward, mirror(states)))], dim=-1)
            layers.append(states)
        return tuple(layers)


class EndLSTM(_Bidirectional):
    """One layer over each beam entry's run of words, from its start word to the end of its sentence."""

    def __init__(self, config: GNRConfig) -> None:
        super().__init__(2 * config.hidden_size, config, num_layers=1)

    def forward(self, states: Tensor, firsts: Tensor, lengths: Tensor) -> Tensor:
        """From `(words, 2 * hidden)` to the states of the first run's words, then the second's, and so on."""
        states, firsts, lengths = self.dropout(states), firsts.cpu(), lengths.cpu()
        runs, steps = (torch.arange(int(lengths.max())) < lengths[:, None]).nonzero().T
        forward, starts = _read_runs(self.forwards[0], states, firsts, lengths, direction=1)
        forward = forward.index_select(0, (starts[runs] + steps).to(states.device))

        # Read backwards, the runs that share a last word are all prefixes of the longest, so only that one is read.
        lasts, shared = (firsts + lengths - 1).unique(return_inverse=True)
        longest = torch.zeros_like(lasts).scatter_reduce(0, shared, lengths, "amax")
        backward, starts = _read_runs(self.backwards[0], states, lasts, longest, direction=-1)
        backward = backward.index_select(0, (starts[shared[runs]] + lengths[runs] - 1 - steps).to(states.device))
        return torch.cat([forward, backward], dim=-1)


def _read_runs(
    lstm: nn.Module, states: Tensor, firsts: Tensor, lengths: Tensor, direction: int
) -> tuple[Tensor, Tensor]:
    """The LSTM's outputs for all runs as one `(steps, hidden)` table, and the row at which each run begins in it."""
    outputs, starts, size = [], torch.zeros_like(lengths), 0
    # Most runs are far shorter than the longest, so those of like length go together.
    groups = (2 * lengths.float().log2()).ceil()
    for group in groups[lengths > 0].unique():
        members = groups == group
        longest = int(lengths[members].max())
        words = (firsts[members, None] + direction * torch.arange(longest)).clamp(0, len(states) - 1)
        outputs.append(_run(lstm, nn.functional.embedding(words.to(states.device), states)).flatten(0, 1))
        starts[members] = size + longest * torch.arange(len(words))
        size += words.numel()
    return torch.cat(outputs), starts


def _run(lstm: nn.Module, states: Tensor) -> Tensor:
    """In its weights' dtype: CUDA's autocast would use fp16 even for bf16, and most CPUs have no LSTM for bf16."""
    with torch.autocast(states.device.type, enabled=False):
        return lstm(states.to(next(lstm.parameters()).dtype))[0]
