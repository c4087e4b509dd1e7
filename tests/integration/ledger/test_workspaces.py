import pytest

from memwarden.ledger import workspaces
from memwarden.model.access import Policy
from memwarden_services.launcher.core import open_ledger


def choose(tx, policy):
    workspaces.ensure(tx, "default")
    tx.execute("UPDATE workspaces SET policy = :policy WHERE name = 'default'", policy=policy)


@pytest.mark.parametrize(
    ("of_default", "configured", "expected"),
    [("strict", None, "strict"), ("flow", None, "careful"), ("strict", Policy.FLOW, "flow")],
)
async def test_the_policy_of_a_new_workspace(tmp_path, of_default, configured, expected):
    async with open_ledger(tmp_path / "ledger.db", policy=configured) as ledger:
        await ledger.write(choose, of_default)
        assert await ledger.read(workspaces.policy_of, "new") == expected
        await ledger.write(workspaces.ensure, "new")
        await ledger.write(choose, "careful")
        assert await ledger.read(workspaces.policy_of, "new") == expected
