"""What `rtgprof html` costs; no browser is needed."""
import foreign_traces
from product import RTGPROF, run


def test_a_deadline_for_each_of_40000_threads_takes_little_memory(tmp_path):
    (tmp_path / "trace").write_bytes(foreign_traces.ftrace_crowd(40000))
    run("prlimit", f"--data={250 << 20}", RTGPROF, "html", "--deadline", "2us", tmp_path / "trace",
        "-o", tmp_path / "page")
    assert "w39999" in (tmp_path / "page").read_text()
