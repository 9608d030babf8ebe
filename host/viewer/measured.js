// Adds up timed calls by the rules of host/analyse/measured.c, to which tests hold it.
import { totalCovered } from "./activity.js";
/** @import { Profile } from "./profile.js" */
/** @import { Period, StackTable } from "./report.js" */
/** @import { Session } from "./session.js" */

const CALL_RETURNED = 0; // enum call_ending in host/analyse/calls.h

/**
 * The time of the part of a call that is in the session's period.
 * @param {Session} session
 * @param {number} row of report.calls
 * @param {number} thread
 */
function clockedTime({ report, activity, period, basis }, row, thread) {
  const { calls, threads } = report;
  const begin = Math.max(calls.begin[row], period.begin);
  const end = Math.min(calls.begin[row] + calls.length[row], period.end);
  const length = end - begin;
  if (basis === "elapsed" || calls.away[row] === 0) return length;
  if (length === calls.length[row] || thread < 0) return Math.max(length - calls.away[row], 0);
  if (threads[thread].kind === "thread") return length - activity.awayTime(thread, { begin, end });
  return Math.min(length, totalCovered(activity.running[thread], { begin, end }));
}

/**
 * Taking out the hooks' mean cost can leave a very short function below zero.
 * @param {Profile} profile
 * @param {StackTable} stacks
 * @param {Float64Array} self by stack
 */
function settleDebts(profile, stacks, self) {
  const credit = new Float64Array(profile.self.length);
  profile.self = profile.self.map((time) => Math.max(time, 0));
  profile.total = profile.total.map((time, index) => Math.max(time, profile.self[index]));
  stacks.function.forEach((index, row) => {
    if (self[row] > 0) credit[index] += self[row];
  });
  stacks.function.forEach((index, row) => {
    self[row] = self[row] > 0 ? (self[row] * profile.self[index]) / credit[index] : 0;
  });
  for (const arc of profile.arcs.values()) arc.time = Math.max(arc.time, 0);
}

/**
 * A caller known only from call sites, such as a loop entered long before, totals its callees.
 * @param {Profile} profile
 */
function addUntracedCallers(profile) {
  const traced = profile.seen.slice();
  for (const { caller, time } of profile.arcs.values()) {
    if (caller < 0 || traced[caller]) continue;
    profile.seen[caller] = 1;
    profile.total[caller] += time;
  }
}

/**
 * @param {Profile} profile
 * @param {Session} session
 */
export function sumCalls(profile, session) {
  const { calls, call_stacks: stacks, hooks } = session.report;
  const { period, limit } = session;
  const self = new Float64Array(stacks.rows);
  // What the callees of the call now open on each stack have taken: as clocked, and net.
  const clockedBelow = new Float64Array(stacks.rows);
  const totalBelow = new Float64Array(stacks.rows);

  for (let row = 0; row < calls.rows; row++) {
    const begin = calls.begin[row];
    const end = begin + calls.length[row];
    const stack = calls.stack[row];
    const thread = stacks.thread[stack];
    const entered = begin >= period.begin ? calls.entered[row] : 0;
    if (begin >= limit || (!entered && end <= period.begin)) continue;
    if (!session.hasThread(thread)) continue;

    const clocked = clockedTime(session, row, thread);
    const pairs = (entered + Number(calls.ending[row] === CALL_RETURNED && end < limit)) / 2;
    const own = clocked - clockedBelow[stack] - pairs * hooks.inside;
    const total = own + totalBelow[stack];
    clockedBelow[stack] = totalBelow[stack] = 0;
    if (calls.depth[row] > 0) {
      clockedBelow[stacks.parent[stack]] += clocked + pairs * (hooks.pair - hooks.inside);
      totalBelow[stacks.parent[stack]] += total;
    }

    const callee = stacks.function[stack];
    const arc = profile.arc(calls.caller[row], callee);
    self[stack] += own;
    profile.seen[callee] = 1;
    profile.self[callee] += own;
    arc.calls += entered;
    if (arc.caller !== callee) profile.calls[callee] += entered;
    if (calls.recursive[row]) continue;
    profile.total[callee] += total;
    arc.time += total;
  }

  settleDebts(profile, stacks, self);
  addUntracedCallers(profile);
  profile.hasCalls = true;
  profile.stacks = { ...stacks, self };
}
