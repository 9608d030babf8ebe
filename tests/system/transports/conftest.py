import pytest

from transporting import Client, Worker


@pytest.fixture
def worker():
    with Worker() as running:
        running.do("on", "stop", "call 1234")
        yield running


@pytest.fixture(scope="session")
def snapshot():
    """The bytes of one with 1234 calls."""
    with Worker() as running:
        running.do("on", "stop", "call 1234")
        return Client(running.address, "snapshot").finish()
