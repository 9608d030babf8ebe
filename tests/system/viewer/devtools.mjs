// Prints the self time, by track and name, that Chrome DevTools' parser finds in a trace.
import { readFileSync } from "node:fs";

globalThis.DOMRect = class {};
const { TraceModel } = await import("@paulirish/trace_engine");
const model = TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(readFileSync(process.argv[2], "utf8")).traceEvents);

const { Meta, Renderer } = model.parsedTrace().data;
const tracks = {};
for (const [pid, { threads }] of Renderer.processes) {
  for (const { name, entries } of threads.values()) {
    const times = (tracks[`${Meta.processNames.get(pid).args.name}/${name}`] = {});
    for (const entry of entries)
      times[entry.name] = (times[entry.name] ?? 0) + Renderer.entryToNode.get(entry).selfTime;
  }
}
console.log(JSON.stringify(tracks));
