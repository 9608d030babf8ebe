// CPU use over time: the chart above the lanes, and the overview below them.
import { totalCovered } from "./activity.js";
import { drawLabel, fillBox, oncePerFrame, startDrawing } from "./canvas.js";
import { findAs, followDrag } from "./dom.js";
import { formatDuration, formatShare } from "./format.js";
import { colorOf, colors } from "./theme.js";
/** @import { Pen } from "./canvas.js" */
/** @import { Description } from "./dom.js" */
/** @import { Period } from "./report.js" */
/** @import { Session } from "./session.js" */

export const LABEL_WIDTH = 190;
const COLUMN_WIDTH = 4;
const THREADS_IN_COLOR = 12;

/**
 * @param {Period} view
 * @param {number} width
 * @param {number} x
 */
function columnAt({ begin, end }, width, x) {
  const left = x - (x % COLUMN_WIDTH);
  const pixel = (end - begin) / width;
  return { begin: begin + left * pixel, end: begin + Math.min(left + COLUMN_WIDTH, width) * pixel };
}

/**
 * Shares of all CPUs together: in all, and for the busiest threads.
 * @param {Session} session
 * @param {Period} period
 */
function usageIn({ report, activity }, period) {
  const { load } = activity;
  const capacity = (period.end - period.begin) * load.cpus;
  return {
    busy: totalCovered(load.busy, period) / capacity,
    unknown: totalCovered(activity.unknown.values(), period) / capacity,
    threads: activity.ranking.slice(0, THREADS_IN_COLOR).map((thread) => ({
      name: report.threads[thread].name,
      share: totalCovered(load.threads[thread], period) / capacity,
    })),
  };
}

/**
 * @param {Pen} pen
 * @param {Session} session
 * @param {number} top
 * @param {number} width
 * @param {number} height
 * @param {string | CanvasPattern} hatch
 */
export function paintUsage(pen, session, top, width, height, hatch) {
  for (let x = 0; x < width; x += COLUMN_WIDTH) {
    const { busy, unknown, threads } = usageIn(session, columnAt(session.view, width, x));
    let y = top + height;
    fillBox(pen, hatch, x, top, COLUMN_WIDTH, unknown * height);
    fillBox(pen, colors.blocked, x, y, COLUMN_WIDTH, -busy * height);
    threads.forEach(({ share }, rank) => {
      if (share > 0) fillBox(pen, colorOf(rank), x, y, COLUMN_WIDTH, -share * height);
      y -= share * height;
    });
  }
}

/** @param {Session} session */
export function usageInView(session) {
  const { busy, unknown } = usageIn(session, session.view);
  const rest = unknown > 0.0005 ? `, ${formatShare(unknown)} unknown` : " in view";
  return formatShare(busy) + rest;
}

/**
 * @param {Session} session
 * @param {number} width
 * @param {number} x
 * @returns {Description}
 */
export function describeUsage(session, width, x) {
  const period = columnAt(session.view, width, x);
  const { busy, unknown, threads } = usageIn(session, period);
  return {
    title: `${formatShare(busy)} busy over ${formatDuration(period.end - period.begin)}`,
    facts: [...threads, { name: "unknown", share: unknown }]
      .filter(({ share }) => share > 0.0005)
      .sort((a, b) => b.share - a.share)
      .map(({ name, share }) => [name, formatShare(share)]),
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Session} session
 */
function drawOverview(canvas, session) {
  const pen = startDrawing(canvas);
  const { whole, view, range, activity } = session;
  const width = canvas.clientWidth - LABEL_WIDTH;
  const height = canvas.clientHeight;
  /** @param {number} time */
  const xOf = (time) => ((time - whole.begin) / (whole.end - whole.begin)) * width;

  fillBox(pen, colors.line, 0, 0, canvas.clientWidth, 1);
  const showing = `Showing ${formatDuration(view.end - view.begin)}`;
  drawLabel(pen, showing, 14, height / 2, LABEL_WIDTH, colors.faint);
  pen.translate(LABEL_WIDTH, 0);
  for (let x = 0; x < width; x += COLUMN_WIDTH) {
    const { busy } = usageIn(session, columnAt(whole, width, x));
    fillBox(pen, colors.line, x, height, COLUMN_WIDTH, -busy * (height - 4));
  }
  if (range)
    fillBox(pen, colors.accent, xOf(range.begin), height, xOf(range.end) - xOf(range.begin), -3);
  activity.misses.visit(whole, width, (_, x) => fillBox(pen, colors.missed, x, 5, 2, height - 9));
  const size = Math.max(xOf(view.end) - xOf(view.begin), 3);
  fillBox(pen, colors.tint, xOf(view.begin), 2, size, height - 3);
  pen.strokeStyle = colors.accent;
  pen.strokeRect(xOf(view.begin) + 0.5, 1.5, size - 1, height - 2);
}

/** @param {Session} session */
export function startOverview(session) {
  const canvas = findAs("#overview", HTMLCanvasElement);
  const redraw = oncePerFrame(() => drawOverview(canvas, session));
  /** @param {PointerEvent} event */
  const moveView = ({ offsetX }) => {
    const { begin, end } = session.whole;
    const share = (offsetX - LABEL_WIDTH) / (canvas.clientWidth - LABEL_WIDTH);
    session.centreOn(begin + share * (end - begin));
  };
  canvas.addEventListener("pointerdown", (event) => {
    moveView(event);
    followDrag(canvas, event, moveView);
  });
  session.on(["view", "scope", "theme"], redraw);
  new ResizeObserver(redraw).observe(canvas);
}
