// The tables of threads, misses and user events.
import { find } from "./dom.js";
import { formatDuration, formatInstant, formatShare } from "./format.js";
import { threadName } from "./report.js";
import { Table } from "./table.js";
/** @import { Session } from "./session.js" */
/** @import { Spans } from "./spans.js" */

/** @param {Session} session */
export function startThreads(session) {
  const { activity, report } = session;
  /** @param {number} row */
  const running = (row) => activity.runningTime(row, session.period);
  /** @param {number} row */
  const share = (row) => running(row) / (session.period.end - session.period.begin);
  /** @type {(title: string, groups: Map<number, Spans>) => import("./table.js").Column} */
  const waiting = (title, groups) => ({
    title,
    value: (row) => groups.get(row)?.covered(session.period) ?? NaN,
    format: formatDuration,
  });
  const table = new Table(
    find("#thread-table"),
    [
      { title: "Thread or interrupt", text: (row) => report.threads[row].name },
      { title: "ID", text: (row) => report.threads[row].id },
      { title: "Of a CPU", value: share, format: formatShare },
      { title: "Running", value: running, format: formatDuration },
      waiting("Interrupted", activity.interrupted),
      waiting("Ready", activity.ready),
      waiting("Blocked", activity.blocked),
    ],
    { column: 3, descending: true },
    (row) => {
      session.thread = row;
      session.tell("scope");
    },
  );
  const refresh = () => {
    table.chosen = session.thread;
    table.show([...report.threads.keys()], session.search, "");
  };
  session.on(["scope", "search"], refresh);
  refresh();
}

/**
 * @param {Session} session
 * @param {number} run
 */
function explanationOf({ report }, run) {
  const { begin, length, explanation } = report.runs;
  const window = `--from ${begin[run]}ns --to ${begin[run] + length[run] + 1}ns`;
  return (
    report.texts[explanation[run]] ??
    `This page explains only the worst misses. For this one, run:\n\n  rtgprof late ${window} ...`
  );
}

/** @param {Session} session */
export function startDeadlines(session) {
  const { runs, jobs, late, texts } = session.report;
  /** @param {number} row */
  const lateness = (row) => runs.length[row] - runs.deadline[row];
  const table = new Table(
    find("#miss-table"),
    [
      { title: "Job", text: (row) => jobs[runs.job[row]].name },
      { title: "Released", value: (row) => runs.begin[row], format: formatDuration },
      { title: "Response", value: (row) => runs.length[row], format: formatDuration },
      { title: "Late by", value: lateness, format: formatDuration },
    ],
    { column: 3, descending: true },
    (row) => session.chooseMiss(row),
  );
  const refresh = () =>
    table.show([...session.activity.misses.rows], session.search, "No miss is in the events.");
  const explain = () => {
    table.reveal(session.miss);
    find("#explanation").textContent =
      session.miss < 0 ? texts[late] : explanationOf(session, session.miss);
  };
  session.on(["search"], refresh);
  session.on(["miss"], explain);
  refresh();
  explain();
}

/** @param {Session} session */
export function startLog(session) {
  const { report } = session;
  const { marks } = report;
  const table = new Table(
    find("#log-table"),
    [
      { title: "At", value: (row) => marks.begin[row], format: (time) => formatInstant(time) },
      { title: "Event", text: (row) => report.texts[marks.text[row]] },
      { title: "Thread", text: (row) => threadName(report, marks.thread[row]) },
    ],
    { column: 0, descending: false },
    (row) => session.centreOn(marks.begin[row]),
  );
  const refresh = () => {
    const { period, thread } = session;
    const rows = [...marks.begin.keys()].filter(
      (row) =>
        marks.begin[row] >= period.begin &&
        marks.begin[row] <= period.end &&
        (thread < 0 || marks.thread[row] === thread),
    );
    table.show(rows, session.search, "No user events were recorded here.");
  };
  session.on(["scope", "search"], refresh);
  refresh();
}
