"""Every error is `{"detail": "one sentence or two"}`, with a status that says whose turn it is."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from ...documents.formats.decoding import EncodingError
from ...errors import InputError
from ..errors import ForbiddenError, LimitError, NotFoundError, UnavailableError
from .schemas import Refusal

_STATUSES = {ForbiddenError: 403, NotFoundError: 404, LimitError: 413, UnavailableError: 503}
_MEANINGS = {
    400: "The body is not UTF-8 JSON.",
    403: "The `Host` or `Origin` is another site's, or the document is not yours to remove.",
    404: "There is no such document or page.",
    413: "The request, or the uploads with it, would pass a limit.",
    422: "A field is missing or out of range, or the file cannot be read.",
    429: "Too many requests are waiting for their responses.",
    503: "The models or the documents could not be loaded, or the server was stopped.",
}


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`."""
    return {status: {"model": Refusal, "description": _MEANINGS[status]} for status in statuses}


def add_handlers(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    async def refuse(_: Request, error: InputError) -> JSONResponse:
        if isinstance(error, EncodingError):  # The mend is a field here, and no flag.
            return _response(422, str(error).replace("--encoding ", ""), needs_encoding=True)
        return _response(_STATUSES.get(type(error), 422), str(error))

    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return _response(422, " ".join(map(_in_words, error.errors()[:3])))


def _in_words(fault: dict[str, Any]) -> str:
    if fault["type"] == "json_invalid" or fault["loc"] == ("body",):
        return "The body must be a JSON object. /openapi.json describes its fields."
    if fault["loc"] == ("header", "X-Visitor"):
        return "The header X-Visitor must be a secret of your choice: 16 to 128 letters, digits, - and _, as in a UUID."
    return f"{str(fault['loc'][-1])[:100]}: {fault['msg']}."


def _response(status: int, detail: str, **fields: bool) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode(), **fields}, status)
