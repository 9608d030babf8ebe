// Numbers as text, in the units that the command line uses.

/** @type {[string, number][]} */
const TIME_UNITS = [
  ["s", 1e9],
  ["ms", 1e6],
  ["us", 1e3],
  ["ns", 1],
];

const LONGEST_NAME = 50;

/** @param {number} ns */
function unitFor(ns) {
  return TIME_UNITS.find(([, size]) => Math.abs(ns) >= size) ?? TIME_UNITS[3];
}

/** @param {number} ns */
export function formatDuration(ns) {
  const [name, size] = unitFor(ns);
  return `${(ns / size).toFixed(size > 1 ? 3 : 0)} ${name}`;
}

/** @param {number} ns a standard error */
export function formatError(ns) {
  const [name, size] = unitFor(ns);
  return `±${(ns / size).toFixed(size > 1 && ns / size < 10 ? 1 : 0)} ${name}`;
}

/**
 * An instant as `--from` takes it, with enough digits to tell it from one `step` away.
 * @param {number} ns
 * @param {number} [step]
 * @param {number} [largest] the time that chooses the unit
 */
export function formatInstant(ns, step = 1, largest = ns) {
  const [name, size] = unitFor(largest);
  const digits = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  const text = (ns / size).toFixed(digits);
  return `${step === 1 && digits ? text.replace(/\.?0+$/, "") : text}${name}`;
}

/** @param {number} ns on the target's clock; rounded down, so that `--from` includes it */
export function formatClock(ns) {
  return `clock:${(Math.floor(ns / 1e3) / 1e6).toFixed(6)}s`;
}

/**
 * Reads "1.5ms", "250 us", a bare number of seconds or "clock:12.5s"; NaN for anything else.
 * @param {string} text
 * @param {number} origin the first event's time on the target's clock
 */
export function parseInstant(text, origin) {
  const [, clock, number, name] =
    /^\s*(clock:)?(\d+\.?\d*|\.\d+)\s*(s|ms|us|ns|)\s*$/.exec(text.replace("µ", "u")) ?? [];
  const [, size] = TIME_UNITS.find(([unit]) => unit === name) ?? TIME_UNITS[0];
  return Math.round(Number(number) * size - (clock ? origin : 0));
}

/**
 * Leaves the template arguments and then the parameters out of a long C++ name.
 * @param {string} name
 */
export function abbreviate(name) {
  // Innermost brackets first. The stand-ins let the next round match the pair around them.
  for (const [pair, standIn] of /** @type {const} */ ([
    [/(?<=\w)(?<!operator)<[^<>]*>/g, "‹…›"],
    [/(?<=\S)\([^()]+\)/g, "❨…❩"],
  ]))
    while (name.length > LONGEST_NAME && name.search(pair) >= 0) name = name.replace(pair, standIn);
  return name.replaceAll("‹…›", "<…>").replaceAll("❨…❩", "(…)");
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString("en-US");
}

/** @param {number} share from 0 to 1 */
export function formatShare(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}
