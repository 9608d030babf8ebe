// The flat profile, and the chosen function's callers and callees.
import { find, make } from "./dom.js";
import { formatCount, formatDuration, formatShare, plural } from "./format.js";
import { Table } from "./table.js";
/** @import { Arc } from "./profile.js" */
/** @import { Session } from "./session.js" */

const MOST_RELATIVES = 500;

/**
 * @param {Session} session
 * @param {string} heading
 * @param {Arc[]} arcs
 * @param {"caller" | "callee"} side
 */
function listRelatives(session, heading, arcs, side) {
  arcs.sort((a, b) => b.time - a.time || b.calls - a.calls);
  const buttons = arcs.slice(0, MOST_RELATIVES).map((arc) => {
    const name = session.report.functions[arc[side]]?.name ?? "<spontaneous>";
    const onclick = () => {
      session.chooseFunction(arc[side]);
      find("#relatives").querySelector("button")?.focus();
    };
    return make(
      "button",
      { title: name, disabled: arc[side] < 0, onclick },
      make("span", {}, name),
      make("span", {}, plural(arc.calls, "call")),
      make("span", {}, arc.caller === arc.callee ? "recursive" : formatDuration(arc.time)),
    );
  });
  const hidden = arcs.length - buttons.length;
  const note = arcs.length ? hidden && `And ${formatCount(hidden)} more.` : "None recorded.";
  return [make("h3", {}, heading), ...buttons, ...(note ? [make("p", {}, note)] : [])];
}

/** @param {Session} session */
function describeRelatives(session) {
  const { profile, function: index } = session;
  const chosen = session.report.functions[index];
  if (!chosen) return [make("p", {}, "Choose a function to see its callers and callees.")];
  const place = [chosen.source, chosen.module].filter(Boolean).join(" · ");
  const heading = [make("h2", {}, chosen.name), make("p", {}, place)];
  if (!profile.hasCalls)
    return [...heading, make("p", {}, "No calls were recorded for this selection.")];
  const arcs = [...profile.arcs.values()];
  const callers = arcs.filter(({ callee }) => callee === index);
  const callees = arcs.filter(({ caller }) => caller === index);
  const suffix = profile.estimated ? " (times estimated)" : "";
  return [
    ...heading,
    ...listRelatives(session, `Callers${suffix}`, callers, "caller"),
    ...listRelatives(session, `Callees${suffix}`, callees, "callee"),
  ];
}

/** @param {Session} session */
export function startFunctions(session) {
  const { functions } = session.report;
  let whole = 0;
  /** @param {number} row */
  const total = (row) => (session.profile.hasCalls ? session.profile.total[row] : NaN);
  const table = new Table(
    find("#function-table"),
    [
      { title: "Function", text: (row) => functions[row].name },
      { title: "Self %", value: (row) => session.profile.self[row] / whole, format: formatShare },
      { title: "Self", value: (row) => session.profile.self[row], format: formatDuration },
      { title: "Total %", value: (row) => total(row) / whole, format: formatShare },
      { title: "Total", value: total, format: formatDuration },
      { title: "Calls", value: (row) => session.profile.calls[row] || NaN, format: formatCount },
    ],
    { column: 2, descending: true },
    (row) => session.chooseFunction(row),
  );

  const showChosen = () => {
    table.reveal(session.function);
    find("#relatives").replaceChildren(...describeRelatives(session));
  };
  const refresh = () => {
    const { profile } = session;
    whole = profile.time;
    const rows = [...functions.keys()].filter((row) => profile.seen[row]);
    const what = session.basis === "sampled" ? "samples" : "calls";
    table.show(rows, session.search, `No ${what} were recorded for this thread and time.`);
    showChosen();
  };
  session.on(["scope", "search"], refresh);
  session.on(["function"], showChosen);
  refresh();
  if (table.rows.length) session.chooseFunction(table.rows[0]);
}
