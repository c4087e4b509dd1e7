"""Hygiene, reflection, working state, palaces and the mirror."""

from collections.abc import Mapping, Sequence

from memwarden.client.calls import Call, Operation, route, segment
from memwarden.model.base import Page
from memwarden.model.decision import MemoryDecision
from memwarden.model.mirror import Mirror
from memwarden.model.palace import Palace, PalaceChanged, Plan, Walk
from memwarden.model.state import StatePart, WorkingState
from memwarden.model.submission import Ingest
from memwarden.model.upkeep import Chore, Health, Report


class UpkeepOperations:
    @route("GET", "/api/upkeep/health", "health")
    def health(self) -> Health:
        """What the workspace holds, and how far it has faded."""

    @route("POST", "/api/upkeep/hygiene", "report", query=["dry_run", "wait"])
    def hygiene(self, *, dry_run: bool = False, wait: float = 60) -> Report:
        """Archive faded trivia, merge repeats, and list what needs a person."""

    @route("POST", "/api/upkeep/reflect", "report", query=["dry_run", "wait"])
    def reflect(self, *, dry_run: bool = False, wait: float = 60) -> Report:
        """Propose patterns, consolidations, and changes to core memory and the self-image."""

    @route("GET", "/api/upkeep/runs/{run_id}", "report")
    def upkeep_run(self, run_id: str, *, wait: float = 60) -> Report:
        """How a run stands. Waits up to `wait` seconds for it to finish."""

    @route("GET", "/api/upkeep/runs")
    def upkeep_runs(
        self, kind: Chore | str | None = None, *, limit: int = 20, cursor: str | None = None
    ) -> Page[Report]:
        """Newest first, each with what has become of its proposals."""

    @route("GET", "/api/state")
    def state(self) -> WorkingState:
        """This token's working state."""

    @route("GET", "/api/states", "items")
    def states(self) -> list[WorkingState]:
        """Every token's working state. For reviewers."""

    @route("PUT", "/api/state")
    def save_state(
        self,
        current_task: str | None = None,
        key_context: Sequence[str] = (),
        pending_actions: Sequence[str] = (),
    ) -> WorkingState:
        """Replace this token's working state. It is on disk when the call returns."""

    @route("POST", "/api/state/propose", "ingest")
    def propose_state(
        self, parts: Sequence[StatePart] | None = None, *, wait: float = 30
    ) -> Ingest:
        """Send the working state's lines through the gate: by default its task and context."""

    @route("GET", "/api/palaces", "items")
    def palaces(self) -> list[Palace]:
        """With their rooms and paths."""

    @route("GET", "/api/palaces/{palace}", "palace")
    def palace(self, palace: str) -> Palace:
        """Here and below, `palace` is an id or a name."""

    @Operation
    def build_palace(self, plan: Plan | Mapping[str, object]) -> Call[PalaceChanged]:
        """A plan has a `name`, `rooms` and `paths`."""
        return Call("POST", "/api/palaces", PalaceChanged, body=plan)

    @Operation
    def rebuild_palace(self, palace: str, plan: Plan | Mapping[str, object]) -> Call[PalaceChanged]:
        """Replace a palace's plan."""
        return Call("PUT", _path(palace), PalaceChanged, body=plan)

    @route("DELETE", "/api/palaces/{palace}", "decision")
    def remove_palace(self, palace: str) -> MemoryDecision:
        """Its memories stay."""

    @Operation
    def place(self, palace: str, memory_id: str, room: str | None) -> Call[PalaceChanged]:
        """Put a memory into a room, or with None take it out of the palace."""
        body = {"memory_id": memory_id, "room": room}
        return Call("POST", f"{_path(palace)}/place", PalaceChanged, body=body)

    @route("GET", "/api/palaces/{palace}/walk")
    def walk(self, palace: str, path: str | None = None) -> Walk:
        """Recall a palace's memories room by room."""

    @route("GET", "/api/mirror", "mirror")
    def mirror(self) -> Mirror:
        """Where the Markdown mirror is, and how its last pass went."""

    @route("PUT", "/api/mirror", "mirror")
    def start_mirror(
        self, path: str | None = None, *, git: bool = False, wait: float = 60
    ) -> Mirror:
        """Keep the workspace as Markdown files, in a folder on the service's machine."""

    @route("PUT", "/api/mirror/rules", "mirror")
    def mirror_rules(self, path: str, *, active: bool = True, wait: float = 60) -> Mirror:
        """Keep the approved rules in a block of `AGENTS.md` or the like, or stop that."""

    @route("DELETE", "/api/mirror", "mirror")
    def stop_mirror(self) -> Mirror:
        """Its files stay."""


def _path(palace: str) -> str:
    return f"/api/palaces/{segment(palace)}"
