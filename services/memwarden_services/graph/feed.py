"""Give a committed claim the facts that its words hold: names, types and edges."""

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.language.sentences import sentence_spans
from memwarden.ledger import claims
from memwarden.ledger.commits import ClaimBelieved
from memwarden.ledger.graph import checks, entities, facts, reading, views
from memwarden.ledger.graph.facts import Fact, Weight, fold, role_name
from memwarden.ledger.graph.schema import MENTIONED, PERSON
from memwarden.ledger.graph.statements import SPEAKER, Hints, Sentence, Statement
from memwarden.model.claims import Sensitivity, Subject
from memwarden.model.graph import UNTYPED

_UNKNOWN_ROLES = ("someone else", "something")
_MOST_MENTIONS = 8


def feed(notice: ClaimBelieved) -> None:
    """Read the claim as it is now worded, unless it is a graph write."""
    tx = notice.entry.tx
    claim = claims.get(tx, notice.proposal_id)
    if facts.written(tx, claim):
        return
    weights = facts.detach(tx, claim)
    subject = entities.subject_of(tx, claim)
    if subject.role in _UNKNOWN_ROLES:
        return
    entity_id = _Reader(tx, claim, weights).read(subject, _known_names(tx, claim))
    if entity_id != claim["entity_id"]:
        notice.entry.change("proposals", claim["id"], entity_id=entity_id)


def _known_names(db: Snapshot, claim: ClaimRow) -> dict[str, str]:
    """The names in the claim that the graph knows, by folded key.

    A plain noun that was once a subject, such as "weather", does not count as a name.
    """
    rows = db.rows(
        """
        SELECT f.key, f.value, f.weight FROM json_each(:keys) AS k CROSS JOIN facts AS f
        WHERE f.rowid = (
            SELECT rowid FROM facts
            WHERE (workspace, kind, key, state) = (:workspace, 'name', k.value, 2)
            ORDER BY weight DESC LIMIT 1
        )
        UNION ALL
        SELECT f.key, f.value, f.weight FROM json_each(:keys) AS k CROSS JOIN facts AS f
        WHERE (f.workspace, f.kind, f.key, f.state, f.weight)
            = (:workspace, 'alias', k.value, 2, 3)
        """,
        workspace=claim["workspace"],
        keys=list(reading.name_keys(claim["text"])),
    )
    return {
        row["key"]: row["value"]
        for row in rows
        if row["weight"] == Weight.STATED or " " in row["key"] or not row["value"].islower()
    }


class _Reader:
    """Attaches facts as it goes, so that each edge is checked against those before it."""

    def __init__(self, tx: Transaction, claim: ClaimRow, weights: dict[str, Weight]) -> None:
        self.tx = tx
        self.claim = claim
        self.weights = weights
        """Of its names, as first read. They are kept, since an undo may return to these words."""
        self.schema = facts.schema_of(tx)
        self.entered: dict[tuple[str | None, str | None], str] = {}
        self.linked: set[frozenset[str]] = set()

    def read(self, subject: Subject, known: dict[str, str]) -> str:
        """A merged memory has several sentences, each with relations of its own."""
        whole, entity_id = self.claim["text"], self._enter(subject)
        mentioned = reading.mentions(whole, known)
        hints = self._hints(mentioned)
        for place, span in enumerate(sentence_spans(whole)):
            text = whole[slice(*span)]
            about = entities.subject_in(self.tx, text, subject) if place else subject
            if about.role in _UNKNOWN_ROLES:
                continue
            for statement in Sentence(self.schema, text, about, hints).statements():
                self._relate(statement)
        for name in mentioned[:_MOST_MENTIONS]:
            self._relate(Statement(subject, MENTIONED, Subject(name=name, is_person=False)))
        return entity_id

    def _hints(self, known: list[str]) -> Hints:
        tx, claim = self.tx, self.claim
        ids = {name: entities.known_as(tx, claim["workspace"], fold(name)) for name in known}
        types = {
            name: views.type_of(tx, entities.root(tx, id_)) for name, id_ in ids.items() if id_
        }
        return Hints(
            known=known,
            people=[name for name, own in types.items() if own == PERSON],
            names_person=bool(
                tx.value("SELECT names_person FROM subjects WHERE claim = :number", **claim)
            ),
            is_personal=claim["sensitivity"] != Sensitivity.NONE,
        )

    def _enter(self, subject: Subject) -> str:
        key, claim = (subject.name, subject.role), self.claim
        if key not in self.entered:
            entity_id = entities.resolve(
                self.tx, claim["workspace"], subject, claim["speaker"], claim["text"]
            )
            entity_id = self.entered[key] = entities.reassigned(self.tx, claim, entity_id)
            if subject.name:
                # Within a claim, the name alone means whom its role has introduced.
                self.entered.setdefault((subject.name, None), entity_id)
            facts.attach(self.tx, claim, self._describe(entity_id, subject))
        return self.entered[key]

    def _describe(self, entity_id: str, subject: Subject) -> list[Fact]:
        tx, speaker = self.tx, self.claim["speaker"]
        name = entities.name_of(subject, speaker)
        known = entities.best(tx, entity_id, "name")
        # Neither an alias nor a sloppier spelling takes the place of the name that it has.
        short = entities.short_names(subject)
        lesser = known and (known["key"] not in map(fold, [name, *short]) or name.islower())
        weight = self.weights.get(entity_id, Weight.GUESSED if lesser else Weight.READ)
        found = [Fact.name(entity_id, name, weight)]
        found += [Fact.alias(entity_id, each, Weight.GUESSED) for each in short]
        if subject == SPEAKER or (subject.role and subject.is_person):
            found.append(Fact(entity_id, "type", PERSON, weight=Weight.READ))
        elif told := reading.type_of(self.schema, subject, self.claim["text"]):
            found.append(Fact(entity_id, "type", told, weight=Weight.READ))
        elif subject.is_person and views.type_of(tx, entity_id) in (PERSON, UNTYPED):
            found.append(Fact(entity_id, "type", PERSON, weight=Weight.GUESSED))
        if subject.name and subject.role:
            role = subject.model_copy(update={"name": None})
            role_id = entities.resolve(tx, self.claim["workspace"], role, speaker)
            found.append(Fact.alias(entity_id, role_name(subject.role, speaker), Weight.READ))
            found.append(Fact(role_id, "same", "", other_id=entity_id, weight=Weight.READ))
        return found

    def _relate(self, statement: Statement) -> None:
        """An edge that the schema does not allow is left out. The claim stands without it."""
        source, target = self._enter(statement.source), self._enter(statement.target)
        pair = frozenset(entities.root(self.tx, end) for end in (source, target))
        if statement.relation == MENTIONED and pair in self.linked:
            return
        relation = self.schema.relations[statement.relation]
        new = [Fact(source, "edge", statement.relation, other_id=target, weight=Weight.READ)]
        for end, allowed in ((source, relation.sources), (target, relation.targets)):
            if allowed and len(allowed) == 1 and allowed != [UNTYPED]:
                new.append(Fact(end, "type", allowed[0], weight=Weight.GUESSED))
        if not checks.caused_by(self.tx, new):
            facts.attach(self.tx, self.claim, new)
            self.linked.add(pair)
