// The timeline's mouse, touch and keys.
import { clamp, dispatchKey, followDrag, hideTooltip, showTooltip, speak } from "./dom.js";
import { countUpTo } from "./spans.js";
import { RULER_HEIGHT } from "./timeline.js";
import { describeUsage, LABEL_WIDTH } from "./usage.js";
/** @import { Description } from "./dom.js" */
/** @import { Item, Timeline } from "./timeline.js" */

const POINTER_SLACK = 3;
export const ZOOM_STEP = 1.6;

/**
 * @param {Timeline} timeline
 * @param {MouseEvent} event
 * @returns {Item | null}
 */
function itemAt(timeline, { offsetX, offsetY }) {
  const placed = timeline.lanes.trackAt(offsetY - timeline.lanesOffset);
  if (!placed || offsetX < LABEL_WIDTH || offsetY < timeline.lanesTop) return null;
  const { spans, preferred } = placed.track;
  const slack = timeline.timeAt(POINTER_SLACK) - timeline.timeAt(0);
  const time = timeline.timeAt(offsetX - LABEL_WIDTH);
  const first = preferred?.near(time, slack) ?? -1;
  const index = spans.near(preferred && first >= 0 ? preferred.begins[first] : time, slack);
  return index < 0 ? null : { ...placed, index };
}

/** @param {Item} item */
function describeItem({ track, index }) {
  return track.describe(track.spans.rows[index]);
}

/** @param {Item} item */
function periodOf({ track, index }) {
  return { begin: track.spans.begins[index], end: track.spans.ends[index] };
}

/**
 * @param {Timeline} timeline
 * @param {number} y
 * @returns {Description | null}
 */
function describeLane(timeline, y) {
  const lane = timeline.lanes.laneAt(y - timeline.lanesOffset);
  const thread = lane && timeline.session.report.threads[lane.thread];
  if (!thread) return null;
  const facts = {
    ID: thread.id,
    Also: thread.alias,
    Process: thread.process,
    Priority: thread.priority,
  };
  const known = Object.entries(facts).filter(([, value]) => value !== undefined);
  return { title: thread.name, facts: known.map(([name, value]) => [name, String(value)]) };
}

/**
 * @param {Timeline} timeline
 * @param {PointerEvent} event
 */
function describeAt(timeline, event) {
  const x = event.offsetX - LABEL_WIDTH;
  if (event.buttons || event.offsetY < RULER_HEIGHT) return null;
  if (event.offsetY < timeline.lanesTop)
    return x < 0 ? null : describeUsage(timeline.session, timeline.width, x);
  if (x < 0) return describeLane(timeline, event.offsetY);
  const item = itemAt(timeline, event);
  return item && describeItem(item);
}

/**
 * @param {Timeline} timeline
 * @param {PointerEvent} press
 */
function dragRange(timeline, press) {
  const start = timeline.timeAt(press.offsetX - LABEL_WIDTH);
  /** @param {PointerEvent} event */
  const move = ({ offsetX }) => {
    if (!timeline.dragged && Math.abs(offsetX - press.offsetX) < POINTER_SLACK) return;
    const time = timeline.timeAt(clamp(offsetX - LABEL_WIDTH, 0, timeline.width));
    timeline.dragged = { begin: Math.min(start, time), end: Math.max(start, time) };
    timeline.redraw();
  };
  followDrag(timeline.canvas, press, move, () => {
    timeline.session.setRange(timeline.dragged);
    timeline.dragged = null;
  });
}

/**
 * Pans; a press that does not move is a click.
 * @param {Timeline} timeline
 * @param {PointerEvent} press
 */
function dragView(timeline, press) {
  let last = press;
  /** @param {PointerEvent} event */
  const move = (event) => {
    const [across, down] = [last.clientX - event.clientX, last.clientY - event.clientY];
    if (last === press && Math.hypot(across, down) < POINTER_SLACK) return;
    timeline.session.pan(across / timeline.width);
    timeline.scroller.scrollTop += down;
    last = event;
  };
  followDrag(timeline.canvas, press, move, () => {
    if (last === press) clickTimeline(timeline, press);
  });
}

/**
 * @param {Timeline} timeline
 * @param {PointerEvent} event
 */
function clickTimeline(timeline, event) {
  const lane = timeline.lanes.laneAt(event.offsetY - timeline.lanesOffset);
  const item = itemAt(timeline, event);
  timeline.cursor = item;
  item?.track.choose?.(item.track.spans.rows[item.index]);
  if (lane && event.offsetX < LABEL_WIDTH) timeline.toggle(lane);
  timeline.redraw();
}

/**
 * @param {Timeline} timeline
 * @param {WheelEvent} event
 */
function turnWheel(timeline, event) {
  const { session, scroller } = timeline;
  const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const [across, down] = [event.deltaX * scale, event.deltaY * scale];
  event.preventDefault();
  hideTooltip();
  if (event.offsetX < LABEL_WIDTH) scroller.scrollTop += down;
  else if (event.shiftKey || Math.abs(across) > Math.abs(down))
    session.pan((across || down) / timeline.width);
  else session.zoom(ZOOM_STEP ** (down / 150), timeline.timeAt(event.offsetX - LABEL_WIDTH));
}

/**
 * @param {Timeline} timeline
 * @param {1 | -1} step
 */
function stepTrack(timeline, step) {
  const { tracks } = timeline.lanes;
  const at = tracks.findIndex(({ track }) => track === timeline.cursor?.track);
  const placed = tracks[clamp(at + step, 0, tracks.length - 1)];
  if (!placed) return;
  timeline.scrollTo(placed.top - 8, placed.track.height + 16);
  timeline.cursor = { ...placed, index: -1 };
  speak({ title: placed.lane.name, facts: [] });
}

/**
 * @param {Timeline} timeline
 * @param {1 | -1} step
 */
function stepItem(timeline, step) {
  if (!timeline.cursor) stepTrack(timeline, 1);
  const { cursor, session, canvas } = timeline;
  if (!cursor) return;
  const { spans } = cursor.track;
  const { view } = session;
  /** @param {Item} item */
  const inView = (item) => periodOf(item).end >= view.begin && periodOf(item).begin <= view.end;
  const edge = step > 0 ? spans.firstFrom(view.begin) : countUpTo(spans.begins, view.end) - 1;
  const next = cursor.index >= 0 && inView(cursor) ? cursor.index + step : edge;
  cursor.index = clamp(next, 0, spans.count - 1);
  if (!inView(cursor)) session.centreOn(periodOf(cursor).begin);

  const { left, top } = canvas.getBoundingClientRect();
  const x = left + LABEL_WIDTH + Math.max(timeline.xOf(periodOf(cursor).begin), 0);
  showTooltip(describeItem(cursor), x, top + timeline.lanesOffset + cursor.top + 8);
  speak(describeItem(cursor));
}

/**
 * @param {Timeline} timeline
 * @param {Item | null} item
 */
function selectItem({ session }, item) {
  if (!item || item.index < 0) return;
  session.setRange(periodOf(item));
  item.track.choose?.(item.track.spans.rows[item.index]);
}

/**
 * @param {Timeline} timeline
 * @param {KeyboardEvent} event
 */
function pressTimelineKey(timeline, event) {
  const { session, cursor } = timeline;
  const pivot = cursor && cursor.index >= 0 ? periodOf(cursor).begin : undefined;
  /** @param {number} factor */
  const zoom = (factor) => () =>
    session.zoom(factor, pivot && clamp(pivot, session.view.begin, session.view.end));
  hideTooltip();
  dispatchKey(event, {
    ArrowLeft: () => session.pan(-0.2),
    ArrowRight: () => session.pan(0.2),
    ArrowUp: () => stepTrack(timeline, -1),
    ArrowDown: () => stepTrack(timeline, 1),
    Home: () => session.centreOn(session.whole.begin),
    End: () => session.centreOn(session.whole.end),
    "+": zoom(1 / ZOOM_STEP),
    "=": zoom(1 / ZOOM_STEP),
    "-": zoom(ZOOM_STEP),
    0: () => session.zoomTo(session.whole),
    ",": () => stepItem(timeline, -1),
    ".": () => stepItem(timeline, 1),
    Enter: () => selectItem(timeline, cursor),
    " ": () => cursor && timeline.toggle(cursor.lane),
    r: () => session.setRange(session.view),
    z: () => session.zoomTo(session.period),
  });
  timeline.redraw();
}

/** @param {Timeline} timeline */
export function listenToTimeline(timeline) {
  const { canvas } = timeline;
  canvas.addEventListener("pointermove", (event) => {
    const description = describeAt(timeline, event);
    if (description) showTooltip(description, event.clientX, event.clientY);
    else hideTooltip();
    canvas.style.cursor = event.offsetY < timeline.lanesTop || event.shiftKey ? "text" : "";
  });
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    hideTooltip();
    const selecting = event.shiftKey || event.offsetY < timeline.lanesTop;
    if (!selecting) dragView(timeline, event);
    else if (event.offsetX >= LABEL_WIDTH) dragRange(timeline, event);
  });
  canvas.addEventListener("dblclick", (event) => selectItem(timeline, itemAt(timeline, event)));
  canvas.addEventListener("wheel", (event) => turnWheel(timeline, event), { passive: false });
  canvas.addEventListener("keydown", (event) => pressTimelineKey(timeline, event));
  canvas.addEventListener("pointerleave", hideTooltip);
  canvas.addEventListener("blur", hideTooltip);
}
