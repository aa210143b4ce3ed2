"""The paper's noise on the LSTMs' weights."""

import random
from typing import Any

import torch
from torch import nn
from transformers import TrainerCallback


class WeightNoise(TrainerCallback):
    """A step's gradient is taken at noisy weights, and applied to the clean ones. All processes draw the same noise."""

    def on_step_begin(self, args: Any, state: Any, control: Any, model: nn.Module, **kwargs: Any) -> None:
        lstms = [module for module in model.modules() if isinstance(module, nn.LSTM)]
        self.clean = {weight: weight.detach().clone() for lstm in lstms for weight in lstm.parameters()}
        generator = torch.Generator().manual_seed(random.Random(f"{args.seed} {state.global_step}").getrandbits(63))
        for weight in self.clean:
            weight.data.add_(torch.randn(weight.shape, generator=generator).to(weight), alpha=args.weight_noise)

    def on_pre_optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        for weight, value in self.clean.items():
            weight.data.copy_(value)
