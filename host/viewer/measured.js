// Times the traced calls of a range, by the rules of host/analyse/schedule/calls.c and
// host/analyse/profile/times_traced.c. Tests hold it to them.
import { totalCovered } from "./activity.js";
/** @import { Times } from "./report.js" */
/** @import { Session } from "./session.js" */

const [CALL_RETURNED, CALL_CUT] = [0, 2]; // enum call_ending in host/analyse/schedule/calls.h

/**
 * The CPU time of the part of a call that is in the session's period.
 * @param {Session} session
 * @param {number} row of report.calls
 * @param {number} thread
 * @param {number} begin of that part
 * @param {number} end
 */
function cpuTime({ report: { calls, threads }, activity }, row, thread, begin, end) {
  const length = end - begin;
  if (calls.away[row] === 0) return length;
  if (length === calls.length[row] || thread < 0) return Math.max(length - calls.away[row], 0);
  if (threads[thread].kind === "thread") return length - activity.awayTime(thread, { begin, end });
  return Math.min(length, totalCovered(activity.running[thread], { begin, end }));
}

/**
 * Taking out the hooks' mean cost can leave a row below zero. Its function's other rows pay.
 * @param {Times} rows
 */
function settleDebts({ self, thread, function: callee }) {
  /** @type {Map<string, {balance: number, credit: number}>} */
  const accounts = new Map();
  const accountOf = Array.from(self, (time, row) => {
    const key = `${thread[row]} ${callee[row]}`;
    const account = accounts.get(key) ?? { balance: 0, credit: 0 };
    accounts.set(key, account);
    account.balance += time || 0;
    account.credit += Math.max(time || 0, 0);
    return account;
  });
  accountOf.forEach(({ balance, credit }, row) => {
    self[row] *= self[row] > 0 && balance > 0 ? balance / credit : 0;
  });
}

/**
 * The basis's two tables again, for the range. A row that no call touches has a self time of NaN.
 * @param {Session} session
 * @param {"cpu" | "elapsed"} basis
 */
export function retime(session, basis) {
  const { report, period, limit } = session;
  const { calls, hooks } = report;
  const [pairs, stacks] = [report[basis], report[`${basis}_stacks`]].map((rows) => {
    const zeros = () => new Float64Array(rows.rows);
    return { ...rows, self: zeros().fill(NaN), own: zeros(), total: zeros(), calls: zeros() };
  });
  // What the callees of the call now open on each stack have taken: as clocked, and net.
  const clockedBelow = new Float64Array(stacks.rows);
  const totalBelow = new Float64Array(stacks.rows);
  let cutCalls = 0;

  for (let row = 0; row < calls.rows; row++) {
    const [stack, pair, begin] = [calls.stack[row], calls.pair[row], calls.begin[row]];
    const end = begin + calls.length[row];
    const entered = begin >= period.begin ? calls.entered[row] : 0;
    if (begin >= limit || (!entered && end <= period.begin)) continue;
    if (!session.hasThread(stacks.thread[stack])) continue;

    const [from, to] = [Math.max(begin, period.begin), Math.min(end, period.end)];
    const clocked =
      basis === "cpu" ? cpuTime(session, row, stacks.thread[stack], from, to) : to - from;
    const ending = end < limit ? calls.ending[row] : CALL_CUT;
    const hookPairs = (entered + Number(ending === CALL_RETURNED)) / 2;
    const own = clocked - clockedBelow[stack] - hookPairs * hooks.inside;
    const total = own + totalBelow[stack];
    clockedBelow[stack] = totalBelow[stack] = 0;
    if (calls.depth[row] > 0) {
      clockedBelow[stacks.parent[stack]] += clocked + hookPairs * (hooks.pair - hooks.inside);
      totalBelow[stacks.parent[stack]] += total;
    }

    stacks.self[stack] = (stacks.self[stack] || 0) + own;
    pairs.self[pair] = (pairs.self[pair] || 0) + own;
    pairs.calls[pair] += entered;
    pairs.own[pair] += calls.recursive[row] ? 0 : own;
    pairs.total[pair] += calls.recursive[row] ? 0 : total;
    if (!entered || ending === CALL_CUT) cutCalls++;
  }
  [pairs, stacks].forEach(settleDebts);
  return { pairs, stacks, cutCalls };
}
