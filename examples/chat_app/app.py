"""A chat app whose users each decide what it remembers about them. `run.py` starts it."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, Cookie, Depends, FastAPI, HTTPException
from fastapi.responses import HTMLResponse, RedirectResponse

from memwarden import Client

USERS = {"ines": "ines+a@example.invalid", "bo": "auth0|42"}

app = FastAPI()
memwarden = Client()  # from MEMWARDEN_URL and MEMWARDEN_TOKEN, which stay on the server


def memory_of(user: Annotated[str, Cookie()] = "ines") -> Client:
    """Put your own sign-in here: this one believes any cookie."""
    if user not in USERS:
        raise HTTPException(401)
    return memwarden.in_workspace(USERS[user])


Memory = Annotated[Client, Depends(memory_of)]


def answer(recalled: list[str], messages: list[dict[str, Any]]) -> str:
    """Call your model here, with `recalled` beside the messages."""
    return f"I remember: {'; '.join(recalled)}" if recalled else "Tell me more."


@app.post("/chat")
def chat(memory: Memory, messages: Annotated[list[dict[str, Any]], Body(min_length=1)]) -> str:
    recalled = [hit.line for hit in memory.recall(messages[-1]["content"], limit=3).items]
    memory.ingest(messages=messages)  # the whole history; only its new turns are read
    return answer(recalled, messages)


@app.post("/memory-token")
def memory_token(memory: Memory) -> dict[str, str]:
    """Lets the page review this user's memory, and nobody else's, for ten minutes."""
    user = memory.workspace
    return {"token": memory.create_token(user, "reviewer", workspaces=[user], expires_in=600).token}


@app.get("/as/{user}")
def sign_in(user: str) -> RedirectResponse:
    response = RedirectResponse("/")
    response.set_cookie("user", user, httponly=True, samesite="strict")
    return response


@app.get("/")
def page(memory: Memory) -> HTMLResponse:
    html = Path(__file__).with_name("index.html").read_text()
    return HTMLResponse(html.replace("{memwarden}", memory.url).replace("{user}", memory.workspace))
