"""The rating page's routes. Each takes the rater's name, and answers with all that the page then shows."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel, ConfigDict, Field

from ...experiments.ratings.reading import PAPER_SCALE
from ..api.refusals import add_handlers
from ..assets import asset_routes
from ..server import NO_TELEMETRY
from .chats import SCALE, ChatStudy
from .errors import OutOfDateError
from .log import tidy_name
from .replies import ReplyStudy

logger = logging.getLogger(__name__)

_PAGE, _CHAT_PAGE = Path(__file__).with_name("page"), Path(__file__).parents[1] / "page"
_SHARED_ASSETS = ("/styles/base.css", "/icon.svg")

State = dict[str, Any]
ReplyScore = Annotated[int, Field(ge=PAPER_SCALE.low, le=PAPER_SCALE.high)]


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Visit(_Body):
    rater: str


class ReplyScores(_Body):
    engagingness: ReplyScore
    knowledgeability: ReplyScore


class ItemScores(Visit):
    token: str
    scores: list[ReplyScores]


class TopicChoice(Visit):
    topic: str


class Message(Visit):
    chat: str
    turn: int
    line: str


class ChatScore(Visit):
    chat: str
    score: Annotated[int, Field(ge=SCALE.low, le=SCALE.high)]


def create_app(study: ReplyStudy | ChatStudy) -> FastAPI:
    """To be served behind the guard. Requests take turns, since they share the study, its file and its models."""
    shared = [route for route in asset_routes(_CHAT_PAGE) if route.path in _SHARED_ASSETS]
    app = FastAPI(routes=[*asset_routes(_PAGE), *shared], telemetry=NO_TELEMETRY, docs_url=None, redoc_url=None)
    add_handlers(app)
    lock = threading.Lock()

    def respond(visit: Visit, step: Callable[..., None] | None = None, *arguments: Any) -> State:
        try:
            rater = tidy_name(visit.rater.lower())  # A phone capitalises a name that a laptop does not.
            with lock:
                if step:
                    step(rater, *arguments)
                return {"rater": rater, **study.state(rater)}
        except OutOfDateError as error:
            raise HTTPException(409, str(error)) from None
        except OSError as error:  # Its paths are for the terminal, since they may name the systems.
            logger.error(f"A rater's work could not be saved: {error}")
            raise HTTPException(503, "This could not be saved. Please tell whoever runs the study.") from None

    @app.post("/api/state")
    def state(visit: Visit) -> State:
        return respond(visit)

    if isinstance(study, ReplyStudy):

        @app.post("/api/replies/rate")
        def rate_replies(body: ItemScores) -> State:
            return respond(body, study.rate, body.token, [scores.model_dump() for scores in body.scores])

    else:

        @app.post("/api/chat/start")
        def start_chat(body: TopicChoice) -> State:
            return respond(body, study.start, body.topic)

        @app.post("/api/chat/say")
        def say(body: Message) -> State:
            return respond(body, study.say, body.chat, body.turn, body.line)

        @app.post("/api/chat/rate")
        def rate_chat(body: ChatScore) -> State:
            return respond(body, study.rate, body.chat, body.score)

    return app
