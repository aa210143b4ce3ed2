"""A run that is to be uploaded finds out before it trains whether it may."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from transformers import TrainingArguments

from ...data.hub import check_upload, reporting_upload_errors


@contextmanager
def checking_upload(args: TrainingArguments) -> Iterator[None]:
    """Around Trainer's constructor, which creates the repository. Only the main process uploads, and needs a token."""
    if not args.push_to_hub or args.process_index:
        yield
        return
    repo_id = args.hub_model_id or Path(args.output_dir).absolute().name
    check_upload(repo_id, args.hub_token)
    with reporting_upload_errors(repo_id):
        yield
