import pytest

from planting import System, link_program


@pytest.fixture(scope="session")
def planted_elf(tmp_path_factory):
    return link_program(tmp_path_factory.mktemp("planted"))


@pytest.fixture
def system(planted_elf, tmp_path):
    return System(planted_elf, tmp_path)
