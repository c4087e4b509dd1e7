"""Which memory goes into which file. Paths are made of ids and dates, and never of text."""

from collections import defaultdict
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from memwarden.db.transaction import Row
from memwarden.model.claims import ClaimKind, Sensitivity
from memwarden.model.memory import MemoryState, ReviewStatus, Store
from memwarden.model.state import STATE_HEADINGS, WorkingState
from memwarden.model.upkeep import SELF_IMAGE_TAG
from memwarden_services.mirror.pages import Line, Page, escaped

CORE, IDENTITY, SOUL, STATE = "MEMORY.md", "IDENTITY.md", "SOUL.md", "SESSION-STATE.md"
INDEX = "memory/graph/index.md"
AUDIT_LOG = "memory/meta/audit.log"
_EPISODES, _ENTITIES = "memory/episodes", "memory/graph/entities"
_PROCEDURES, _VAULT = "memory/procedures", "memory/vault"
SCHEMA, GRAPH = "memory/ontology/schema.yaml", "memory/ontology/graph.jsonl"
RELATIONS, REFLECTIONS = "memory/graph/relations.md", "memory/meta/reflection-log.md"
PALACES = "memory/palaces"

OVERVIEWS = (SCHEMA, GRAPH, RELATIONS, REFLECTIONS, f"{PALACES}/pal_*.md")
ALWAYS = (CORE, IDENTITY, SOUL, INDEX)
PATTERNS = (
    *ALWAYS,
    f"{_EPISODES}/????-??-??.md",
    f"{_ENTITIES}/ent_*.md",
    f"{_PROCEDURES}/mem_*.md",
    f"{_VAULT}/mem_*.md",
)
"""Match every page of memories. Any other file in the folder is left alone."""

_TITLES = {CORE: "Core memory", IDENTITY: "Identity", SOUL: "Values, principles and boundaries"}
_SECTIONS = ("", "Self-image", "Unreviewed", "Relations", "No longer current")
_PROVENANCE = (
    *("store", "confidence", "speaker", "reviewed_by", "reviewed_at", "valid_from", "valid_until"),
    *("expires_at", "supersedes", "superseded_by", "sources"),
)


@dataclass(frozen=True, slots=True)
class Entry:
    number: int
    files: tuple[str, ...]
    section: str
    line: Line
    title: str
    entity_name: str


class Layout:
    """The entries of one workspace, so that a page is written without asking the ledger again."""

    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._files: dict[str, dict[str, Entry]] = defaultdict(dict)
        self._names: dict[str, str] = {}

    @property
    def files(self) -> set[str]:
        return {*ALWAYS, *self._files}

    def holds(self, file: str) -> bool:
        return bool(self._files.get(file))

    def update(self, memory_id: str, memory: Row | None) -> set[str]:
        """Returns the files that may be out of date now."""
        old, new = self._entries.pop(memory_id, None), _entry(memory) if memory else None
        for file in old.files if old else ():
            del self._files[file][memory_id]
        if new:
            self._entries[memory_id] = new
            for file in new.files:
                self._files[file][memory_id] = new
        changed = {file for entry in (old, new) if entry for file in entry.files}
        for file in filter(entity_of, list(changed)):
            name = new.entity_name if new and file in new.files else self._names.get(file)
            name = name if self._files[file] else None
            if name != self._names.pop(file, None):
                changed.add(INDEX)
            if name is not None:
                self._names[file] = name
        return changed

    def page(self, file: str, relations: list[str]) -> Page | None:
        if file == INDEX:
            named = sorted((name, entity_of(path)) for path, name in self._names.items())
            links = [Line.generated(f"[{escaped(n) or e}](entities/{e}.md)") for n, e in named]
            return Page("People and things", {"": links})
        entries = sorted(self._files.get(file, {}).values(), key=lambda entry: entry.number)
        if not entries and file not in ALWAYS:
            return None
        sections = {name: [e.line for e in entries if e.section == name] for name in _SECTIONS}
        sections["Relations"] = [Line.generated(escaped(each)) for each in relations]
        if name := self._names.get(file):
            return Page(name, sections, {"aliases": [name]})
        if file.startswith((_PROCEDURES, _VAULT)):
            return Page(entries[0].title, sections, {"aliases": [entries[0].title]})
        return Page(_TITLES.get(file) or PurePosixPath(file).stem, sections)


def state_page(states: list[WorkingState]) -> Page:
    sections = {
        f"{heading} ({state.agent})": [Line.generated(escaped(each)) for each in state.lines(part)]
        for state in states
        for part, heading in STATE_HEADINGS.items()
    }
    return Page("Working state", sections)


def is_ours(file: str) -> bool:
    """Whether the mirror writes a file of that name."""
    return any(
        fnmatchcase(file, pattern) for pattern in (*PATTERNS, *OVERVIEWS, AUDIT_LOG, ".gitignore")
    )


def is_overview(file: str) -> bool:
    return any(fnmatchcase(file, pattern) for pattern in OVERVIEWS)


def entity_of(file: str) -> str | None:
    return PurePosixPath(file).stem if file.startswith(_ENTITIES) else None


def store_of(file: str) -> Store | None:
    """Where a line that is added to this file is meant to go."""
    folders = {_VAULT: Store.VAULT, _PROCEDURES: Store.PROCEDURAL, _EPISODES: Store.EPISODIC}
    return Store.CORE if file in _TITLES else folders.get(str(PurePosixPath(file).parent))


def _entry(memory: Row) -> Entry:
    current = memory["state"] == MemoryState.LIVE and not memory["is_stale"]
    vouched = memory["review_status"] == ReviewStatus.APPROVED or memory["trusted"]
    self_image = SELF_IMAGE_TAG in memory["metadata"]["tags"]
    status = ReviewStatus.STALE.value if memory["is_stale"] else memory["review_status"]
    provenance = {"state": memory["state"], "review_status": status}
    provenance |= {name: memory[name] for name in _PROVENANCE if memory[name]}
    files = [_home(memory)]
    # An agent may be given these files whole, so they hold only what `context` would.
    if current and vouched and memory["store"] in (Store.CORE, Store.VAULT):
        files.append(CORE)
        if self_image or memory["sensitivity"] == Sensitivity.IDENTITY:
            files.append(IDENTITY)
        if memory["kind"] in (ClaimKind.INSTRUCTION, ClaimKind.PREFERENCE):
            files.append(SOUL)
    section = "Self-image" if self_image else "" if vouched else "Unreviewed"
    return Entry(
        number=memory["number"],
        files=tuple(files),
        section=section if current else "No longer current",
        line=Line.of_memory(memory["id"], memory["text"], provenance),
        title=memory["metadata"]["title"],
        entity_name=memory["entity_name"],
    )


def _home(memory: Row) -> str:
    match memory["store"]:
        case Store.EPISODIC:
            return f"{_EPISODES}/{memory['day']}.md"
        case Store.PROCEDURAL:
            return f"{_PROCEDURES}/{memory['id']}.md"
        case Store.VAULT:
            return f"{_VAULT}/{memory['id']}.md"
    return f"{_ENTITIES}/{memory['entity_id']}.md"
