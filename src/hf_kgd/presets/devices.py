"""The check of a `device` argument, shared by every command and function that takes one."""

import torch

from ..errors import InputError, first_line

Device = str | int | torch.device | None


def check_device(device: Device) -> None:
    """Refuse a device that is misspelt or absent, before any download or training. `None` leaves the choice open.

    As in `transformers.pipeline`, a number is an accelerator's index, and -1 is the CPU.

    >>> check_device("cpu")
    """
    if device is None or device == -1:
        return
    try:
        kind = "cuda" if isinstance(device, int) else torch.device(device).type
    except (RuntimeError, TypeError):
        raise InputError(f"{device!r} is not the name of a device. {_choices()}") from None
    if kind == "meta":
        raise InputError(f"The device meta holds no weights, so it cannot run a model. {_choices()}")
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = first_line(error).partition(". ")[0]
        raise InputError(f"The device {device} cannot be used on this machine ({cause}). {_choices()}") from error


def resolve_device(device: Device) -> torch.device:
    """The one that `transformers.pipeline` would take: by default an accelerator, if there is one.

    >>> resolve_device(-1)
    device(type='cpu')
    """
    check_device(device)
    if isinstance(device, str | torch.device):
        return torch.device(device)
    accelerator = None if device == -1 else torch.accelerator.current_accelerator(check_available=True)
    return torch.device(accelerator.type, device or 0) if accelerator else torch.device("cpu")


def available_devices() -> list[str]:
    """The names that work on this machine, such as `["cpu", "cuda:0", "cuda:1"]`."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if accelerator is None:
        return ["cpu"]
    count = torch.accelerator.device_count()
    return ["cpu", accelerator.type] if count == 1 else ["cpu", *(f"{accelerator.type}:{n}" for n in range(count))]


def _choices() -> str:
    return f"Name {' or '.join(available_devices())}, or leave the device out."
