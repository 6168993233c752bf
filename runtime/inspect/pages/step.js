// The page of `tenure step`. All that it shows is a function of the step's number, so going back is the same as going on.

const {steps, methods, constants, parts, sightings, ending} = JSON.parse(byId("recording").textContent);
const SPACES = ["eden", "survivor space 0", "survivor space 1", "the old generation"];
const MOST_OBJECTS = 40;
let current = 1;

const faint = text => element("span", {className: "faint"}, text);
const fill = (id, children, otherwise) => byId(id).replaceChildren(...children.length ? children : [faint(otherwise)]);
const spelt = line => line.text + (line.constant === null ? "" : ` // ${constants[line.constant].symbol}`);

// The first step after the current one, in the same thread, that passes `test`.
function nextWhere(test) {
  const found = steps.findIndex((step, index) => index >= current && step.thread === steps[current - 1].thread && test(step));
  return found < 0 ? current : found + 1;
}

const MOVES = {
  first: () => 1,
  back: () => Math.max(current - 1, 1),
  forward: () => Math.min(current + 1, steps.length),
  over: () => nextWhere(step => step.depth <= steps[current - 1].depth),
  out: () => nextWhere(step => step.depth < steps[current - 1].depth),
  last: () => steps.length,
};
const KEYS = {Home: "first", ArrowLeft: "back", ArrowRight: "forward", n: "over", o: "out", End: "last"};

// The step before the current one in the same frame, unless the frame has just begun.
function stepBefore(step) {
  const before = steps.findLast((other, index) => index < current - 1 && other.thread === step.thread && other.depth <= step.depth);
  return step.instruction > 0 && before?.depth === step.depth && before.method === step.method ? before : undefined;
}

function cells(step, before, field) {
  return step[field].map(place => {
    const {slot, slots, name, value} = parts[place];
    const isChanged = before && !before[field].some(other => parts[other].slot === slot && parts[other].value === value);
    const className = `cell${slots > 1 ? " wide" : ""}${value === null ? " unset" : isChanged ? " changed" : ""}`;
    return element("div", {className}, element("small", {}, `${slots > 1 ? `${slot}-${slot + 1}` : slot} ${name}`), element("code", {}, value ?? "unset"));
  });
}

// Fills a listing with [number, text, whether it is current], and scrolls that line into its middle.
function list(id, lines, otherwise) {
  fill(id, lines.map(([number, text, isCurrent]) =>
    element("div", {ariaCurrent: isCurrent ? "step" : null}, faint(number), element("code", {}, text))), otherwise);
  const box = byId(id), line = box.querySelector("[aria-current]");
  if (line) box.scrollTop = line.offsetTop - (box.clientHeight - line.offsetHeight) / 2;
}

function showConstants(method) {
  const named = [...new Set(method.code.map(line => line.constant))].filter(place => place !== null);
  fill("constants", named.map(place => {
    const {index, symbol, is_number, direct} = constants[place];
    const state = is_number ? "number" : direct?.step <= current ? "direct" : "symbolic";
    return element("div", {className: direct?.step === current ? "changed" : ""}, element("span", {className: `tag ${state}`}, state),
      element("span", {}, element("code", {}, `#${index} ${symbol}`), state === "direct" ? element("small", {}, direct.target) : ""));
  }), "None.");
}

function showHeap() {
  const objects = [...new Map(sightings.filter(seen => seen.step <= current).map(seen => [seen.number, seen])).values()];
  byId("heap").replaceChildren(...SPACES.map(space => {
    const here = objects.filter(object => object.space === space), hidden = here.length - MOST_OBJECTS;
    const shown = here.slice(-MOST_OBJECTS).map(({step, label, bytes}) =>
      element("div", {className: step === current ? "cell changed" : "cell"}, element("small", {}, size(bytes)), element("code", {}, label)));
    const title = space.replace("the ", "").replace(/^./, letter => letter.toUpperCase());
    return element("div", {}, element("h3", {}, title),
      element("div", {className: "cells"}, hidden > 0 ? faint(`${hidden} earlier, and`) : here.length ? "" : faint("None."), ...shown));
  }));
}

function show(number) {
  current = Math.min(Math.max(Math.trunc(number) || 1, 1), steps.length);
  const step = steps[current - 1], before = stepBefore(step), method = methods[step.method], line = method.code[step.instruction];
  byId("position").value = current;
  byId("count").value = `Step ${current} of ${steps.length}`;
  // A disabled button would lose the keyboard's focus.
  for (const [id, move] of Object.entries(MOVES)) byId(id).ariaDisabled = move() === current;
  byId("where").replaceChildren(method.signature, faint(` in thread "${step.thread}"`));
  byId("instruction").textContent = `pc ${line.pc}: ${spelt(line)}`;
  byId("notes").replaceChildren(...step.notes.map(note => element("li", {}, note)));
  fill("locals", cells(step, before, "locals"), "None.");
  fill("stack", cells(step, before, "stack"), "Empty.");
  byId("file").textContent = method.file + (line.line === null ? "" : `:${line.line}`);
  list("source", Object.entries(method.source).map(([number, text]) => [number, text, +number === line.line]),
    "The source was not found. Name its folder with --sources.");
  list("code", method.code.map(other => [other.pc, spelt(other), other === line]));
  const frames = step.frames.map((place, index) => element("div", {}, element("span", {className: "tag"}, step.depth - index),
    element("span", {}, element("code", {}, parts[place].method), element("small", {}, `returns to ${parts[place].returns_to}`))));
  fill("frames", step.depth > frames.length ? [...frames, faint(`and ${step.depth - frames.length} more`)] : frames);
  showConstants(method);
  showHeap();
}

function go(number) {
  show(number);
  history.replaceState(null, "", `#${current}`);
}

byId("ending").textContent = ending;
if (steps.length) {
  byId("stepper").hidden = false;
  byId("position").max = steps.length;
  byId("position").oninput = event => go(+event.target.value);
  for (const [id, move] of Object.entries(MOVES)) byId(id).onclick = () => go(move());
  onkeydown = event => {
    if (!KEYS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(MOVES[KEYS[event.key]]());
  };
  (onhashchange = () => show(+location.hash.slice(1)))();
}
