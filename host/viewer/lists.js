// The tabs of misses and user events. Each function returns what its tab's footer says.
import { find, make } from "./dom.js";
import { formatClock, formatCount, formatDuration, formatInstant } from "./format.js";
import { threadName } from "./report.js";
import { Table } from "./table.js";
/** @import { Session } from "./session.js" */
/** @import { Column } from "./table.js" */

/**
 * @param {Session} session
 * @param {number} run
 */
function explanationOf({ report }, run) {
  const { begin, length, deadline, job, thread, unfinished, explanation } = report.runs;
  const heading =
    `${report.texts[report.jobs.name[job[run]]]} ${unfinished[run] ? "had not ended after" : "took"} ` +
    `${formatDuration(length[run])}; its deadline is ${formatDuration(deadline[run])}. ` +
    (report.origin ? `It was released at ${formatClock(report.origin + begin[run])}. ` : "") +
    "Esc shows all jobs.";
  const choice = report.threads_as_jobs ? `--deadline ${deadline[run]}ns ` : "";
  const advice =
    "This page explains only the worst misses. For this one, " +
    `of thread ${report.threads[thread[run]]?.id ?? "unknown"}, run\n\n` +
    `  rtgprof late ${choice}--from ${begin[run]}ns --to ${begin[run] + length[run] + 1}ns ...`;
  return `${heading}\n\n${report.texts[explanation[run]] ?? advice}`;
}

/** @param {Session} session */
export function startDeadlines(session) {
  const { runs, jobs, late, texts } = session.report;
  const { misses } = session.activity;
  /** @type {Column<number>[]} */
  const columns = [
    { title: "Job", text: (row) => texts[jobs.name[runs.job[row]]] },
    { title: "Released", value: (row) => runs.begin[row], format: formatInstant },
    {
      title: "Late by",
      value: (row) => runs.length[row] - runs.deadline[row],
      format: formatDuration,
    },
  ];
  const table = new Table(session, {
    frame: "#miss-table",
    tabs: ["deadlines"],
    columns,
    order: { column: 2, descending: true },
    list: () => [...misses.rows],
    whenEmpty: "No miss is in the events.",
    choose: (row) => session.chooseMiss(row),
    isChosen: (row) => row === session.miss,
  });
  const unseen = session.missed - misses.count;
  if (unseen > 0) {
    const note = `The target counted ${formatCount(unseen)} more that this timeline does not hold.`;
    table.frame.append(make("p", { className: "empty" }, note));
  }
  session.whileOpen(["deadlines"], ["tab", "miss"], () => {
    const text = session.miss < 0 ? texts[late] : explanationOf(session, session.miss);
    const longest = text.split("\n").reduce((most, line) => Math.max(most, line.length), 1);
    find("#explanation pre").textContent = text;
    find("#explanation").style.setProperty("--columns", String(longest));
  });
  return () => {
    const { begin, end } = session.period;
    const inside = misses.begins.filter((time, index) => time < end && misses.ends[index] > begin);
    return `${formatCount(inside.length)} missed ${session.spanText}.`;
  };
}

/** @param {Session} session */
export function startLog(session) {
  const { report } = session;
  const { marks } = report;
  /** @type {Column<number>[]} */
  const columns = [
    { title: "At", value: (row) => marks.begin[row], format: formatInstant },
    {
      title: "Target's clock",
      value: (row) => report.origin + marks.begin[row],
      format: formatClock,
    },
    { title: "Event", text: (row) => report.texts[marks.text[row]] },
    { title: "Thread", text: (row) => threadName(report, marks.thread[row]) },
  ];
  new Table(session, {
    frame: "#log",
    columns: columns.filter(({ format }) => format !== formatClock || report.origin),
    order: { column: 0, descending: false },
    list() {
      const { begin, end } = session.period;
      return [...marks.begin.keys()].filter(
        (row) =>
          marks.begin[row] >= begin &&
          marks.begin[row] <= end &&
          session.hasThread(marks.thread[row]),
      );
    },
    whenEmpty: "No user events were recorded here.",
    choose: (row) => session.centreOn(marks.begin[row]),
  });
  return () => `User events ${session.spanText}.`;
}
