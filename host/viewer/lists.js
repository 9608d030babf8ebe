// The tables of threads, misses and user events.
import { find, make } from "./dom.js";
import { formatCount, formatDuration, formatInstant, formatShare } from "./format.js";
import { threadName } from "./report.js";
import { Table } from "./table.js";
/** @import { Session } from "./session.js" */
/** @import { Column } from "./table.js" */
/** @import { Spans } from "./spans.js" */

/** @param {Session} session */
export function startThreads(session) {
  const { activity, report } = session;
  /** @param {number} row */
  const running = (row) => activity.runningTime(row, session.period);
  /** @param {number} row */
  const share = (row) => running(row) / activity.recordedTime(session.period);
  /** @param {number} row */
  const wholeRun = (row) => report.threads[row].whole_run ?? NaN;
  /** @type {(title: string, groups: Map<number, Spans>) => Column} */
  const waiting = (title, groups) => ({
    title,
    value: (row) => groups.get(row)?.covered(session.period) ?? NaN,
    format: formatDuration,
  });
  /** @type {Column[]} */
  const columns = [
    { title: "Thread or interrupt", text: (row) => report.threads[row].name },
    { title: "ID", text: (row) => report.threads[row].id },
  ];
  if (activity.cores.size) {
    columns.push(
      { title: "Running", value: running, format: formatDuration },
      { title: "Of a CPU", value: share, format: formatShare },
      waiting("Interrupted", activity.interrupted),
      waiting("Ready", activity.ready),
    );
  }
  if (report.states.rows) columns.push(waiting("Blocked", activity.blocked));
  if (report.threads.some((_, row) => wholeRun(row) >= 0))
    columns.push({ title: "Whole run", value: wholeRun, format: formatDuration });
  const table = new Table(
    find("#thread-table"),
    columns,
    { column: activity.cores.size ? 2 : columns.length - 1, descending: true },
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
  const { begin, length, deadline, job, unfinished, explanation } = report.runs;
  const heading =
    `${report.jobs[job[run]].name} ${unfinished[run] ? "had not ended after" : "took"} ` +
    `${formatDuration(length[run])}; its deadline is ${formatDuration(deadline[run])}. ` +
    "Esc shows all jobs.";
  const window = `--from ${begin[run]}ns --to ${begin[run] + length[run] + 1}ns`;
  const advice = `This page explains only the worst misses. For this one, run\n\n  rtgprof late ${window} ...`;
  return `${heading}\n\n${report.texts[explanation[run]] ?? advice}`;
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
      { title: "Released", value: (row) => runs.begin[row], format: (time) => formatInstant(time) },
      { title: "Response", value: (row) => runs.length[row], format: formatDuration },
      { title: "Late by", value: lateness, format: formatDuration },
    ],
    { column: 3, descending: true },
    (row) => session.chooseMiss(row),
  );
  const { misses } = session.activity;
  const unseen = jobs.reduce((sum, job) => sum + job.missed, 0) - misses.count;
  if (unseen > 0) {
    const note = `The target counted ${formatCount(unseen)} more that this timeline does not hold.`;
    table.frame.append(make("p", { className: "empty" }, note));
  }
  const refresh = () => table.show([...misses.rows], session.search, "No miss is in the events.");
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
