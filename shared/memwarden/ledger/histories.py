"""Tell how much of a chat was read before, since an app sends its whole history with each turn.

Each chat leaves keyed hashes of how it ended. One that holds such an ending goes on from there.
Only the last few turns are hashed, so an app may drop old ones, or change its system prompt.
"""

from memwarden.db.transaction import Snapshot, Transaction
from memwarden.model.ids import digest
from memwarden.rules.passages import Intake

_USER_TURNS = 4
"""So many in a row, with the replies between them, are not said twice by chance."""


class History:
    def __init__(self, db: Snapshot, workspace: str, intake: Intake) -> None:
        self._workspace, self._marks = workspace, intake.marks
        self._key = db.value("SELECT secret FROM keys WHERE name = 'fingerprints'")
        self._spoken = [place for place, mark in enumerate(intake.marks) if mark]
        self._of_user = [place for place in self._spoken if intake.passages[place].role == "user"]

    def known(self, db: Snapshot) -> tuple[int, str | None]:
        """How many passages were read before, and the submission in which they ended."""
        starts = list(self._of_user)
        for end in reversed(self._spoken):
            while starts and starts[-1] > end:
                starts.pop()
            # One thing that is said, and said again with nothing after it, is said anew.
            if not starts or (len(starts) == 1 and end == self._spoken[-1]):
                continue
            ending = self._ending(starts[-_USER_TURNS:][0], end)
            if earlier := db.value("SELECT submission_id FROM endings WHERE digest = :d", d=ending):
                return end + 1, earlier
        return 0, None

    def record(self, tx: Transaction, submission_id: str) -> None:
        for start in self._of_user[-_USER_TURNS:]:
            tx.execute(
                "REPLACE INTO endings VALUES (:digest, :workspace, :id)",
                digest=self._ending(start, self._spoken[-1]),
                workspace=self._workspace,
                id=submission_id,
            )

    def _ending(self, start: int, end: int) -> str:
        marks = [mark for mark in self._marks[start : end + 1] if mark]
        return digest(self._workspace, *marks, key=self._key)
