// The profile of a range or thread. The calls and samples come analysed; this only adds them up.
import { sumCalls } from "./measured.js";
/** @import { Period, Report, StackTable } from "./report.js" */
/** @import { Session } from "./session.js" */

/**
 * @typedef {"cpu" | "elapsed" | "sampled"} Basis
 * @typedef {{caller: number, callee: number, calls: number, time: number}} Arc
 * @typedef {{parent: ArrayLike<number>, thread: ArrayLike<number>, function: ArrayLike<number>,
 *   self: ArrayLike<number>}} Stacks
 */

export const BASIS_NAMES = {
  cpu: "Measured CPU time",
  elapsed: "Measured elapsed time",
  sampled: "Sampled CPU time",
};

/** Nanoseconds and calls, by function. */
export class Profile {
  hasCalls = false;
  /** Whether callers were given their share by call count. */
  estimated = false;
  /** @type {Map<number, Arc>} */
  arcs = new Map();
  /** @type {Stacks} */
  stacks = { parent: [], thread: [], function: [], self: [] };

  /** @param {number} functions */
  constructor(functions) {
    this.self = new Float64Array(functions);
    this.total = new Float64Array(functions);
    this.calls = new Float64Array(functions);
    this.seen = new Uint8Array(functions);
  }

  get time() {
    return this.self.reduce((sum, self) => sum + self, 0);
  }

  /**
   * @param {number} caller
   * @param {number} callee
   */
  arc(caller, callee) {
    const key = (caller + 1) * this.self.length + callee;
    let arc = this.arcs.get(key);
    if (!arc) this.arcs.set(key, (arc = { caller, callee, calls: 0, time: 0 }));
    return arc;
  }
}

/**
 * @param {Report} report
 * @returns {Basis[]}
 */
export function availableBases({ measured, sampled }) {
  return sampled ? [...measured, "sampled"] : measured;
}

/** @param {Session} session */
export function buildProfile(session) {
  const { report, range, thread, basis } = session;
  const profile = new Profile(report.functions.length);
  if (basis === "cpu" || basis === "elapsed") sumCalls(profile, session);
  else if (range) sumFlat(profile, samplesIn(report, range), session);
  else if (thread !== null) sumFlat(profile, samplesOf(report.thread_stacks), session);
  else copySampled(profile, report);
  return profile;
}

/**
 * @param {Profile} profile
 * @param {Report} report
 */
function copySampled(profile, { costs, arcs, sampled, sample_stacks }) {
  profile.hasCalls = profile.estimated = sampled?.calls ?? false;
  profile.stacks = sample_stacks;
  costs.function.forEach((index, row) => {
    profile.seen[index] = 1;
    profile.self[index] = costs.self[row];
    profile.total[index] = costs.total[row];
    profile.calls[index] = costs.calls[row];
  });
  arcs.callee.forEach((callee, row) => {
    const figures = { calls: arcs.calls[row], time: arcs.time[row] };
    Object.assign(profile.arc(arcs.caller[row], callee), figures);
    if (arcs.caller[row] >= 0) profile.seen[arcs.caller[row]] = 1;
  });
}

/** @typedef {(add: (thread: number, index: number, time: number) => void) => void} Samples */

/**
 * @param {Report} report
 * @param {Period} range
 * @returns {Samples}
 */
function samplesIn({ samples }, range) {
  return (add) =>
    samples.begin.forEach((time, row) => {
      if (time >= range.begin && time < range.end)
        add(samples.thread[row], samples.function[row], samples.weight[row]);
    });
}

/**
 * @param {StackTable} stacks
 * @returns {Samples}
 */
function samplesOf(stacks) {
  return (add) =>
    stacks.function.forEach((index, row) => {
      if (index >= 0) add(stacks.thread[row], index, stacks.self[row]);
    });
}

/**
 * Samples have no callers: each stack is a thread and one function.
 * @param {Profile} profile
 * @param {Samples} samples
 * @param {Session} session
 */
function sumFlat(profile, samples, session) {
  /** @type {Record<keyof Stacks, number[]>} */
  const stacks = { parent: [], thread: [], function: [], self: [] };
  /** @type {Map<number, number>} */
  const nodes = new Map();
  /** @type {(thread: number, index: number) => number} */
  const nodeFor = (thread, index) => {
    const key = (thread + 1) * (profile.self.length + 1) + index + 1;
    const known = nodes.get(key);
    if (known !== undefined) return known;
    stacks.parent.push(index < 0 || thread < 0 ? -1 : nodeFor(thread, -1));
    stacks.thread.push(thread);
    stacks.function.push(index);
    nodes.set(key, stacks.self.length);
    return stacks.self.push(0) - 1;
  };
  samples((thread, index, time) => {
    if (!session.hasThread(thread)) return;
    stacks.self[nodeFor(thread, index)] += time;
    profile.seen[index] = 1;
    profile.self[index] += time;
  });
  profile.total = profile.self;
  profile.stacks = stacks;
}
