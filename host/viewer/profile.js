// The profile of a range or thread: a fold of rows of the table of times.
import { formatCount, formatDuration, formatError } from "./format.js";
import { retime } from "./measured.js";
/** @import { Basis, Report, Times } from "./report.js" */
/** @import { Session } from "./session.js" */

/**
 * @typedef {{caller: number, callee: number, calls: number, time: number, own: number}} Arc
 * @typedef {object} Cost in nanoseconds
 * @property {number} function
 * @property {number} self
 * @property {number} variance of self
 * @property {number} total NaN where no calls are known, as the next two
 * @property {number} totalError
 * @property {number} calls
 * @property {boolean} exact or else `calls` is a lower bound
 */

export const BASIS_NAMES = {
  best: "Best available",
  cpu: "Measured CPU time",
  elapsed: "Measured elapsed time",
  sampled: "Sampled CPU time",
};

export class Profile {
  /** @type {Map<number, Cost>} by function */
  costs = new Map();
  /** @type {Map<string, Arc>} */
  arcs = new Map();
  time = 0;
  samples = 0;
  /** Of a function with no samples, which other rows may have taken. */
  unseenError = 0;
  /** Whether callers were given their share by call count. */
  estimated = false;
  /** Of a traced range: the calls that began before it or end after it. */
  cutCalls = 0;
  /** @type {string | null} what its "seconds" really are, if they are not time */
  unit = null;

  /**
   * @param {Basis} basis
   * @param {Times} stacks
   * @param {(stacks: Times, row: number) => boolean} holds which of their rows count
   */
  constructor(basis, stacks, holds) {
    this.basis = basis;
    this.stacks = stacks;
    this.holds = holds;
    this.hasCalls = basis !== "sampled";
  }

  /** @param {number} index of a function */
  cost(index) {
    const none = this.hasCalls ? 0 : NaN;
    const figures = { self: 0, variance: 0, total: none, totalError: NaN, calls: none };
    if (!this.costs.has(index)) this.costs.set(index, { function: index, ...figures, exact: true });
    return /** @type {Cost} */ (this.costs.get(index));
  }

  /**
   * One standard error of self time. Seeing no sample is as uncertain as seeing one.
   * @param {Cost} cost
   */
  error({ variance }) {
    const error = Math.sqrt(variance) || this.unseenError;
    return this.samples ? Math.max(error, this.time / this.samples) : NaN;
  }

  /** @param {number} ns */
  format(ns) {
    return this.unit ? formatCount(Math.round(ns / 1e7) / 100) : formatDuration(ns);
  }

  /** @param {number} ns */
  formatError(ns) {
    return this.unit ? `±${this.format(ns)}` : formatError(ns);
  }

  /** @param {Times} rows */
  fold(rows, ofOneThread = false) {
    rows.function.forEach((callee, row) => {
      if (!this.holds(rows, row)) return;
      const cost = this.cost(callee);
      cost.self += rows.self[row];
      cost.variance += rows.error[row] ** 2 + (ofOneThread ? rows.threadError[row] ** 2 : 0);
      this.time += rows.self[row];
      this.samples += rows.samples[row] / 1e6;
      if (this.basis === "sampled") return;
      const caller = rows.caller[row];
      const arc = this.arcs.get(`${caller} ${callee}`) ?? {
        caller,
        callee,
        calls: 0,
        time: 0,
        own: 0,
      };
      this.arcs.set(`${caller} ${callee}`, arc);
      arc.calls += rows.calls[row];
      arc.time += rows.total[row];
      arc.own += rows.own[row];
      cost.total += rows.total[row];
      if (caller !== callee) cost.calls += rows.calls[row];
    });
    this.samples = Math.round(this.samples);
    return this;
  }
}

/**
 * @param {Session} session
 * @param {"cpu" | "elapsed"} basis
 */
function tracedProfile(session, basis) {
  const { report, range } = session;
  const whole = { pairs: report[basis], stacks: report[`${basis}_stacks`], cutCalls: 0 };
  const { pairs, stacks, cutCalls } = range ? retime(session, basis) : whole;
  const profile = new Profile(
    basis,
    stacks,
    (rows, row) => rows.self[row] >= 0 && session.hasThread(rows.thread[row]),
  ).fold(pairs);
  profile.cutCalls = cutCalls;
  // A caller known only from call sites, such as a loop entered long before, totals its callees.
  const traced = new Set(profile.costs.keys());
  for (const arc of profile.arcs.values()) {
    arc.time = Math.max(arc.own, 0) + Math.max(arc.time - arc.own, 0);
    if (arc.caller >= 0 && !traced.has(arc.caller)) profile.cost(arc.caller).total += arc.time;
  }
  const exact = range ? !session.hasGap : !report.bases[basis]?.lossy;
  for (const cost of profile.costs.values())
    Object.assign(cost, { exact, total: Math.max(cost.total, cost.self) });
  return profile;
}

/** @param {Session} session */
function sampledProfile(session) {
  const { report, range, limit } = session;
  const { samples, costs, arcs } = report;
  if (range) {
    // Each sample is a row of its own, whose error is as large as itself.
    const ones = samples.weight.map(() => 1e6);
    const figures = { self: samples.weight, error: samples.weight, samples: ones };
    const rows = { ...report.sampled, ...samples, ...figures, parent: ones.map(() => -1) };
    /** @type {Profile["holds"]} */
    const holds = (_, row) =>
      samples.begin[row] >= range.begin &&
      samples.begin[row] < limit &&
      session.hasThread(samples.thread[row]);
    return new Profile("sampled", rows, holds).fold(rows);
  }
  const counted = arcs.rows > 0 && session.thread === null;
  const stacks = counted ? report.estimated_stacks : report.sampled;
  const profile = new Profile("sampled", stacks, (rows, row) =>
    session.hasThread(rows.thread[row]),
  );
  profile.unseenError = report.bases.sampled?.unseen_error ?? 0;
  profile.unit = report.bases.sampled?.unit ?? null;
  profile.hasCalls = profile.estimated = counted;
  profile.fold(report.sampled, session.thread !== null);
  if (!counted) return profile;
  costs.function.forEach((index, row) => {
    const [total, totalError, calls] = [costs.total[row], costs.error[row], costs.calls[row]];
    Object.assign(profile.cost(index), { total, totalError, calls, exact: costs.exact[row] > 0 });
  });
  arcs.callee.forEach((callee, row) => {
    const caller = arcs.caller[row];
    profile.arcs.set(`${row}`, {
      caller,
      callee,
      calls: arcs.calls[row],
      time: arcs.time[row],
      own: NaN,
    });
    if (caller >= 0) profile.cost(caller);
  });
  return profile;
}

/**
 * What the user may choose among.
 * @param {Report} report
 * @returns {(Basis | "best")[]}
 */
export function availableBases({ bases }) {
  const found = /** @type {const} */ (["cpu", "elapsed", "sampled"]).filter((name) => bases[name]);
  return bases.elapsed && bases.sampled ? ["best", ...found] : found;
}

/**
 * The best is what the terminal takes by default: traced calls if they cover the scope.
 * @param {Session} session
 */
export function buildProfile(session) {
  const { report, range, basis } = session;
  if (basis === "cpu" || basis === "elapsed") return tracedProfile(session, basis);
  if (basis === "best" && (range || !report.prefer_samples)) {
    const traced = tracedProfile(session, report.bases.cpu ? "cpu" : "elapsed");
    if (traced.costs.size) return traced;
  }
  return sampledProfile(session);
}
