import pytest
from control_loop import ControlLoop


@pytest.fixture(scope="session")
def loop(tmp_path_factory):
    """The ELF and snapshot of eight periods, with traced calls."""
    return ControlLoop().write(tmp_path_factory.mktemp("loop"))
