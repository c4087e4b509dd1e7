"""What an agent is told at the start of a session and with each prompt, and what the person is."""

from typing import Annotated

from pydantic import Field

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot
from memwarden.language.protocols import Embedder
from memwarden.ledger import cards, claims, conflicts, everywhere, workspaces
from memwarden.model.access import Caller, WorkspaceName
from memwarden.model.base import VERBATIM, Label, Record, Request
from memwarden.model.ids import digest, proposal_id_of
from memwarden.model.lifecycle import ClaimState
from memwarden.model.proposal import ProposalStatus
from memwarden.model.recall import MAX_QUERY_CHARS
from memwarden.model.state import STATE_HEADINGS
from memwarden.recalled import mark
from memwarden.rules import prompts
from memwarden.rules.prompts import Line, Prompt
from memwarden_services.conversations.relevance import Topic, topics_of
from memwarden_services.recall import context
from memwarden_services.working_state.routes import states_in

# Together they stay under the 2,500 tokens of Codex and the 10,000 characters of Claude Code.
_START_TOKENS, _STATE_TOKENS, _PROMPT_TOKENS = 1_500, 300, 500
_MOST_RECALLED = 3
_MOST_CARDS = 2
_CARD_CHARS = 200

Names = Annotated[list[WorkspaceName], Field(max_length=100), VERBATIM]


class BriefingRequest(Request):
    prompt: Annotated[str, Field(max_length=MAX_QUERY_CHARS), VERBATIM] = ""
    start: bool = Field(default=False, description="Add the standing rules and the working state.")
    attended: bool = Field(default=False, description="A person will see the `notice`.")
    agent: Label | None = Field(default=None, description="Whose working state; for a reviewer.")
    also: Names = Field(default=[], description="Further workspaces of the same project.")
    shared: Names = Field(default=[], description="Workspaces to read what was approved in.")
    known: Annotated[list[Label], Field(max_length=10_000), VERBATIM] = Field(
        default=[], description="All that earlier answers had in `told`."
    )


class Briefing(Record):
    context: str = Field(description="For the agent. It never holds what waits.")
    notice: str = Field(description="For the person only.")
    told: list[str]


def compose(
    db: Snapshot,
    workspace: str,
    asked: BriefingRequest,
    viewer: Caller,
    model: Embedder | None,
    site: str,
) -> tuple[Briefing, list[str]]:
    """Also returns the ids of the memories that bear on the prompt."""
    own = list(filter(viewer.may_enter, [workspace, *asked.also]))
    names = list(dict.fromkeys(own + list(filter(viewer.may_enter, asked.shared))))
    known = set(asked.known)
    standing = _standing(db, names, own) if asked.start else []
    recalled, waiting = _bearing(db, names, own, topics_of(asked.prompt, model))
    lines = _new(standing, known)
    lines += prompts.within(_PROMPT_TOKENS, _new(recalled[:_MOST_RECALLED], known))
    disputed = (each.memory_id for each in (*recalled[:_MOST_RECALLED], *lines) if each.disputed)
    corrections = [c for each in disputed for c in conflicts.disputing(db, proposal_id_of(each))]
    untold = {c["id"]: c for c in (*corrections, *waiting) if c["id"] not in known}
    shown = list(untold.values())[:_MOST_CARDS] if asked.attended else []
    queues = [workspaces.queue_counts(db, name) for name in names if asked.start]
    sizes = [
        prompts.reminder(q.workspace, q.pending, q.oldest_at, q.forget_requests) for q in queues
    ]
    state = _working_state(db, own, viewer, asked.agent) if asked.start else ""
    briefing = Briefing(
        context="\n".join(filter(None, [prompts.render(lines), state, *sizes])),
        notice="\n".join(filter(None, [*sizes, *(_card(db, c, viewer, site) for c in shown)])),
        told=[*map(_key, lines), *(claim["id"] for claim in shown)],
    )
    return briefing, [line.memory_id for line in recalled[:_MOST_RECALLED]]


def _standing(db: Snapshot, names: list[str], own: list[str]) -> list[Line]:
    """Each workspace gets an equal share, and leaves what it does not need to the next."""
    lines, left = list[Line](), _START_TOKENS
    for place, name in enumerate(reversed(names)):
        prompt = Prompt(left // (len(names) - place))
        context.fill(db, prompt, name, reviewed_only=name not in own, standing_only=True)
        lines, left = (
            lines + prompt.lines,
            left - prompts.estimate_tokens(prompts.render(prompt.lines)),
        )
    return lines


def _bearing(
    db: Snapshot, names: list[str], own: list[str], topics: list[Topic]
) -> tuple[list[Line], list[ClaimRow]]:
    """The memories and the waiting claims that bear on the prompt, best first."""
    matches = [
        match
        for name in names
        for topic in topics
        for match in topic.matches(
            db, name, [ClaimState.LIVE] + [ClaimState.WAITING] * (name in own)
        )
    ]
    matches += [
        match
        for name in names
        for origin, numbers in everywhere.lent_to(db, name).items()
        for topic in topics
        for match in topic.among(db, origin, numbers)
    ]
    ranked = sorted(matches, key=lambda match: -match.score)
    found = {match.claim["number"]: match.claim for match in ranked}.values()
    lines = (
        context.line_of(db, claim["number"], reviewed_only=claim["workspace"] not in own)
        for claim in found
        if claims.is_memory(claim)
    )
    return list(filter(None, lines)), [c for c in found if c["status"] == ProposalStatus.PENDING]


def _new(lines: list[Line], known: set[str]) -> list[Line]:
    fresh = {key: line for line in lines if (key := _key(line)) not in known}
    known.update(fresh)
    return list(fresh.values())


def _key(line: Line) -> str:
    """A memory is news again when its words change, and when a dispute begins or ends."""
    return digest(line.speaker, line.text, line.disputed)[:12]


def _working_state(db: Snapshot, own: list[str], viewer: Caller, agent: str | None) -> str:
    """The latest of this agent, of commands without a token, or of the caller."""
    names = (agent, "local", viewer.name) if viewer.is_reviewer else ()
    token_id = None if viewer.is_reviewer else viewer.id
    for state in (state for name in own for state in states_in(db, name, token_id)):
        if not viewer.is_reviewer or str(state.agent).partition(":")[2] in names:
            said = [
                f"{title}: {x}" for part, title in STATE_HEADINGS.items() for x in state.lines(part)
            ]
            lines = prompts.within(_STATE_TOKENS, (Line("", each) for each in said))
            heading = f"Your working state, as saved on {state.updated_at:%Y-%m-%d}:"
            return mark("\n".join([heading, *map(str, lines)])) if lines else ""
    return ""


def _card(db: Snapshot, claim: ClaimRow, viewer: Caller, site: str) -> str:
    """What waits, and a command and a link that each decide it in one step."""
    what = "A claim"
    if viewer.is_reviewer or cards.submitted_by(db, claim, viewer):
        words = "".join(c if c.isprintable() else " " for c in claim["text"])
        what = f"“{words[:_CARD_CHARS]}{'…' * (len(words) > _CARD_CHARS)}”"
    replaces = any(map(claims.is_memory, conflicts.current(db, claim)))
    why, verb = (" to replace a memory", "supersede") if replaces else ("", "approve")
    why += ", to hold in every project" * bool(claim["metadata"].get("everywhere"))
    command = f"memwarden {verb} {claim['id']} -w {claim['workspace']}"
    link = prompts.card_link(site, claim["workspace"], claim["id"])
    return f"{what} waits for you{why}. In a terminal: `{command}`, or `reject`. Or open {link}"
