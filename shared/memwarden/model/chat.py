"""A chat message, as OpenAI's and Anthropic's SDKs make it. Only its text is kept."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from memwarden.model.base import Label, LocalMoment, Reference, Request
from memwarden.model.claims import TurnRole

MAX_TEXT_CHARS = 200_000

_ROLES: dict[str, TurnRole] = {"developer": "system", "function": "tool"}
_TEXT_PARTS = ("text", "input_text", "output_text")
_HALF_A_PAIR = re.compile(r"[\ud800-\udfff]")


def whole(value: Any) -> Any:
    """Text that was cut inside an emoji is not Unicode, until the half is replaced."""
    if isinstance(value, str):
        return _HALF_A_PAIR.sub("\ufffd", value)
    if isinstance(value, dict):
        return {whole(name): whole(each) for name, each in value.items()}
    return [whole(each) for each in value] if isinstance(value, list | tuple) else value


def text_of(content: object) -> object:
    """Images, files, thinking, tool calls and tool results are not something that was said."""
    if not isinstance(content, list):
        return whole(content)
    texts = []
    for part in content:
        if not isinstance(part, str | dict):
            raise ValueError("each part must be text, or an object with a type")
        if isinstance(part, str) or part.get("type", "text") in _TEXT_PARTS:
            texts.append(part if isinstance(part, str) else part.get("text"))
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("a part of the type text must have its words in the field text")
    return whole("\n\n".join(map(str, texts))) if texts else None


Content = Annotated[
    Annotated[str, Field(max_length=MAX_TEXT_CHARS)] | None,
    BeforeValidator(text_of, json_schema_input_type=str | list[str | dict[str, Any]] | None),
]
ChatRole = Annotated[
    Literal["user", "assistant", "system", "developer", "tool", "function"],
    AfterValidator(lambda role: _ROLES.get(role, role)),
]


class Message(Request):
    """A provider's further fields are passed over."""

    model_config = ConfigDict(extra="ignore")

    role: ChatRole
    content: Content = Field(default=None, description="Text, or parts of which the text is read.")
    name: Annotated[str, Field(max_length=200)] | None = Field(
        default=None, description="The speaker, if users have several names."
    )
    speaker: Label | None = None
    said_at: LocalMoment | None = None
    ref: Reference | None = None

    @property
    def is_blank(self) -> bool:
        """One with only an image or a tool call has no text, but is not blank."""
        return self.content is not None and not self.content.strip()

    @model_validator(mode="before")
    @classmethod
    def _as_a_provider_wrote_it(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if "role" not in given and given.get("type", "message") != "message":
            return {"role": "tool"}  # the Responses API's calls, results and reasoning
        if given.get("role") == "user":
            if "content" not in given:
                raise ValueError("a user's message needs the field content")
            return given
        # The rest is only context, so what cannot be read of it must not cost the user's words.
        try:
            text = text_of(given.get("content"))
        except ValueError:
            text = None
        fits = isinstance(text, str) and len(text) <= MAX_TEXT_CHARS
        return given | {"content": text if fits else None, "name": None}
