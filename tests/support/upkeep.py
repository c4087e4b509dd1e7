"""Run upkeep on a desk's ledger, as its consumer would."""

from memwarden.model.upkeep import Chore
from memwarden_services.upkeep import runs
from memwarden_services.upkeep.consumer import carry_out
from tests.support.desk import OWNER


async def run(desk, kind, *, dry_run=False, endpoint=None):
    ledger, workspace = desk.ledger, desk.workspace
    run_id = await ledger.write(runs.request, workspace, Chore(kind), OWNER.actor, dry_run=dry_run)
    await carry_out(ledger, run_id, endpoint)
    await desk.drain()
    return await ledger.read(runs.get, workspace, run_id, OWNER)


def texts(report, kind):
    found = (finding for finding in report.findings if finding.kind == kind)
    return [memory.text for finding in found for memory in finding.memories]
