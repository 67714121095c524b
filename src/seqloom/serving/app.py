"""The routes."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, TypeVar

import orjson
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from seqloom.errors import SeqloomError
from seqloom.reports.fonts import chinese_font
from seqloom.serving.limits import MAX_BODY_BYTES
from seqloom.serving.questions import QUESTIONS, Question
from seqloom.serving.served import Listing, ServedModels

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
_PAGE = Path(__file__).parent / "page"
_OWN_FILES_ONLY = "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
_WATCH_AFTER = 0.25  # seconds: a quicker request is not worth watching for a client that leaves


class Results(BaseModel, Generic[Result]):
    results: list[Result]


class Problem(BaseModel):
    detail: str


_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning}
    for status, meaning in {
        404: "No such model is served",
        413: "Too much for one request",
        422: "A bad field",
        503: "The model's queue is full",
    }.items()
}


def create_app(models: ServedModels, hosts: Sequence[str]) -> FastAPI:
    """`hosts` are the names by which it may be reached, so that no web site can pose as it."""
    app = FastAPI(
        title="seqloom",
        version=version("seqloom"),
        # FastAPI's own pages load scripts from elsewhere, and its logs would quote users' text.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        exception_handlers={RequestValidationError: _bad_request},
    )
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)

    for path, question in QUESTIONS.items():
        app.post(
            f"/v1/{path}",
            name=path.replace("/", " "),
            description=question.__doc__,
            responses={200: {"model": Results[question.result]}} | _PROBLEMS,  # type: ignore[name-defined]
        )(_endpoint(question, models))

    @app.get("/v1/models")
    async def list_models() -> Listing:
        return await models.listing()

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        headers = {"Content-Security-Policy": _OWN_FILES_ONLY}
        return FileResponse(_PAGE / "index.html", headers=headers)

    @app.get("/cjk.otf", include_in_schema=False)
    def font() -> Response:
        headers = {"Cache-Control": "max-age=86400"}
        return Response(chinese_font(), media_type="font/otf", headers=headers)

    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


def _endpoint(kind: type[Question], models: ServedModels) -> Callable[..., Awaitable[Response]]:
    async def endpoint(question: Question, request: Request) -> Response:
        lane = await models.lane_for(question)
        try:
            results = await _while_connected(request, lane.ask(question))
        except HTTPException:
            raise
        except asyncio.CancelledError:
            raise HTTPException(503, "The server is stopping.") from None
        except SeqloomError as error:
            raise HTTPException(422, str(error)) from None
        except Exception as error:
            # Its message could quote a user's text.
            trace = "".join(traceback.format_tb(error.__traceback__))
            logger.error("%s in %s:\n%s", type(error).__name__, request.url.path, trace)
            raise HTTPException(500, "seqloom failed. The server's log says where.") from None
        body = orjson.dumps({"results": results}, option=orjson.OPT_SERIALIZE_NUMPY)
        return Response(body, media_type="application/json")

    endpoint.__annotations__["question"] = kind  # FastAPI reads the body's type from here
    return endpoint


async def _while_connected(request: Request, answering: Awaitable[Result]) -> Result:
    task = asyncio.ensure_future(answering)
    try:
        while not (await asyncio.wait([task], timeout=_WATCH_AFTER))[0]:
            if await request.is_disconnected():
                raise HTTPException(400, "The client has gone.")
    finally:
        task.cancel()
    return task.result()


async def _bad_request(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer repeats the input, however large."""
    if "json" not in request.headers.get("content-type", "").lower():
        return JSONResponse({"detail": "Send JSON, with Content-Type: application/json."}, 415)
    problems = [
        f"Not valid JSON, at character {each['loc'][1]}"
        if each["type"] == "json_invalid"
        else f"{'.'.join(map(str, each['loc'][1:])) or 'body':.100}: {each['msg']}"
        for each in error.errors()[:5]
    ]
    return JSONResponse({"detail": "; ".join(problems)}, 422)
