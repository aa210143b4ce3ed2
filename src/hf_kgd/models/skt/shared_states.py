"""Token states of frozen encoders, kept over epochs and shared by the models of an experiment."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from .encoding import Pieces, token_states

_MAX_BYTES = 3 * 2**30


class SharedStates:
    """Networks with equal weights share their states. Once it is full, further texts are encoded every time."""

    active: ContextVar["SharedStates | None"] = ContextVar("shared_states", default=None)

    def __init__(self) -> None:
        self.states: dict[tuple, dict[Pieces, Tensor]] = defaultdict(dict)
        self.checksums: WeakKeyDictionary[nn.Module, tuple] = WeakKeyDictionary()
        self.bytes = 0

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """No frozen encoder's weights may change inside it."""
        token = self.active.set(self)
        try:
            yield
        finally:
            self.active.reset(token)

    @torch.no_grad()
    def __call__(self, network: nn.Module, texts: Sequence[Pieces], pad_id: int) -> Tensor:
        """What `token_states` gives."""
        known = self.states[self._checksum(network)]
        unseen = [text for text in dict.fromkeys(texts) if text not in known]
        encoded = token_states(network, unseen, pad_id).cpu().unbind() if unseen else ()
        new = {text: states[: len(text)].clone() for text, states in zip(unseen, encoded, strict=True)}
        if self.bytes < _MAX_BYTES:
            known.update(new)
            self.bytes += sum(states.nbytes for states in new.values())
        found = [new[text] if text in new else known[text] for text in texts]
        return pad_sequence(found, batch_first=True).to(next(network.parameters()).device)

    def _checksum(self, network: nn.Module) -> tuple:
        if network not in self.checksums:
            sums = (weight.cpu().double().sum().item() for weight in network.parameters())
            self.checksums[network] = (type(network), *sums)
        return self.checksums[network]
