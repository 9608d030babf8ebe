// Who woke whom, and who sent to whom.
import { LANE_PADDING } from "./lanes.js";
import { countUpTo, selectSpans } from "./spans.js";
import { colors } from "./theme.js";
/** @import { Pen } from "./canvas.js" */
/** @import { Lanes } from "./lanes.js" */
/** @import { Period, Report } from "./report.js" */

// Closer together than this, arrows would hide the lanes.
const PIXELS_PER_ARROW = 10;
const MOST_ARROWS_TRIED = 20000;

export class Arrows {
  /**
   * @param {Report} report
   * @param {Lanes} lanes
   */
  constructor({ arrows }, lanes) {
    this.table = arrows;
    this.lanes = lanes;
    this.spans = selectSpans(arrows, (row) =>
      [arrows.from[row], arrows.to[row]].every((thread) => lanes.byThread.has(thread)),
    );
  }

  /**
   * The rows to draw, or null if there are too many.
   * @param {Period} view
   * @param {number} width
   */
  inView(view, width) {
    const { spans } = this;
    const most = width / PIXELS_PER_ARROW;
    const last = countUpTo(spans.begins, view.end);
    const first = Math.max(spans.firstFrom(view.begin), last - MOST_ARROWS_TRIED);
    const rows = [];
    for (let index = last - 1; index >= first && rows.length <= most; index--)
      if (spans.ends[index] >= view.begin) rows.push(spans.rows[index]);
    return rows.length > most ? null : this.thinOut(rows, (view.end - view.begin) / most);
  }

  /**
   * Leaves out each arrow that would lie on top of one like it.
   * @param {number[]} rows latest first
   * @param {number} spacing
   */
  thinOut(rows, spacing) {
    const { begin, from, to, message } = this.table;
    /** @type {Map<string, number>} */
    const kept = new Map();
    return rows.filter((row) => {
      const kind = [from[row], to[row], message[row]].join();
      return (kept.get(kind) ?? Infinity) - begin[row] >= spacing && kept.set(kind, begin[row]);
    });
  }

  /**
   * @param {Pen} pen
   * @param {number[]} rows
   * @param {(time: number) => number} xOf
   */
  paint(pen, rows, xOf) {
    const { begin, length, from, to, message } = this.table;
    /** @param {number} thread */
    const yOf = (thread) => (this.lanes.byThread.get(thread)?.top ?? 0) + LANE_PADDING + 8;
    for (const row of rows) {
      const [x, y] = [xOf(begin[row]), yOf(from[row])];
      const across = xOf(begin[row] + length[row]) - x;
      const down = yOf(to[row]) - y;
      pen.save();
      pen.strokeStyle = pen.fillStyle = message[row] ? colors.user : colors.arrow;
      pen.translate(x, y);
      pen.rotate(Math.atan2(down, across));
      paintArrow(pen, Math.hypot(across, down));
      pen.restore();
    }
  }
}

/**
 * From the origin along the x axis.
 * @param {Pen} pen
 * @param {number} length
 */
function paintArrow(pen, length) {
  pen.beginPath();
  pen.arc(0, 0, 2, 0, 2 * Math.PI);
  pen.moveTo(length, 0);
  pen.lineTo(length - 7, -3);
  pen.lineTo(length - 7, 3);
  pen.fill();
  pen.globalAlpha = 0.7;
  pen.beginPath();
  pen.moveTo(0, 0);
  pen.lineTo(length - 4, 0);
  pen.stroke();
}
