"""The manual's links and names lead somewhere."""
import re

import pytest
from product import ROOT

PAGES = [ROOT / "README.md"] + sorted((ROOT / "docs").glob("*.md"))
SOURCE_FOLDERS = "docs|examples|gdb|gmon|host|mk|packaging|scripts|target|tests|tftpd"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_exist(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        assert not anchor or anchor in anchors(linked), f"{path}#{anchor}"
    # A name in capitals, as in target/arch/CPU/, stands for any.
    for path in re.findall(rf"`((?:{SOURCE_FOLDERS})/[a-z0-9_./-]*)`", text):
        assert (ROOT / path).exists(), path


def test_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
