import pytest
from hypothesis import HealthCheck, settings

from memwarden_services.launcher.core import open_ledger
from tests.support.desk import Clock, Desk
from tests.support.events import assert_events_are_as_described
from tests.support.product import running_product

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def product(tmp_path_factory):
    """One running product for all tests that neither kill nor reconfigure it."""
    with running_product(tmp_path_factory.mktemp("product")) as running:
        yield running
    assert_events_are_as_described(running.data_dir / "ledger.db")


@pytest.fixture
def api(product):
    """A reviewer, in a workspace of this test's own."""
    return product.api()


@pytest.fixture
async def desk(tmp_path):
    clock = Clock()
    async with open_ledger(tmp_path / "ledger.db", clock=clock) as ledger:
        yield await Desk.open(ledger, clock)
    assert_events_are_as_described(ledger.path)
