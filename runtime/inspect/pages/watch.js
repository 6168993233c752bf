
// Asks for the VM's state four times a second, and draws it.

const KEPT = 480;
const heap = chart(byId("charts"), "Heap", ["Eden", "Survivor", "Old"], [[], [], [], []], size);
const outside = chart(byId("charts"), "Outside the heap", ["Metaspace", "Direct", "Code"], [[], [], [], []], size);
const threadViews = new Map();
const colourOf = thread => COLOURS[thread % COLOURS.length];
let isFrozen = false;

function block(start, end, whole, colour) {
  const made = element("span", {});
  Object.assign(made.style, {left: `${100 * start / whole}%`, width: `${100 * (end - start) / whole}%`, background: colour});
  return made;
}

// Eden has one block for each TLAB, in the colour of its thread.
function areaView({name, used, capacity, note, tlabs = []}) {
  const whole = Math.max(capacity, used, 1);
  const blocks = tlabs.map(([start, thread], index) => block(start, tlabs[index + 1]?.[0] ?? used, whole, colourOf(thread)));
  return element("div", {},
    element("strong", {}, name), ` ${size(used)} of ${size(capacity)} `, element("span", {className: "faint"}, note),
    element("div", {className: "bar", role: "meter", ariaLabel: name, ariaValueNow: Math.round(100 * used / whole)},
      block(0, used, whole, "#8893a3"), ...blocks));
}

// A thread keeps its element, so that focus and what is unfolded survive each update.
function showThreads(threads) {
  const live = new Set(threads.map(thread => thread.number));
  for (const [number, view] of threadViews) {
    if (!live.has(number)) {
      view.remove();
      threadViews.delete(number);
    }
  }
  for (const {number, name, state, pc, frames} of threads) {
    if (!threadViews.has(number)) {
      const view = element("details", {open: name === "main"}, element("summary", {}), element("pre", {}));
      threadViews.set(number, byId("threads").appendChild(view));
    }
    const [summary, stack] = threadViews.get(number).children;
    const swatch = element("span", {className: "swatch"});
    swatch.style.background = colourOf(number);
    summary.replaceChildren(swatch, element("strong", {}, name), ` ${state} `, element("span", {className: "faint"}, pc));
    stack.textContent = frames.join("\n");
  }
  filter();
}

function filter() {
  const wanted = byId("filter").value.toLowerCase();
  threadViews.forEach(view => view.hidden = !view.textContent.toLowerCase().includes(wanted));
}

function show(state) {
  const used = name => state.areas.filter(area => area.name.startsWith(name)).reduce((sum, area) => sum + area.used, 0);
  for (const plot of charts) {
    const row = [state.seconds, ...plot.series.slice(1).map(series => used(series.label))];
    plot.setData(plot.data.map((column, index) => [...column.slice(-KEPT), row[index]]));
  }
  byId("figures").replaceChildren(...state.figures.map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value))));
  byId("areas").replaceChildren(...state.areas.map(areaView));
  showThreads(state.threads);
}

function say(text) {
  if (byId("status").textContent !== text) byId("status").textContent = text;
}

async function poll() {
  if (!isFrozen && !document.hidden) {
    const state = await fetch("state").then(answer => answer.json()).catch(() => null);
    if (!isFrozen) {
      say(state ? "Live" : "The program has ended, or cannot be reached. This is the last picture.");
      if (state) show(state);
    }
  }
  setTimeout(poll, 250);
}

byId("freeze").onclick = event => {
  event.target.ariaPressed = isFrozen = !isFrozen;
  say(isFrozen ? "Frozen. The program goes on." : "Live");
};
byId("filter").oninput = filter;
poll();
