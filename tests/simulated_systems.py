"""Other machines' rules, imposed on this one: Windows' file locking, a full disk, and accelerators like MPS."""

import os
import resource
import stat
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves


@contextmanager
def disk_with_room_for(size):
    """No file can grow past `size` bytes. Python ignores SIGXFSZ, so the write fails as on a full disk.

    Use `capsys` with it, because pytest's own capture writes to a file.
    """
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)  # An import would leave a truncated .pyc file.
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def windows_file_rules():
    """An open or memory-mapped file cannot be deleted or moved, nor can its folder. Nothing can replace a folder."""
    if not Path("/proc/self/fd").is_dir():
        pytest.skip("needs Linux's list of a process's open files")
    unlink, rename, replace = os.unlink, os.rename, os.replace

    def checked_unlink(path, *, dir_fd=None):
        _refuse_if_in_use(path if dir_fd is None else Path(f"/proc/self/fd/{dir_fd}", path))
        unlink(path, dir_fd=dir_fd)

    def checked_rename(source, target):
        if Path(target).exists():
            raise FileExistsError(17, "Cannot create a file when that file already exists")
        _refuse_if_in_use(source)
        rename(source, target)

    def checked_replace(source, target):
        if Path(target).is_dir():
            raise PermissionError(13, "Access is denied")
        _refuse_if_in_use(source, target)
        replace(source, target)

    with pytest.MonkeyPatch.context() as patch:
        checks = {"unlink": checked_unlink, "remove": checked_unlink, "rename": checked_rename}
        for name, check in (checks | {"replace": checked_replace}).items():
            patch.setattr(os, name, check)
        yield


def _refuse_if_in_use(*paths):
    in_use = {line.split(None, 5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if stat.S_ISREG(descriptor.stat().st_mode):
                in_use.add(str(descriptor.readlink()))
    for path in (str(Path(path).resolve()) for path in paths):
        if any(file == path or file.startswith(f"{path}/") for file in in_use if not file.endswith(".lock")):
            raise PermissionError(13, "The process cannot access the file because it is being used", path)


@contextmanager
def unusable_accelerator():
    """transformers' pipelines find an accelerator, but no model can be moved there, as when its memory is full."""
    move = torch.nn.Module.to

    def checked_move(module, *args, **kwargs):
        if any(_names_device(value, "mps:0") for value in (*args, *kwargs.values())):
            raise RuntimeError("The accelerator is out of memory.")
        return move(module, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("transformers.pipelines.base.is_torch_mps_available", lambda: True)
        patch.setattr(torch.nn.Module, "to", checked_move)
        yield


class DeviceWithoutFloat64(TorchFunctionMode):
    """Treats `cpu:1` as a device of its own, and refuses there what MPS refuses.

    On it are the parameters, what is sent to it, and what is computed from either, until that is sent to the CPU.
    """

    DEVICE = torch.device("cpu:1")

    def __init__(self):
        super().__init__()
        self.calls_on_device = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, inputs = getattr(function, "__name__", ""), tree_leaves([args, kwargs])
        result = function(*args, **kwargs or {})
        if not any(map(self._is_on_device, inputs)):
            return result
        if isinstance(result, torch.device):
            return self.DEVICE
        if name == "cpu" or (name == "to" and any(_names_device(value, "cpu") for value in inputs)):
            return result.as_subclass(torch.Tensor)
        if name in ("numpy", "__array__"):
            raise TypeError("A tensor on the device cannot become a NumPy array. Call .cpu() first.")
        self.calls_on_device += 1
        for output in tree_leaves(result):
            if isinstance(output, torch.Tensor):
                if output.dtype == torch.float64:
                    raise TypeError(f"MPS has no float64, which {name} would give.")
                output.is_on_simulated_device = True
        return result

    def _is_on_device(self, value):
        is_marked = isinstance(value, torch.nn.Parameter) or getattr(value, "is_on_simulated_device", False)
        return is_marked or _names_device(value, str(self.DEVICE))


def _names_device(value, name):
    return isinstance(value, str | torch.device) and str(value) == name
