"""Downloads from the Hugging Face Hub, at a known commit, with errors that name their cause."""

import logging
import os
from pathlib import Path
from typing import TypedDict, Unpack

from huggingface_hub import constants, errors, snapshot_download

from ..errors import InputError, causes, first_line
from .full_disk import FullDiskError, full_disk_reason

logger = logging.getLogger(__name__)

# The default models that belong to no preset. A preset's are under `revisions` in its preset.json.
PINNED_COMMITS = {
    "dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",  # Type Swaps
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",  # the SKT paper's recipe
    "google/bert_uncased_L-2_H-128_A-2": "30b0a37ccaaa32f332884b96992754e246e48c5f",  # reproduce, at its small scale
    # the assistant, for text that is not English
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}

_LOG_IN = "run `hf auth login` or set HF_TOKEN"


class HubOptions(TypedDict, total=False):
    """The arguments of `from_pretrained` that say how to download."""

    token: str | bool | None
    cache_dir: str | os.PathLike | None
    local_files_only: bool


def split_revision(name: str) -> tuple[str, str | None]:
    """
    >>> split_revision("ada/reader@refs/pr/1"), split_revision("ada/reader")
    (('ada/reader', 'refs/pr/1'), ('ada/reader', None))
    """
    hub_id, _, revision = name.partition("@")
    return hub_id, revision or None


def download(
    name: str,
    wanted: list[str],
    unwanted: list[str] | None = None,
    alternative: str = "",
    **options: Unpack[HubOptions],
) -> str:
    """The cache's folder with the `wanted` files of `OWNER/NAME[@REVISION]`. An error's advice ends in `alternative`.

    After an interruption, the files that were complete are kept, and the others start again.
    """
    hub_id, revision = split_revision(name)
    revision = revision or PINNED_COMMITS.get(hub_id)
    cache_dir = options.get("cache_dir")
    try:
        return snapshot_download(
            hub_id,
            revision=revision,
            allow_patterns=wanted,
            ignore_patterns=unwanted,
            token=options.get("token"),
            cache_dir=None if cache_dir is None else os.fspath(cache_dir),
            local_files_only=options.get("local_files_only", False),
        )
    except KeyboardInterrupt:
        logger.warning(f"The download of {hub_id} was interrupted. Its unfinished files will start again next time.")
        raise
    except Exception as error:  # The Hub's client lets its HTTP library's errors through.
        cache = Path(cache_dir or constants.HF_HUB_CACHE)
        if reason := full_disk_reason(error):
            raise FullDiskError(cache, reason, "set HF_HOME to a folder on another disk") from error
        cause = _explain_failure(error, revision, cache, options.get("local_files_only", False))
        message = f"{hub_id} could not be downloaded: {cause} {alternative}"
        raise InputError(message.rstrip()) from error


def _explain_failure(error: Exception, revision: str | None, cache: Path, local_files_only: bool) -> str:
    """The Hub's client reports most failures as a file that is not in the cache, so this reads the whole chain."""
    chain = list(causes(error))

    def found(*kinds: type[BaseException]) -> BaseException | None:
        return next((cause for cause in chain if isinstance(cause, kinds)), None)

    if found(errors.HFValidationError):
        return "it is neither a folder nor a Hub id. Check the path, or write the id as OWNER/NAME."
    if found(errors.GatedRepoError):
        return f"it is gated. Accept its terms on its Hub page, then {_LOG_IN}."
    if found(errors.RevisionNotFoundError):
        return f"it has no revision {revision}. Name one of its branches, tags or commits."
    if found(errors.RepositoryNotFoundError):
        return f"no folder or public repository has that name. Check the name, or if it is private, {_LOG_IN}."
    if local_files_only:
        return f"it is not in {cache}, and local_files_only is set. Load it once without that."
    if found(errors.OfflineModeIsEnabled):
        return f"it is not in {cache}, and HF_HUB_OFFLINE is set. Unset that for one run."
    if found(PermissionError, NotADirectoryError, FileExistsError):
        return f"{cache} cannot be written to ({first_line(chain[-1])}). Set HF_HOME to a folder of your own."
    if isinstance(refusal := found(errors.HfHubHTTPError), errors.HfHubHTTPError):
        return _explain_http_error(refusal)
    if any(type(cause).__name__ == "ProxyError" for cause in chain):  # of whichever HTTP library the client uses
        return f"the proxy refused the connection ({first_line(chain[-1])}). Check HTTPS_PROXY."
    detail = first_line(chain[-1])
    if "CERTIFICATE_VERIFY_FAILED" in detail:
        return f"the server's certificate is not trusted ({detail}). Behind a proxy, set SSL_CERT_FILE."
    proxies = [name for name in ("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy") if os.environ.get(name)]
    through = f" and the proxy in {proxies[0]}" if proxies else ""
    return f"the connection failed ({detail}). Check the network{through}, and try again."


def _explain_http_error(refusal: errors.HfHubHTTPError) -> str:
    status = refusal.response.status_code
    answer = f"the Hub answered {status} ({refusal.server_message or refusal.response.reason_phrase})"
    if status in (401, 403):
        return f"{answer}. Check the name and your token: {_LOG_IN}."
    return f"{answer}. {'Try again later' if status == 429 or status >= 500 else 'Check the name and the revision'}."
