"""One review: show a card, take a key, send the decision, and go on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Unpack

from memwarden.client.review import Options, View
from memwarden.errors import Conflict, InvalidInput, NotFound, Overloaded, TooLarge, Unavailable
from memwarden.model.decision import Action, MemoryDecision
from memwarden.model.proposal import MemoryProposal
from memwarden_services.cli.client import Client
from memwarden_services.cli.phrases import counted, say_decided, say_undone, tallied
from memwarden_services.cli.review import layout, questions
from memwarden_services.cli.review.cards import Card, Deck
from memwarden_services.cli.review.keyboard import Key, choose, single_keys
from memwarden_services.cli.review.layout import say_wrapped
from memwarden_services.cli.terminal import Styled, say, say_table

_PROMOTING = (Action.APPROVE, Action.EDIT, Action.SUPERSEDE)

_ECHOED_CHARS = 48
_MENDABLE = (Conflict, InvalidInput, NotFound, Overloaded, TooLarge, Unavailable)


@dataclass(frozen=True)
class Step:
    card: Card
    decision: MemoryDecision | None = None
    """None if the card was skipped."""

    @property
    def action(self) -> Action | None:
        return self.decision.decision if self.decision else None


def _summarise(steps: Sequence[Step]) -> None:
    def members(*actions: Action | None) -> int:
        return sum(len(step.card.members) for step in steps if step.action in actions)

    promotions = [step.decision for step in steps if step.decision and step.action in _PROMOTING]
    rows = (
        ("Reviewed", members(None, *Action) - members(Action.COMPATIBLE), ""),
        ("Promoted", len(promotions), "including edits and supersessions"),
        ("Superseded", sum(len(d.superseded_ids) for d in promotions), "memories replaced"),
        ("Contradictions", sum(s.action is Action.CONTRADICT for s in steps), "put on record"),
        ("Rejected", members(Action.REJECT), ""),
        ("Dismissed", members(Action.DISMISS, Action.CONTRADICT), "out of the queue, preserved"),
        ("Split", members(Action.SPLIT), ""),
        ("Deferred", members(Action.DEFER), ""),
        ("Skipped", members(None), "still in the queue"),
        ("Siblings enriched", sum(len(d.enriched_ids) for d in promotions), "across promotions"),
        ("Clusters merged", sum(bool(d.absorbed_ids) for d in promotions), "each promoted as one"),
    )
    say()
    say(Styled("Review complete.", "bold"))
    say()
    say_table(("", f"{name}:", str(count), Styled(note, "dim")) for name, count, note in rows)


def review_queue(client: Client, view: View) -> bool:
    """False if the person quit before the end."""
    review, finished = Review(client, Deck(client, view)), False
    try:
        with single_keys(), suppress(EOFError, KeyboardInterrupt):
            if view == "pending":
                questions.offer_requests(client)
            review.go_through_all()
            finished = True
    finally:
        if review.steps:
            _summarise(review.steps)
    _say_what_is_left(client)
    return finished


def review_now(client: Client, proposals: list[MemoryProposal]) -> None:
    """Just these proposals, with no opening and no summary."""
    with single_keys(), suppress(EOFError, KeyboardInterrupt):
        Review(client, Deck(client, None, map(Card.of, proposals))).go_through()


class Review:
    """Quitting raises EOFError, as the end of input does."""

    def __init__(self, client: Client, deck: Deck) -> None:
        self._client = client
        self._deck = deck
        self._rules_asked: set[str] = set()
        self.steps: list[Step] = []

    def go_through_all(self) -> None:
        questions.offer_rules(self._client, self._rules_asked)
        while True:
            if self._deck.refill():
                self._introduce()
            elif not self._undoes_the_last():
                return
            self.go_through()

    def go_through(self) -> None:
        while (card := self._deck.draw()) is not None:
            taken = len(self.steps)
            self._ask_about(card)
            if len(self.steps) > taken and (decision := self.steps[-1].decision):
                self._follow_up(decision)

    def _introduce(self) -> None:
        cards, grouping = self._deck.cards, self._deck.grouping
        more = "more " * bool(self.steps)
        proposals = counted(sum(len(card.members) for card in cards), f"{more}proposal")
        merged = sum(card.is_cluster for card in cards)
        say(f"Found {proposals} in {counted(len(cards), 'cluster')} ({merged} multi-member).")
        for note in layout.caveats(grouping) if grouping else ():
            say_wrapped("", Styled(note, "yellow"))

    def _undoes_the_last(self) -> bool:
        """The last card's decision can be taken back like any other."""
        if not self.steps:
            return False
        layout.rule(Styled("That was the last one", "bold"))
        keys = [Key("q", "finish", suggested=True), Key("u", f"undo {self._undoable}")]
        if choose(keys, unlisted="\n\r") != "u":
            return False
        try:
            self._undo()
        except _MENDABLE as error:
            say_wrapped("", Styled(str(error), "red"))
        return True

    def _ask_about(self, card: Card) -> None:
        """Ask until the card has been decided, skipped or put back."""
        asked: Card | None = card
        drawn = None
        while asked is not None:
            card, place = asked, len(self.steps) + 1
            if card is not drawn:
                layout.draw(drawn := card, f"{place} of {place + len(self._deck)}")
            say()
            letter = choose(questions.decisions(card), questions.moves(card, self._undoable))
            try:
                asked = self._press(letter, card)
            except _MENDABLE as error:
                say_wrapped("", Styled(str(error), "red"))

    def _press(self, letter: str, card: Card) -> Card | None:
        """Returns the card to ask about again, if any."""
        match letter:
            case "e":
                return questions.wording(card)
            case "m":
                return questions.metadata(card)
            case "w":
                return questions.other_scope(card)
            case "u" if card.is_edited:
                return Card(card.members, card.draft, card.proposed)
            case "u":
                self._undo(card)
            case "k":
                self.steps.append(Step(card))
                say(Styled("Skipped.", "dim"))
            case "p" if card.is_cluster:
                self._deck.put_back(*card.apart())
            case "?":
                questions.show_help()
                return card
            case "q":
                raise EOFError
            case _:
                return self._choose_decision(letter, card)
        return None

    def _choose_decision(self, letter: str, card: Card) -> Card | None:
        match letter:
            case "a":
                action = Action.EDIT if card.is_edited else Action.APPROVE
                return self._decide(card, action, **card.edits)
            case "r" | "x":
                return self._decide(card, Action.REJECT if letter == "r" else Action.DISMISS)
            case "s" if rivals := questions.rivals(card):
                return self._decide(card, Action.SUPERSEDE, **card.edits | {"claim_ids": rivals})
            case "i":
                return self._decide(
                    card, Action.SUPERSEDE, **card.edits | {"new_text": card.merged}
                )
            case "o" if card.refines:
                return self._decide(card, Action.COMPATIBLE)
            case "o" if rivals := questions.rivals(card):
                return self._decide(card, Action.COMPATIBLE, claim_ids=rivals)
            case "c" if rivals := questions.rivals(card):
                return self._decide(card, Action.CONTRADICT, claim_ids=rivals)
            case "d" if (wake_up := questions.wake_up()) is not None:
                return self._decide(card, Action.DEFER, **wake_up)
            case "p" if parts := questions.parts(card):
                return self._decide(card, Action.SPLIT, texts=parts)
        return card

    def _decide(self, card: Card, action: Action, **options: Unpack[Options]) -> Card | None:
        client = self._client
        try:
            if card.is_cluster:
                decision = client.decide_cluster(
                    card.ids, action, versions=card.versions, **options
                )
            else:
                options["version"] = card.lead.version
                decision = client.decide(card.lead.id, action, **options)
        except (Conflict, NotFound) as error:
            self._deck.put_back(card)
            say_wrapped("", Styled(f"Nothing was decided. {error}", "yellow"))
            return None
        self.steps.append(Step(card, decision))
        say_decided(decision, most=_ECHOED_CHARS)
        return None

    def _follow_up(self, decision: MemoryDecision) -> None:
        self._deck.put_back(*(Card.of(self._client.proposal(part)) for part in decision.part_ids))
        if decision.decision is Action.COMPATIBLE:
            self._deck.put_back(self.steps[-1].card)
        if decision.decision is Action.APPROVE:
            questions.offer_rules(self._client, self._rules_asked)

    @property
    def _undoable(self) -> str | None:
        return f"the {(self.steps[-1].action or 'skip').lower()}" if self.steps else None

    def _undo(self, *interrupted: Card) -> None:
        step = self.steps[-1]
        if step.decision:
            say_undone(self._client.undo(step.decision.id))
        self.steps.pop()
        self._deck.put_back(step.card, *(each for each in interrupted if each.ids != step.card.ids))


def _say_what_is_left(client: Client) -> None:
    counts = client.counts()
    deferred = f", of which {counts.deferred:,} deferred (--view deferred)" * bool(counts.deferred)
    say()
    say(
        f"Still waiting: {tallied(counts.counts)}{deferred}."
        if counts.pending
        else "Nothing waits."
    )
    if client.contradictions(limit=1).items:
        say("Conflicts are on record: see `memwarden contradictions`.")
