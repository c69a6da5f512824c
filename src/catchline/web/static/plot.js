// Draws a panel (marks over an optional image) as SVG. Pictures of pieces and charts both use it.

import { h, svg } from "./dom.js";
import { number } from "./language.js";

const STYLE_COUNT = 5;

function niceTicks(from, to, count) {
  const [low, high] = [Math.min(from, to), Math.max(from, to)];
  const rough = (high - low) / Math.max(count, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, index) => (first + index) * step + 0,
  );
}

/** Pixel scales that fit the panel into `width` by `height`. An image keeps its proportions. */
function frame({ box: [left, right, bottom, top], image }, width, height, hasAxes) {
  const margin = hasAxes
    ? { left: image ? 10 : 48, right: 12, top: 8, bottom: 24 }
    : { left: 0, right: 0, top: 0, bottom: 0 };
  let [w, hgt] = [width - margin.left - margin.right, height - margin.top - margin.bottom];
  if (image) {
    const scale = Math.min(w / Math.abs(right - left), hgt / Math.abs(top - bottom));
    [w, hgt] = [scale * Math.abs(right - left), scale * Math.abs(top - bottom)];
  }
  return {
    area: { x: margin.left, y: margin.top, width: w, height: hgt },
    size: [w + margin.left + margin.right, hgt + margin.top + margin.bottom],
    x: (value) => margin.left + (w * (value - left)) / (right - left),
    y: (value) => margin.top + (hgt * (value - top)) / (bottom - top),
    valueAt: (px) => left + ((px - margin.left) / w) * (right - left),
  };
}

function outline(mark, { x, y, area }) {
  const point = (index) => `${x(mark.x[index]).toFixed(1)} ${y(mark.y[index]).toFixed(1)}`;
  const isKnown = (index) => mark.x[index] != null && mark.y[index] != null;
  const each = (command) =>
    mark.x.map((_, index) => (isKnown(index) ? command(index) : "")).join("");
  const upright = (value) => `M${x(value)} ${area.y}v${area.height}`;
  if (mark.kind === "rule") return mark.x.map(upright).join("");
  if (mark.kind === "span") return `${upright(mark.x[0])}H${x(mark.x[1])}V${area.y}z`;
  if (mark.kind === "points") return each((index) => `M${point(index)}h0`);
  const path = each((index) => `${isKnown(index - 1) ? "L" : "M"}${point(index)}`);
  return mark.kind === "outline" && path ? `${path}z` : path;
}

function image(panel, { x, y }) {
  const [left, right, bottom, top] = panel.whole ?? panel.box;
  const place = { x: x(left), y: y(top), width: x(right) - x(left), height: y(bottom) - y(top) };
  return svg("image", { href: panel.image, preserveAspectRatio: "none", ...place });
}

/** The panel's middle band around `centre`, enlarged to fill a space of this width over height. */
export function zoomed(panel, centre, aspect) {
  const [left, right, bottom, top] = panel.box;
  const halfHeight = (top - bottom) / 4;
  const halfWidth = Math.min(aspect * Math.abs(halfHeight), (right - left) / 2);
  const middle = Math.min(Math.max(centre, left + halfWidth), right - halfWidth);
  return {
    ...panel,
    whole: panel.box,
    box: [middle - halfWidth, middle + halfWidth, bottom + halfHeight, top - halfHeight],
  };
}

function axes(panel, scales) {
  const { x, y, area } = scales;
  const { box, image, xText = number, yText = number } = panel;
  const xTicks = panel.xTicks ?? niceTicks(box[0], box[1], area.width / 70);
  const yTicks = image ? [] : niceTicks(box[2], box[3], area.height / 24);
  const bottom = area.y + area.height;
  return svg(
    "g.axes",
    svg("path", { d: yTicks.map((tick) => `M${area.x} ${y(tick)}h${area.width}`).join("") }),
    svg("path.base", {
      d: `M${area.x} ${bottom}h${area.width}${xTicks.map((tick) => `M${x(tick)} ${bottom}v4`).join("")}`,
    }),
    xTicks.map((tick) =>
      svg("text", { x: x(tick), y: bottom + 18, "text-anchor": "middle" }, xText(tick)),
    ),
    yTicks.map((tick) =>
      svg("text", { x: area.x - 6, y: y(tick) + 4, "text-anchor": "end" }, yText(tick)),
    ),
  );
}

/** Returns the `element`, and the `drawing` and `scales` for whoever adds to it. */
export function plot(panel, { width, height, bare = false, title = String }) {
  const hasAxes = !bare && panel.axes !== false;
  const scales = frame(panel, width, height, hasAxes);
  const { area, size } = scales;
  // Each label has a dash pattern as well as a colour.
  const labels = [...new Set(panel.marks.map((mark) => mark.label))];
  const style = (mark) => `mark.${mark.kind}.style-${labels.indexOf(mark.label) % STYLE_COUNT}`;
  const drawing = svg(
    "svg.drawing",
    {
      viewBox: `0 0 ${size.join(" ")}`,
      width: size[0],
      height: size[1],
      role: "group",
      "aria-label": title(panel.name),
    },
    hasAxes && axes(panel, scales),
    // An inner svg clips what lies outside the box.
    svg(
      "svg",
      {
        ...area,
        viewBox: Object.values(area).join(" "),
        overflow: panel.image ? "hidden" : "visible",
      },
      panel.image && image(panel, scales),
      panel.marks.map((mark) => svg(`path.${style(mark)}`, { d: outline(mark, scales) })),
    ),
  );
  const key = (label) => {
    const mark = panel.marks.find((candidate) => candidate.label === label);
    const swatch = "M2 1h24v10H2z";
    const d =
      { span: swatch, area: swatch, points: "M8 6h0M20 6h0", rule: "M14 0v12" }[mark.kind] ??
      "M2 6h24";
    return h(
      "span",
      svg("svg", { viewBox: "0 0 28 12" }, svg(`path.${style(mark)}`, { d })),
      title(label),
    );
  };
  const axisNames = hasAxes && panel.x_label && h("span.axis", title(panel.x_label));
  const caption = !bare && h("figcaption", labels.filter(Boolean).map(key), axisNames);
  return {
    element: h(`figure.plot${panel.image ? ".on-image" : ""}`, drawing, caption),
    drawing,
    scales,
  };
}

/** Images stand side by side, and other panels above one another. */
export function picture(panels, station, { width, height, bare }) {
  const isRow = panels.every((panel) => panel.image);
  const [columns, rows] = isRow ? [panels.length, 1] : [1, panels.length];
  const size = {
    width: (width - 6 * (columns - 1)) / columns,
    height: (height - 6 * (rows - 1)) / rows,
  };
  const plots = panels.map((panel) =>
    plot(panel, { ...size, bare, title: (name) => station.title(name) }),
  );
  return {
    element: h(
      `.picture${isRow ? ".row" : ""}`,
      plots.map(({ element }) => element),
    ),
    plots,
  };
}
