"""Who may do what, and where: tokens, workspaces and signing in to the web app."""

import re
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

import typer

from memwarden.errors import Conflict, InvalidInput, Unavailable
from memwarden.model.access import (
    DEFAULT_WORKSPACE,
    IssuedToken,
    NatsUse,
    Policy,
    Role,
    Token,
    Workspace,
    is_issued,
)
from memwarden.model.names import subject_token
from memwarden_services.cli import lookup, times
from memwarden_services.cli.session import Commands, Session, is_bare, with_session
from memwarden_services.cli.terminal import Part, Styled, hint, say, say_lines, say_table

if TYPE_CHECKING:
    from memwarden.hosting.nats_server import BrokerAccess

app = Commands()
token = Commands()
app.add_typer(token, name="token")

_MEANINGS = {
    Policy.CAREFUL: "only passing, harmless claims are committed without asking",
    Policy.FLOW: "your own harmless claims are committed without asking, lasting ones too",
    Policy.STRICT: "nothing is committed without asking",
}


@token.callback(invoke_without_command=True)
@with_session
def _token(
    session: Session,
    context: typer.Context,
    nats: Annotated[
        bool, typer.Option("--nats", help="Print the address for a NATS producer or subscriber.")
    ] = False,
    only: Annotated[
        NatsUse | None,
        typer.Option(help="With --nats: good for this use alone, and with -w, only there."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(help="With --only: separate credentials, with their own place in the feed."),
    ] = None,
    withdraw: Annotated[
        bool, typer.Option("--revoke", help="With --only: end those credentials.")
    ] = False,
) -> None:
    """Create, list and revoke tokens; or get NATS credentials."""
    if not is_bare(context):
        return
    if (only and not nats) or ((withdraw or name) and not only):
        raise InvalidInput("--only goes with --nats, and --name and --revoke with both.")
    if name and not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", name):
        raise InvalidInput("--name takes up to 40 letters, digits, hyphens and underscores.")
    if only:
        _restricted(session, only, name, stands=not withdraw)
    elif nats:
        access, _ = _broker(session)
        subject = f"{access.prefix}.ingest.{subject_token(session.workspace)}"
        session.show(
            {"url": access.producer_url, "subject": subject}, lambda shown: say(shown["url"])
        )
        hint(f"Publish to {subject}; subscribe to {access.prefix}.events.>")
        hint("It reaches every workspace. --only makes credentials that can do less.")
    else:
        say_lines(context.get_help())


@token.command()
def create(
    session: Session,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Who will hold it.")],
    role: Annotated[Role, typer.Option(help="What it may do.")] = Role.AGENT,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="WORKSPACE", help="Limit it to a workspace; can be repeated."),
    ] = None,
    expires_in: Annotated[
        int | None, typer.Option(min=1, metavar="SECONDS", help="Let it work only for so long.")
    ] = None,
) -> None:
    """Make a token, and print its secret this once.

    A --workspace other than the default limits the token, as --only does.
    """
    implied = None if session.workspace == DEFAULT_WORKSPACE else [session.workspace]
    issued = session.connection.create_token(
        name, role, workspaces=only or implied, expires_in=expires_in
    )
    session.show(issued, _issued)


@token.command("list")
def list_tokens(session: Session) -> None:
    """List the tokens, without their secrets."""
    found = session.connection.tokens()
    headings = ("id", "role", "workspaces", "state", "name")
    session.show({"items": found}, lambda _: say_table(map(_row, found), headings))


@token.command()
def revoke(
    session: Session,
    typed: Annotated[str, typer.Argument(metavar="ID", help="A token's id, or its name.")],
) -> None:
    """Stop a token from working, at once."""
    client = session.connection
    valid = [each for each in client.tokens() if not each.revoked_at]
    named = [each.id for each in valid if each.name == typed]
    if len(named) > 1:
        raise Conflict(f"Several tokens have that name. Choose one: {', '.join(named)}.")
    revoked = client.revoke_token(
        named[0] if named else lookup.completed(typed, lambda: valid, "token")
    )
    session.show(revoked, lambda _: say(f"Revoked {revoked.actor} ({revoked.id})."))


def _restricted(session: Session, use: NatsUse, name: str | None, *, stands: bool) -> None:
    import asyncio

    from memwarden.bus.subjects import event_stream
    from memwarden.hosting.grants import FEED_API, Grant
    from memwarden.hosting.nats_server import keep_feed, set_grant

    access, pid = _broker(session)
    asked = Grant(use, session.named, name=name)
    grant = set_grant(session.data, access, pid, asked, stands=stands)
    if use is NatsUse.FEED:
        asyncio.run(keep_feed(access, grant, stands=stands))
    if not stands:
        session.show({"revoked": grant.user}, lambda _: say(f"Revoked {grant.user}."))
        return
    sends, hears = grant.subjects(access.prefix)
    shown = {"url": access.url_for(grant), "subject": (sends + hears)[0]}
    feed = {"stream": event_stream(access.prefix), "consumer": grant.user, "api_prefix": FEED_API}
    session.show(shown | feed if use is NatsUse.FEED else shown, lambda _: say(shown["url"]))
    if use is NatsUse.FEED:
        hint("Pull from {consumer} on {stream}, with the API prefix {api_prefix}.".format(**feed))
        sends = []
    for verb, subjects in (("publish", sends), ("subscribe", hears)):
        if subjects:
            hint(f"It may {verb} to {', '.join(subjects)}")


def _broker(session: Session) -> "tuple[BrokerAccess, int]":
    """How the embedded broker is reached, and its pid."""
    from memwarden.hosting.nats_server import read_access
    from memwarden_services.launcher.instance import Instance

    session.require_owner()
    if not session.settings.nats_url and session.is_local:
        state = Instance(session.settings.data_dir).state()
        if state and "broker" in state.children and (access := read_access(session.data)):
            return access, state.children["broker"]
    raise Unavailable(
        "Only the embedded broker of this data folder has credentials to print. For another "
        "server, ask whoever runs it for a user who may publish to memwarden.ingest.*."
    )


def _issued(issued: IssuedToken) -> None:
    say(issued.token)
    hint(f"For {issued.actor} ({issued.id}), in {_where(issued)}. It is shown once.")


def _row(each: Token) -> tuple[Part, ...]:
    moment = times.local(each.revoked_at or each.created_at)
    state = Styled(f"revoked {moment}", "red") if each.revoked_at else f"made {moment}"
    if each.expires_at and not each.revoked_at:
        state = f"until {times.local(each.expires_at)}"
    return Styled(each.id, "dim"), each.role, _where(each), state, each.name


def _where(each: Token) -> str:
    return ", ".join(each.workspaces or ["all workspaces"])


@app.command()
def workspaces(
    session: Session,
    part: Annotated[str | None, typer.Argument(metavar="TEXT", help="A part of the name.")] = None,
    waiting: Annotated[bool, typer.Option("--waiting", help="Only where something waits.")] = False,
) -> None:
    """List the workspaces, with what waits in each."""
    listed = session.connection.workspaces(q=part, waiting=waiting)
    session.show({"items": listed}, lambda found: _list(found["items"]))


@app.command()
def policy(
    session: Session,
    new: Annotated[
        Policy | None, typer.Argument(metavar="POLICY", help="Leave it out to see the policy.")
    ] = None,
) -> None:
    """Show or set what a workspace commits without asking."""
    if new:
        current = session.connection.set_policy(session.workspace, new).policy
    else:
        session.client.counts()  # refused if the token may not enter
        current = session.client.workspaces(name=session.workspace)[0].policy
    session.show(
        {"workspace": session.workspace, "policy": current},
        lambda _: say(f"{session.workspace} is {current}: {_MEANINGS[current]}."),
    )


@app.command()
def timezone(
    session: Session,
    zone: Annotated[str, typer.Argument(metavar="ZONE", help="As Europe/Lisbon, or `machine`.")],
) -> None:
    """Set the zone in which a workspace reads "tomorrow"."""
    chosen = None if zone == "machine" else zone
    changed = session.connection.set_time_zone(session.workspace, chosen)
    session.show(
        changed, lambda _: say(f"{changed.name} keeps the time of {chosen or 'its machine'}.")
    )


def _list(found: list[Workspace]) -> None:
    rows = [(w.name, w.policy, str(w.memories), str(w.pending), w.time_zone or "") for w in found]
    say_table(rows, ("workspace", "policy", "memories", "waiting", "time zone"))


@app.command("open")
def open_web_app(
    session: Session,
    browser: Annotated[bool, typer.Option(help="Start a browser, or only print the link.")] = True,
) -> None:
    """Open the web app in a browser, signed in."""
    import webbrowser

    # The link carries a token, so it goes only to a person, and only if it works.
    session.require_person()
    session.connection.whoami()
    token = session.given_token or session.stored_token()
    workspace = session.covered[0].workspace
    query = {} if workspace == DEFAULT_WORKSPACE else {"workspace": workspace}
    site = session.url.rstrip("/")
    link = f"{site}/?{urlencode({'token': token} | query)}"
    opened = browser and not session.json and webbrowser.open(link)
    if session.given_token or not is_issued(token):
        link = f"{site}/?{urlencode(query)}".rstrip("?")
    session.show(
        {"url": link}, lambda _: say(f"Opened {site} in your browser." if opened else link)
    )
