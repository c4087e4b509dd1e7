"""What the reviewer is asked: a card's keys, what they ask next, and rules and requests.

A question that is called off returns None, or the card unchanged.
"""

from collections.abc import Sequence
from dataclasses import replace

from memwarden.client.review import Options
from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.proposal import MAX_TITLE_CHARS, ConflictingClaim, SimilarMemory, Subtype
from memwarden_services.cli import times
from memwarden_services.cli.client import Client
from memwarden_services.cli.phrases import shortened
from memwarden_services.cli.review.cards import Card
from memwarden_services.cli.review.keyboard import ESCAPE, Key, choose, edit_line
from memwarden_services.cli.review.layout import rule, say_wrapped
from memwarden_services.cli.terminal import Styled, say, say_table

_HELP = (
    ("a", "approve", "Commit it as shown. In a conflict, both sides stay."),
    ("e", "edit", "Change its words; then approve or supersede."),
    ("m", "metadata", "Change its subtype, title, keywords, themes, tags, repo or confidence."),
    ("w", "where", "Switch between this project and every project."),
    ("r", "reject", "It is wrong. Claims like it are no longer committed without asking."),
    ("d", "defer", "Put it off, until a time if you like."),
    ("s", "supersede", "Commit it in place of a memory, which stays in the history."),
    ("i", "merge", "Supersede, in the suggested words, which keep the older claim's detail."),
    ("o", "compatible", "It is no conflict. The pair is never raised again."),
    ("c", "contradict", "Commit nothing, and put the conflict on record for later."),
    ("x", "dismiss", "It is noise or obsolete. `memwarden reopen` brings it back."),
    ("p", "split", "Make a proposal of each claim in it; or take a cluster apart."),
    ("k", "skip", "Leave it in the queue for next time."),
    ("u", "undo", "Drop your edits; else reverse your last decision, and the one before."),
    ("q", "quit", "Stop. Every decision is already saved."),
)
_SUGGESTED = {action: letter for letter, action, _ in _HELP}

_BACK = Key("q", "back")
_FIELDS = {
    "s": "subtype",
    "t": "title",
    "k": "keywords",
    "h": "themes",
    "g": "tags",
    "r": "repo",
    "c": "confidence",
    "e": "end",
}
_WAKE_UPS = {"d": "with no date", "t": "tomorrow", "w": "in a week", "o": "until…"}

# Not the keys of a card: someone who is approving quickly must not accept a rule by habit.
_ON_A_RULE = (Key("y", "accept the rule"), Key("n", "never offer it"), Key("k", "not now"))
_ON_A_REQUEST = (Key("y", "forget it"), Key("n", "keep it"), Key("k", "not now"))
_QUIT = Key("q", "quit")


def decisions(card: Card) -> list[Key]:
    labels = _after_the_fact(card) if card.is_memory else _waiting(card)
    suggested = _SUGGESTED[card.suggestion.action] if card.suggestion else None
    suggested = "i" if card.merged else suggested
    keys = [Key(letter, label, letter == suggested) for letter, label in labels.items() if label]
    return sorted(keys, key=lambda key: not key.suggested)


def moves(card: Card, undoable: str | None) -> list[Key]:
    undo = "drop the edits" if card.is_edited else undoable and f"undo {undoable}"
    where = {True: "only here", False: "everywhere", None: None}[card.metadata.everywhere]
    labels = {
        "e": "edit",
        "m": "metadata",
        "w": where,
        "k": "skip",
        "u": undo,
        "?": "help",
        "q": "quit",
    }
    return [Key(letter, label) for letter, label in labels.items() if label]


def show_help() -> None:
    say()
    say_table(("", Styled(letter, "bold cyan"), action, what) for letter, action, what in _HELP)


def _waiting(card: Card) -> dict[str, str | None]:
    approve = f"approve the {len(card.members)} as one" if card.is_cluster else "approve"
    approve += " as edited" * card.is_edited + ", keep both" * bool(card.conflicts)
    each = " all" * card.is_cluster
    parts = len(card.suggestion.parts) if card.suggestion and not card.new_text else 0
    split = f"split in {parts}" if parts else "split…"
    return {
        "a": approve,
        "i": card.merged and "replace, in the merged words",
        "s": _replacing(card),
        "o": None if card.is_cluster else _clearing(card),
        "c": "record the conflict" if card.conflicts else "contradict…" if card.similar else None,
        "r": f"reject{each}",
        "x": f"dismiss{each}",
        "d": f"defer{each}…",
        "p": "review one by one" if card.is_cluster else split,
    }


def _after_the_fact(card: Card) -> dict[str, str | None]:
    confirm = "confirm" + " as edited" * card.is_edited
    return {"a": confirm, "s": _replacing(card), "r": "withdraw as wrong", "x": "dismiss"}


def _clearing(card: Card) -> str | None:
    if card.conflicts:
        return "not a conflict"
    return "keep both" if card.refines else None


def _replacing(card: Card) -> str | None:
    if not card.conflicts:
        return "replace a similar memory…" if card.similar else None
    if len(card.conflicts) > 1:
        return f"replace some of the {len(card.conflicts)}…"
    return f"replace “{shortened(card.conflicts[0].text, 36)}”"


def wording(card: Card) -> Card:
    suggested = card.suggestion.text if card.suggestion else None
    text = edit_line("Text", card.new_text or suggested or card.draft)
    if not text:
        return card
    if len(text) > MAX_CLAIM_CHARS:
        raise InvalidInput(f"A claim has at most {MAX_CLAIM_CHARS:,} characters.")
    return replace(card, new_text=None if text == card.draft else text)


def metadata(card: Card) -> Card:
    field = _FIELDS.get(_pick(_FIELDS) or "")
    if field is None:
        return card
    if field == "confidence":
        return _confidence(card)
    if field == "end":
        typed = edit_line("Ends (3d, 2w, a date or never)")
        return replace(card, new_end=times.end(typed)) if typed else card
    value = _subtype() if field == "subtype" else _typed(card, field)
    if value is None or value == getattr(card.metadata, field):
        return card
    return replace(card, new_metadata=card.new_metadata | {field: value})


def other_scope(card: Card) -> Card:
    changes = {name: value for name, value in card.new_metadata.items() if name != "everywhere"}
    if "everywhere" not in card.new_metadata:
        changes["everywhere"] = not card.proposed.everywhere
    return replace(card, new_metadata=changes)


def wake_up() -> Options | None:
    letter = _pick(_WAKE_UPS)
    if letter == "d":
        return {}
    typed = edit_line("Until (4h, 3d, 2w or a date)") if letter == "o" else None
    typed = typed or {"t": "tomorrow", "w": "1w"}.get(letter or "")
    return {"wake_at": times.ahead(typed)} if typed else None


def rivals(card: Card) -> list[str] | None:
    """What the reviewer picks of its conflicts or, if it has none, of the similar memories."""
    others: Sequence[ConflictingClaim | SimilarMemory] = card.conflicts or card.similar
    offered = {str(number): each for number, each in enumerate(others[:9], 1)}
    labels = {number: shortened(each.text, 70) for number, each in offered.items()}
    if not card.conflicts:
        return [offered[letter].id] if (letter := _pick(labels)) else None
    if len(offered) == 1:
        return [card.conflicts[0].id]
    picked: set[str] = set()
    while True:
        ticked = {
            number: f"[{'x' if number in picked else ' '}] {labels[number]}" for number in labels
        }
        match _pick(ticked | {"a": "all of them"} | ({"y": "those ticked"} if picked else {})):
            case None:
                return None
            case "a":
                return [each.id for each in card.conflicts]
            case "y":
                return [offered[number].id for number in sorted(picked)]
            case str(number):
                picked ^= {number}


def parts(card: Card) -> list[str] | None:
    if card.suggestion and card.suggestion.parts and not card.new_text:
        return card.suggestion.parts
    say(Styled("  Put a | between the claims, and make each stand on its own.", "dim"))
    typed = edit_line("Parts", card.text)
    if typed is None:
        return None
    found = [part.strip() for part in typed.split("|") if part.strip()]
    if len(found) < 2:
        raise InvalidInput("It was not split: that takes a | between two claims.")
    return found


def _pick(labels: dict[str, str]) -> str | None:
    say()
    letter = choose([*(Key(*each) for each in labels.items()), _BACK], unlisted=ESCAPE)
    return letter if letter in labels else None


def _subtype() -> Subtype | None:
    choices = {str(number): subtype for number, subtype in enumerate(Subtype, 1)}
    return choices.get(_pick(dict(choices)) or "")


def _typed(card: Card, field: str) -> str | list[str] | None:
    current = getattr(card.metadata, field)
    if isinstance(current, list):
        typed = edit_line(f"{field.capitalize()}, with commas", ", ".join(current))
        return None if typed is None else [t.strip() for t in typed.split(",") if t.strip()]
    typed = edit_line(field.capitalize(), current or "")
    if field == "title" and typed is not None and not 0 < len(typed) <= MAX_TITLE_CHARS:
        raise InvalidInput(f"A title has 1 to {MAX_TITLE_CHARS} characters.")
    return typed


def _confidence(card: Card) -> Card:
    shown = f"{card.confidence:.2f}"
    typed = edit_line("Confidence, from 0 to 1", shown)
    if not typed or typed == shown:
        return card
    try:
        if 0 <= (confidence := float(typed)) <= 1:
            return replace(card, new_confidence=confidence)
    except ValueError:
        pass
    raise InvalidInput("Confidence is a number from 0 to 1.")


def offer_rules(client: Client, asked: set[str]) -> None:
    for offer in client.rules():
        if offer.status != "offered" or offer.id in asked:
            continue
        asked.add(offer.id)
        rule(Styled("A rule, if you want it", "bold"))
        say_wrapped("  ", f"You approved {offer.approvals} of this kind in a row. From now on:")
        say_wrapped("  ", Styled(offer.description, "bold"))
        answer = _ask(*_ON_A_RULE)
        if answer == "y":
            client.accept_rule(offer.id)
            say(
                Styled("Accepted.", "green"), f" To take it back: memwarden rules revoke {offer.id}"
            )
        elif answer == "n":
            client.revoke_rule(offer.id)
            say("Declined.")


def offer_requests(client: Client) -> None:
    for request in list(client.every(client.forget_requests)):
        rule(Styled(f"{request.requested_by} asks to forget", "bold"))
        say_wrapped("  ", Styled(request.text, "bold"))
        say_wrapped(
            "  ", f"{request.reason or 'No reason given.'} ({times.ago(request.created_at)})"
        )
        answer = _ask(*_ON_A_REQUEST)
        if answer == "k":
            continue
        try:
            decision = client.answer_forget_request(request.id, forget=answer == "y")
        except (Conflict, NotFound) as error:
            say(Styled(str(error), "yellow"))
        else:
            done = "Archived." if answer == "y" else "Kept."
            say(Styled(done, "green"), f" To take it back: memwarden undo {decision.id}")


def _ask(*keys: Key) -> str:
    say()
    answer = choose([*keys, _QUIT])
    if answer == _QUIT.letter:
        raise EOFError
    return answer
