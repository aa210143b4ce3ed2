"""Uploads to the Hugging Face Hub."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id

from ..errors import InputError, first_line

_LOG_IN = "Run `hf auth login` with a token that may write, or set HF_TOKEN."


def check_upload(repo_id: str, token: str | None = None) -> str:
    """The id with its owner. Refuses a bad id or token now, not after the work that was to be uploaded."""
    try:
        validate_repo_id(repo_id)
    except HFValidationError:
        raise InputError(f"{repo_id!r} is not a Hub id. Write it as NAME or OWNER/NAME.") from None
    if not (token or get_token()):
        raise InputError(f"Uploading to {repo_id} needs a Hub token, and there is none. {_LOG_IN}")
    with reporting_upload_errors(repo_id):
        user = HfApi().whoami(token)["name"]
    return repo_id if "/" in repo_id else f"{user}/{repo_id}"


def upload(folder: Path, repo_id: str, repo_type: str, private: bool = False, replacing: Sequence[str] = ()) -> str:
    """Upload `folder`, and return its address. The repository's other files that match `replacing` are deleted."""
    api = HfApi()
    with reporting_upload_errors(repo_id, f" {folder} is complete."):
        sdk = "static" if repo_type == "space" else None
        url = api.create_repo(repo_id, repo_type=repo_type, private=private or None, exist_ok=True, space_sdk=sdk)
        if private and not api.repo_info(url.repo_id, repo_type=repo_type).private:
            raise InputError(f"{url.repo_id} exists and is public, so nothing was uploaded. Make it private first.")
        api.upload_folder(
            repo_id=url.repo_id,
            repo_type=repo_type,
            folder_path=folder,
            delete_patterns=list(replacing) or None,
            commit_message="Upload with hf-kgd",
        )
    return str(url)


@contextmanager
def reporting_upload_errors(repo_id: str, note: str = "") -> Iterator[None]:
    """Turn the errors of an upload into one line: the cause, then `note`, then what to do."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The Hub's client lets its HTTP library's errors through.
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403):
            raise InputError(f"The Hub refused your token for {repo_id}.{note} {_LOG_IN}") from error
        raise InputError(
            f"Cannot upload to {repo_id}: {first_line(error)}.{note} Check the connection, and try again."
        ) from error
