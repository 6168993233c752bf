
// The report's charts and controls. Its findings and tables need none of this.

const timeline = JSON.parse(byId("timeline").textContent);
const seconds = timeline.seconds;
const add = (title, series, format, style) =>
  chart(byId("charts"), title, Object.keys(series), [seconds, ...Object.values(series)], format, style);
const duringPauses = values => values.map((value, index) => timeline.collections[index] > 0 ? value : null);

add("Heap", {Eden: timeline.eden, Survivor: timeline.survivor, Old: timeline.old, Committed: timeline.committed}, size);
add("Outside the heap", {Metaspace: timeline.metaspace, Direct: timeline.direct, Code: timeline.code}, size);
add("Longest pause in each interval", {
  Pause: duringPauses(timeline.longest_pause_ms),
  "Time to safepoint": duringPauses(timeline.longest_time_to_safepoint_ms),
}, duration, {dots: true});
add("Promoted in each interval", {Promoted: duringPauses(timeline.promoted)}, size, {dots: true});
add("Threads", {Threads: timeline.threads}, String);
add("Tenuring threshold", {Threshold: timeline.tenuring_threshold.map(age => age || null)}, String, {dots: true});

function zoom() {
  const [from, to] = [byId("from"), byId("to")].map(input => seconds.at(-1) * input.value / 100).sort((a, b) => a - b);
  charts.forEach(plot => plot.setScale("x", {min: from, max: Math.max(to, from + 0.001)}));
  byId("span").value = `${from.toFixed(2)} s to ${to.toFixed(2)} s`;
}

byId("from").oninput = byId("to").oninput = zoom;
byId("filter").oninput = event => {
  const wanted = event.target.value.toLowerCase();
  for (const row of document.querySelectorAll(".card > table > tbody > tr")) {
    row.hidden = !row.textContent.toLowerCase().includes(wanted);
  }
};
document.querySelectorAll(".controls").forEach(controls => controls.hidden = false);
zoom();
