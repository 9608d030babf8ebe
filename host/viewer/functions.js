// The flat profile, and the chosen function's callers and callees.
import { find, make } from "./dom.js";
import { formatCount, formatDuration, formatShare, plural } from "./format.js";
import { BASIS_NAMES } from "./profile.js";
import { nameBox, Table } from "./table.js";
/** @import { Arc } from "./profile.js" */
/** @import { Session } from "./session.js" */
/** @import { Column } from "./table.js" */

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
      { disabled: arc[side] < 0, onclick },
      nameBox(name),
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

/**
 * Says what the figures are of, and how they were got.
 * @param {Session} session
 */
export function describeProfile(session) {
  const { report, range, basis, thread } = session;
  if (!basis) return "No functions were sampled or traced.";
  const wholeRun = !range && basis === "sampled" && report.sampled?.whole_run;
  const when = wholeRun ? `in ${session.runText}` : session.spanText;
  const { time, estimated } = session.profile;
  const who = thread === null ? "" : ` of ${thread}`;
  const caveat = estimated ? " Totals and stacks are estimated from call counts." : "";
  return `${BASIS_NAMES[basis]}${who} ${when}: ${formatDuration(time)}.${caveat}`;
}

/** @param {Session} session */
export function startFunctions(session) {
  const { functions } = session.report;
  const tabs = ["functions", "flame"];
  let whole = 0;
  /** @param {number} row */
  const total = (row) => (session.profile.hasCalls ? session.profile.total[row] : NaN);
  /** @type {Column<number>[]} */
  const columns = [
    { title: "Function", code: true, text: (row) => functions[row].name },
    { title: "Self %", value: (row) => session.profile.self[row] / whole, format: formatShare },
    { title: "Self", value: (row) => session.profile.self[row], format: formatDuration },
    { title: "Total %", value: (row) => total(row) / whole, format: formatShare },
    { title: "Total", value: total, format: formatDuration },
    { title: "Calls", value: (row) => session.profile.calls[row] || NaN, format: formatCount },
  ];
  const table = new Table(session, {
    frame: "#function-table",
    tabs,
    columns,
    order: { column: 2, descending: true },
    list() {
      whole = session.profile.time;
      return [...functions.keys()].filter((row) => session.profile.seen[row]);
    },
    whenEmpty: "No functions were recorded for this thread and time.",
    choose: (row) => session.chooseFunction(row),
    isChosen: (row) => row === session.function,
  });
  session.on(["tab"], () => (find("#relatives").hidden = !tabs.includes(session.tab)));
  session.whileOpen(tabs, ["tab", "scope", "function"], () => {
    if (session.function < 0) table.choose(table.rows[0]);
    find("#relatives").replaceChildren(...describeRelatives(session));
  });
  return () => describeProfile(session);
}
