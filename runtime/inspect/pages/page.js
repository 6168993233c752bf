"use strict";
// What all the pages use. Names from the program only ever become text nodes.

const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8e7cc3", "#999933"];
const charts = [];
const byId = id => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${+(bytes / 1024 ** power).toFixed(1)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

function duration(millis) {
  return millis > 0 && millis < 1 ? `${+(millis * 1000).toPrecision(3)} µs` : `${+millis.toPrecision(3)} ms`;
}

// Adds a chart over seconds to `parent`. `labels` names the columns of `data` after the first.
function chart(parent, title, labels, data, format, style = {}) {
  const card = element("section", {className: "card"}, element("h3", {}, title));
  const place = card.appendChild(element("div", {role: "group", ariaLabel: title}));
  parent.append(card);
  const axis = {stroke: () => getComputedStyle(document.body).color, grid: {stroke: "#8882", width: 1}, ticks: {show: false}};
  const orNothing = show => (_, value) => value == null ? "-" : show(value);
  const steps = format === size ? Array.from({length: 40}, (_, power) => 2 ** power) : undefined;
  const plot = new uPlot({
    width: 300,
    height: 190,
    cursor: {sync: {key: "time"}},
    scales: {x: {time: false}, y: {range: (_, least, most) => [0, most * 1.05 || 1]}},
    axes: [{...axis, values: (_, ticks) => ticks.map(tick => `${+tick.toFixed(3)} s`), space: 70, size: 30},
           {...axis, values: (_, ticks) => ticks.map(format), size: 72, ...(steps && {incrs: steps})}],
    series: [{label: "Time", value: orNothing(time => `${time.toFixed(2)} s`)},
             ...labels.map((label, index) => ({
               label, stroke: COLOURS[index], width: 1.5, value: orNothing(format), points: {show: false},
               ...(style.dots && {paths: () => null, points: {show: true, size: 4, fill: COLOURS[index]}}),
             }))],
  }, data, place);
  new ResizeObserver(() => plot.setSize({width: place.clientWidth, height: 190})).observe(place);
  charts.push(plot);
  return plot;
}

byId("theme").hidden = false;
byId("theme").onclick = () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  charts.forEach(plot => plot.redraw(false, true));
};
