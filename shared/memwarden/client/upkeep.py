"""Hygiene, reflection, working state, palaces and the mirror."""

from collections.abc import Mapping, Sequence

from memwarden.client.calls import Call, Operation, segment, stated
from memwarden.model.base import Page
from memwarden.model.decision import MemoryDecision
from memwarden.model.mirror import Mirror
from memwarden.model.palace import Palace, PalaceChanged, Plan, Walk
from memwarden.model.state import StatePart, WorkingState
from memwarden.model.submission import Ingest
from memwarden.model.upkeep import Chore, Health, Report


class UpkeepOperations:
    @Operation
    def health(self) -> Call[Health]:
        """What the workspace holds, and how far it has faded."""
        return Call("GET", "/api/upkeep/health", Health, "health")

    @Operation
    def hygiene(self, *, dry_run: bool = False, wait: float = 60) -> Call[Report]:
        """Archive faded trivia, merge repeats, and list what needs a person."""
        params = {"dry_run": dry_run, "wait": wait}
        return Call("POST", "/api/upkeep/hygiene", Report, "report", params)

    @Operation
    def reflect(self, *, dry_run: bool = False, wait: float = 60) -> Call[Report]:
        """Propose patterns, consolidations, and changes to core memory and the self-image."""
        params = {"dry_run": dry_run, "wait": wait}
        return Call("POST", "/api/upkeep/reflect", Report, "report", params)

    @Operation
    def upkeep_run(self, run_id: str, *, wait: float = 60) -> Call[Report]:
        """How a run stands. Waits up to `wait` seconds for it to finish."""
        return Call("GET", f"/api/upkeep/runs/{segment(run_id)}", Report, "report", {"wait": wait})

    @Operation
    def upkeep_runs(
        self, kind: Chore | str | None = None, *, limit: int = 20, cursor: str | None = None
    ) -> Call[Page[Report]]:
        """Newest first, each with what has become of its proposals."""
        params = {"kind": kind, "limit": limit, "cursor": cursor}
        return Call("GET", "/api/upkeep/runs", Page[Report], params=params)

    @Operation
    def state(self) -> Call[WorkingState]:
        """This token's working state."""
        return Call("GET", "/api/state", WorkingState)

    @Operation
    def states(self) -> Call[list[WorkingState]]:
        """Every token's working state. For reviewers."""
        return Call("GET", "/api/states", list[WorkingState], "items")

    @Operation
    def save_state(
        self,
        current_task: str | None = None,
        key_context: Sequence[str] = (),
        pending_actions: Sequence[str] = (),
    ) -> Call[WorkingState]:
        """Replace this token's working state. It is on disk when the call returns."""
        body = stated(
            current_task=current_task, key_context=key_context, pending_actions=pending_actions
        )
        return Call("PUT", "/api/state", WorkingState, body=body)

    @Operation
    def propose_state(
        self, parts: Sequence[StatePart] | None = None, *, wait: float = 30
    ) -> Call[Ingest]:
        """Send the working state's lines through the gate: by default its task and context."""
        params, body = {"wait": wait}, stated(parts=parts)
        return Call("POST", "/api/state/propose", Ingest, "ingest", params, body)

    @Operation
    def palaces(self) -> Call[list[Palace]]:
        """With their rooms and paths."""
        return Call("GET", "/api/palaces", list[Palace], "items")

    @Operation
    def palace(self, palace: str) -> Call[Palace]:
        """Here and below, `palace` is an id or a name."""
        return Call("GET", _path(palace), Palace, "palace")

    @Operation
    def build_palace(self, plan: Plan | Mapping[str, object]) -> Call[PalaceChanged]:
        """A plan has a `name`, `rooms` and `paths`."""
        return Call("POST", "/api/palaces", PalaceChanged, body=plan)

    @Operation
    def rebuild_palace(self, palace: str, plan: Plan | Mapping[str, object]) -> Call[PalaceChanged]:
        """Replace a palace's plan."""
        return Call("PUT", _path(palace), PalaceChanged, body=plan)

    @Operation
    def remove_palace(self, palace: str) -> Call[MemoryDecision]:
        """Its memories stay."""
        return Call("DELETE", _path(palace), MemoryDecision, "decision")

    @Operation
    def place(self, palace: str, memory_id: str, room: str | None) -> Call[PalaceChanged]:
        """Put a memory into a room, or with None take it out of the palace."""
        body = {"memory_id": memory_id, "room": room}
        return Call("POST", f"{_path(palace)}/place", PalaceChanged, body=body)

    @Operation
    def walk(self, palace: str, path: str | None = None) -> Call[Walk]:
        """Recall a palace's memories room by room."""
        return Call("GET", f"{_path(palace)}/walk", Walk, params={"path": path})

    @Operation
    def mirror(self) -> Call[Mirror]:
        """Where the Markdown mirror is, and how its last pass went."""
        return Call("GET", "/api/mirror", Mirror, "mirror")

    @Operation
    def start_mirror(
        self, path: str | None = None, *, git: bool = False, wait: float = 60
    ) -> Call[Mirror]:
        """Keep the workspace as Markdown files, in a folder on the service's machine."""
        return Call(
            "PUT", "/api/mirror", Mirror, "mirror", {"wait": wait}, stated(path=path, git=git)
        )

    @Operation
    def stop_mirror(self) -> Call[Mirror]:
        """Its files stay."""
        return Call("DELETE", "/api/mirror", Mirror, "mirror")


def _path(palace: str) -> str:
    return f"/api/palaces/{segment(palace)}"
