"""Every error as RFC 9457 problem details."""

from http import HTTPStatus
from typing import Any

import structlog
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.types import Scope

from memwarden.db.transaction import StorageError
from memwarden.errors import InvalidInput, MemwardenError, TooLarge, Unavailable, UnderWay
from memwarden.model.base import Record, describe_fault
from memwarden.runtime.logs import describe_failure

MEDIA_TYPE = "application/problem+json"
# A refused caller's connections are closed, or they would use up the file descriptors instead.
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1", "Connection": "close"}}

log = structlog.get_logger()


class Problem(Record):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


RESPONSES: dict[int | str, dict[str, Any]] = {
    span: {"description": text, "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
    for span, text in (("4XX", "Refused; `detail` names the cause."), ("5XX", "Not available."))
}


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return JSONResponse(
        body.model_dump(), status, _HEADERS.get(status, {}) | (headers or {}), MEDIA_TYPE
    )


def too_large(limit: int) -> TooLarge:
    return TooLarge(
        f"The body is larger than the limit of {limit // 2**20} MiB. Files may be as large as "
        "MEMWARDEN_MAX_UPLOAD_MB, when they are uploaded as multipart/form-data."
    )


def problem_for(error: Exception, scope: Scope | None = None) -> JSONResponse:
    match error:
        case UnderWay():
            return JSONResponse({"under_way": error.id, "detail": str(error)}, error.status)
        case MemwardenError():
            return problem(error.status, str(error))
        case RequestValidationError():
            return _invalid(list(error.errors()))
        case HTTPException(status_code=413) if scope:
            return problem_for(too_large(scope[MAX_BODY_SIZE_SCOPE_KEY]))
        case HTTPException():
            return problem(error.status_code, error.detail, dict(error.headers or {}))
    log.error("request failed", failure=describe_failure(error))
    if isinstance(error, StorageError):
        return problem(Unavailable.status, f"The ledger cannot do this now: {error}.")
    return problem(500, "memwarden failed unexpectedly; its log says where.")


def install(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> JSONResponse:
        return problem_for(error, request.scope)

    for kind in (MemwardenError, RequestValidationError, HTTPException, StorageError, Exception):
        app.add_exception_handler(kind, handle)


def _invalid(faults: list[Any]) -> JSONResponse:
    too_long = any(f["type"] == "string_too_long" and f["loc"][-1] in _TEXTS for f in faults)
    detail = "; ".join(_describe(fault) for fault in faults[:5])
    return problem(TooLarge.status if too_long else InvalidInput.status, detail)


_TEXTS = ("text", "content")


def _describe(fault: dict[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return (
            f"The body is not valid JSON: {fault['ctx']['error']} at character {fault['loc'][-1]}"
        )
    if isinstance(fault.get("input"), bytes):
        return "The body must be JSON, sent with Content-Type: application/json"
    return describe_fault(fault["loc"][1:] or fault["loc"], fault["msg"])
