"""The exports in speedscope and the DevTools trace parser."""
import json
from collections import Counter
from pathlib import Path

import browser
import pytest
from control_loop import HOSTILE
from product import ROOT, rtgprof, run

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize("name", ["folded", "pprof", "callgrind", "chrome"])
def test_speedscope_reads_the_export(chromium, loop, tmp_path, name):
    path = tmp_path / {"callgrind": "callgrind.out", "chrome": "trace.json"}.get(name, name)
    choice = ["--thread", HOSTILE] if name == "chrome" else []
    rtgprof("export", "--format", name, *choice, *loop, "-o", path)
    page = browser.Page(chromium, ROOT / "node_modules/speedscope/dist/release/index.html",
                        ready="document.querySelector('#file')")
    page.find("#file").send_keys(str(path))
    page.wait_for("document.body.innerText.includes('Left Heavy')")
    # Its own format, from its own Export key, holds what it understood.
    saved = json.loads(page.driver.execute_async_script("""
        URL.createObjectURL = (blob) => (blob.text().then(arguments[0]), "#");
        HTMLAnchorElement.prototype.click = () => {};
        dispatchEvent(new KeyboardEvent("keydown", { key: "s", ctrlKey: true }));"""))
    frames = [frame["name"] for frame in saved["shared"]["frames"]]
    own = Counter()
    for profile in saved["profiles"]:
        scale = 1000 if profile["unit"] == "microseconds" else 1
        stack, last = [], 0
        for event in profile["events"]:
            if stack and event["at"] > last:
                own[frames[stack[-1]]] += (event["at"] - last) * scale
            stack = stack + [event["frame"]] if event["type"] == "O" else stack[:-1]
            last = event["at"]
    if name == "chrome":
        assert (own["format"], own["running"], own[HOSTILE]) == (2400000, 4680000, 4680000)
    else:
        assert own == pytest.approx({"format": 2240000, "filter": 1200000, "pid": 1000000,
                                     "step": 240000})
        assert name == "callgrind" or HOSTILE in frames


def test_the_devtools_parser_reads_the_chrome_export(loop, tmp_path):
    rtgprof("export", "--format=chrome", *loop, "-o", tmp_path / "trace.json")
    script = Path(__file__).with_name("devtools.mjs")
    read = json.loads(run("node", script, tmp_path / "trace.json").stdout)
    assert read["Calls/control"] == {"step": 240, "filter": 1200, "pid": 1000}
    assert read[f"Calls/{HOSTILE}"] == {"format": 2400}
    assert sum(read["CPUs/CPU 0"].values()) == 8000
