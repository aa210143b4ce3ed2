"""The `--device` flag of every command that runs a model. `presets.devices.check_device` checks its value."""

import argparse


def add_device_argument(parser: argparse.ArgumentParser, default: str = "a GPU if there is one") -> None:
    """`default` says, for the help, what happens without the flag."""
    parser.add_argument("--device", metavar="D", help=f"such as cpu, cuda or mps; default: {default}")


def device_flags(args: argparse.Namespace) -> list[str]:
    """For a recipe, in which `device` is a key like any other."""
    return [] if args.device is None else [f"--device={args.device}"]
