"""The page as a user works it, in Chromium and Firefox."""
import browser
import foreign_traces
import pytest
import synth
from control_loop import ADDRESS, HOSTILE, ControlLoop
from product import by_name, rtgprof, rtgprof_json
from snapshot_writer import Event, Snapshot

pytestmark = pytest.mark.heavy

CONTROL, SHIFT, ENTER, ESCAPE, DOWN, TAB = "\ue009\ue008\ue007\ue00c\ue015\ue004"


def hover(page, lane, track, time_us):
    page.point_at(lane, track, time_us * 1000).perform()
    return " ".join(page.text("#tooltip").split())


def test_hovering_tells_what_each_lane_holds(show, tmp_path):
    page = show(*ControlLoop(lost_period=5).write(tmp_path))
    assert page.run("return rtgprof.timeline.lanes.all.map((lane) => lane.name)") == [
        "regulate", "Gaps", "CPU 0", "IRQ 20", "IRQ 15", "control", HOSTILE, "idle"]
    assert hover(page, "CPU 0", 0, 100) == "control At 10 us Duration 260.000 us CPU 0"
    assert "Duration 734.000 us State blocked Waits for sleep In main+0x1e Woken by IRQ 15" in (
        hover(page, "control", 0, 600))
    assert hover(page, "control", 3, 2300) == "pid At 2.14 ms Duration 400.000 us Caller step"
    assert hover(page, HOSTILE, 2, 910) == "<!--<script> At 910 us"
    assert "Off the CPU 20.000 us" in hover(page, HOSTILE, 3, 700)
    assert hover(page, "Gaps", 0, 5500).endswith("Duration 1.050 ms CPU 0 Events 30")
    assert page.text("#lost") == "Lost: 30 events dropped or overwritten."
    assert page.run("return [...rtgprof.report.arrows.message].sort().join('')") == (
        "0" * 14 + "1" * 7)


def test_names_stay_text(show, loop):
    page = show(*loop, "--thread", HOSTILE)
    assert f"of {HOSTILE} in" in page.text("#scope")
    page.press("3")
    assert page.rows("#threads")[0][:3] == [HOSTILE, "3", "4.680 ms"]
    page.press("5")
    assert page.rows("#log")[0] == ["910 us", "<!--<script>", HOSTILE]
    assert page.run("return document.querySelectorAll('script, main b').length") == 4


def test_a_click_on_a_miss_shows_what_late_says(show, loop):
    page = show(*loop)
    page.point_at("regulate", 0, 2300 * 1000).click().perform()
    heading, explanation = page.text("#explanation").split("\n\n", 1)
    assert heading.startswith("regulate took 560.000 us; its deadline is 400.000 us")
    late = rtgprof("late", *loop).stdout
    assert "Own code: control" in explanation and explanation in late
    assert "2 ms to 2.56 ms" in page.text("#scope")
    page.press("n")
    assert "6 ms to 6.56 ms" in page.text("#scope")
    page.press(ESCAPE)
    assert page.text("#explanation").strip() == late.strip()


def test_a_deadline_makes_jobs_of_a_threads_runs(show, loop):
    page = show(*loop, "--thread", "control", "--deadline", "300us")
    page.press("4")
    assert [row[1:3] for row in page.rows("#deadlines")] == [["2.004 ms", "566.000 us"],
                                                             ["6.004 ms", "566.000 us"]]


def assert_same_profile(page, report):
    shown = page.run("""
        const { profile, report } = rtgprof;
        return report.functions.map(({ name }, row) => (
          { name, self: profile.self[row], total: profile.total[row], calls: profile.calls[row] }
        )).filter((_, row) => profile.seen[row])""")
    expected = by_name(report["functions"])
    assert {row["name"] for row in shown} == set(expected) and expected
    for row in shown:
        function = expected[row["name"]]
        total = function["total_seconds"] or function["self_seconds"]
        assert [row["self"], row["total"], row["calls"]] == pytest.approx(
            [function["self_seconds"] * 1e9, total * 1e9, function["calls"] or 0], abs=1)


@pytest.mark.parametrize("choice", [[], ["--elapsed"], ["--sampled"], ["--thread", HOSTILE]],
                         ids=lambda words: "".join(words[:1]))
def test_a_range_gets_the_commands_figures(show, tmp_path, choice):
    inputs = ControlLoop(hook_pair_cost=3 * 256, lost_period=5).write(tmp_path)
    page = show(*choice, *inputs)
    assert_same_profile(page, rtgprof_json(*choice, *inputs))
    for begin, end in [("160us", "810us"), ("600us", "2540us"), ("3700us", "6200us")]:
        page.find("#from").send_keys(CONTROL, "a", CONTROL, begin)
        page.find("#to").send_keys(CONTROL, "a", CONTROL, end, ENTER)
        assert_same_profile(page, rtgprof_json(*choice, "--from", begin, "--to", end, *inputs))


def test_a_page_cut_to_a_window_keeps_its_times(show, loop):
    window = ["--from", "2100us", "--to", "3ms"]
    page = show(*window, *loop)
    assert_same_profile(page, rtgprof_json(*window, *loop))
    assert hover(page, "control", 1, 2300).startswith("step At 2.1 ms Duration 450.000 us")


def test_the_mouse_zooms_pans_and_selects(show, loop):
    page = show(*loop)
    actions = page.point_at("idle", 0, 1e6).key_down(SHIFT).click_and_hold()
    page.point_at("idle", 0, 2e6, actions).release().key_up(SHIFT).perform()
    assert page.run("return rtgprof.range") == pytest.approx({"begin": 1e6, "end": 2e6}, abs=1e4)
    assert page.rows("#functions")[0] == ["format", "54.9%", "280.000 us", "54.9%", "280.000 us",
                                          "1"]
    page.actions().scroll_from_origin(browser.wheel_over(page.find("#timeline")), 0, -300).perform()
    page.wait_for("rtgprof.view.end - rtgprof.view.begin < 4e6")
    before = page.run("return rtgprof.view.begin")
    page.point_at("idle", 0, 4e6).click_and_hold().move_by_offset(-100, 0).release().perform()
    assert page.run("return rtgprof.view.begin") > before


def test_the_keyboard_reaches_the_timeline_and_the_theme(show, loop):
    page = show(*loop)
    page.press(DOWN * 7 + "..")
    assert page.text("#spoken").startswith("step, At 1.02 ms, Duration 230.000 us")
    page.press(ENTER + "z")
    assert "1.02 ms to 1.25 ms: 230.000 us" in page.text("#scope")
    assert page.run("return rtgprof.view.end - rtgprof.view.begin") == pytest.approx(299000)
    page.press("2" + TAB * 4 + DOWN * 3)
    assert page.text("#spoken").startswith("filter, Total 100.000 us (43.5%)")
    colors = []
    for _ in range(2):
        colors.append(page.run("return getComputedStyle(document.body).backgroundColor"))
        page.press("t")
    assert colors == ["rgb(255, 255, 255)", "rgb(19, 22, 29)"]


def test_the_flat_profile_sorts_searches_and_links(show, loop):
    page = show("--sampled", *loop)
    page.find("#functions th button").click()
    assert [row[0] for row in page.rows("#functions")] == [
        "filter", "format", "main", "pid", "step"]
    page.press("/FIL")
    assert page.rows("#functions") == [["filter", "37.5%", "36.000 ms", "37.5%", "36.000 ms", "24"]]
    page.find("#functions tr[data-row] td").click()
    assert "pid 16 calls 24.000 ms step 8 calls 12.000 ms" in " ".join(
        page.text("#relatives").split())
    page.find("#relatives button").click()
    assert page.text("#relatives h2") == "pid"


def test_a_gmon_file_gets_the_parts_that_apply(show, tmp_path):
    inputs = synth.generate(tmp_path / "graph", 100)
    page = show(*inputs)
    assert page.text("#tabs").split("\n") == ["Functions", "Flame graph"]
    assert page.text("#trace") == ""
    assert_same_profile(page, rtgprof_json(*inputs))
    page.press("2t")
    assert "estimated from call counts" in page.text("#scope")


def test_a_kernel_trace_gets_its_threads(show, tmp_path):
    (tmp_path / "trace").write_bytes(foreign_traces.ftrace_example())
    page = show(tmp_path / "trace")
    assert page.text("#tabs").startswith("Threads")
    shown = page.run("""return Object.fromEntries(rtgprof.report.threads.map(
        ({ name }, row) => [name, rtgprof.activity.runningTime(row, rtgprof.whole) / 1e9]))""")
    assert shown == pytest.approx({thread["name"]: thread["running_seconds"]
                                   for thread in rtgprof_json(tmp_path / "trace")["threads"]})


def test_calls_without_switches_are_not_called_cpu_time(show, tmp_path):
    (tmp_path / "trace").write_bytes(foreign_traces.ptrace_example())
    page = show(tmp_path / "trace")
    assert page.text("#scope").startswith("Measured elapsed time")
    assert_same_profile(page, rtgprof_json(tmp_path / "trace"))


def test_samples_give_cpu_use_without_context_switches(show, loop, tmp_path):
    snapshot = Snapshot(flags=0)
    stream = snapshot.stream(cpu=None, thread=snapshot.thread("half"))
    for time in range(0, 4000001, 2000):  # each sample stands for 1 ms
        stream.add(time, Event.SAMPLE, 0, ADDRESS["pid"])
    (tmp_path / "snapshot").write_bytes(snapshot.to_bytes())
    page = show(loop[0], tmp_path / "snapshot")
    middle = page.run("return rtgprof.timeline.canvas.clientHeight") // 2
    page.actions().move_to_element_with_offset(page.find("#timeline"), 0, 45 - middle).perform()
    assert float(page.text("#tooltip").split("% busy")[0]) == pytest.approx(50, abs=5)


def test_drawing_a_million_events_takes_work_by_the_pixel(show, tmp_path):
    page = show(*ControlLoop(periods=36000).write(tmp_path))
    assert page.run("return rtgprof.report.events") > 1000000
    assert page.rows("#functions")[0][::2] == ["format", "10.080 s", "10.080 s"]
    boxes, pixels = page.run("""
        const { timeline } = rtgprof;
        const pen = timeline.canvas.getContext("2d");
        let boxes = 0;
        pen.fillRect = () => boxes++;
        timeline.draw();
        return [boxes, timeline.width * timeline.lanes.tracks.length];""")
    assert pixels / 2 < boxes < 4 * pixels
