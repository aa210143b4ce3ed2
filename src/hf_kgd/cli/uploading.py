"""The flags of the commands that can upload what they write."""

import argparse

from ..errors import InputError


def add_upload_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--push-to-hub", metavar="ID", help="also upload it, as NAME or OWNER/NAME")
    parser.add_argument("--private", action="store_true", help="with --push-to-hub, only to a private repository")


def upload_target(repo_id: str | None, private: bool) -> str | None:
    """The Hub id to upload to, if any. It is checked now, before the work."""
    if repo_id is None:
        if private:
            raise InputError("--private says how to upload. Add --push-to-hub ID.")
        return None

    from ..data.hub import check_upload

    return check_upload(repo_id)
