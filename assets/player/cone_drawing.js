// The cone, the measurements, SVP's path and the ball, as flat SVG shapes seen from an angle.

import { cross, dot, gradientStep, onCone, plus, scaled } from "./cone.js";

export const [LOWEST, HIGHEST] = [-2.1, 3]; // as much of the cone as is drawn
export const FRAME = { left: -3.9, top: -3.9, width: 7.8, height: 6.7 };
const [TILT, FACETS] = [0.3, 48];
const ANGLES = Array.from({ length: FACETS + 1 }, (_, place) => (2 * Math.PI * place) / FACETS);

/** The directions in space that are rightwards and downwards on the screen. */
export function camera(turn) {
  const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  return [[cos, -sin, 0], [-sin * Math.sin(TILT), -cos * Math.sin(TILT), -Math.cos(TILT)]];
}

export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export class Drawing {
  constructor(turn) {
    this.axes = camera(turn);
    this.turn = turn;
    this.shapes = [];
  }

  flat(point) {
    return this.axes.map((axis) => dot(axis, point));
  }

  shape(tag, style, points, more = {}) {
    this.shapes.push(svg(tag, { class: style, points: points.map((point) => this.flat(point)).join(" "), ...more }));
  }

  spot(style, point, r) {
    const [cx, cy] = this.flat(point);
    this.shapes.push(svg("circle", { class: style, cx, cy, r }));
  }

  label(style, point, text, shift = 0) {
    const [x, y] = this.flat(point);
    // Browsers set very small type badly, so it is set large and scaled down.
    this.shapes.push(svg("text", { class: style, transform: `translate(${x} ${y + shift}) scale(0.02)` }, text));
  }

  /** The band between two rings, lit from one side. */
  band(style, first, second) {
    ANGLES.slice(1).forEach((angle, place) => {
      const corners = [first(ANGLES[place]), first(angle), second(angle), second(ANGLES[place])];
      this.shape("polygon", style, corners, { "fill-opacity": 0.09 + 0.06 * Math.cos(angle + this.turn + 0.5) });
    });
  }

  cone() {
    this.shape("polyline", "cone faint", [[0, 0, LOWEST], [0, 0, HIGHEST]]);
    for (const h of [LOWEST, HIGHEST]) this.band("cone face", () => [0, 0, 0], (angle) => onCone(angle, h));
    for (const h of [LOWEST, -1, 1, 2, HIGHEST]) this.shape("polyline", "cone faint", ANGLES.map((angle) => onCone(angle, h)));
    this.spot("cone", [0, 0, 0], 0.05);
    this.label("cone", [0, 0, 0], "0", 0.36);
    this.label("cone", [0, 0, HIGHEST], "rank one", -0.3);
  }

  measurements(normals, hidden) {
    const centre = gradientStep([0, 0, 0], normals, hidden, 1);
    const unit = (point) => scaled(1 / Math.hypot(...point), point);
    const along = unit(cross(normals[0], normals[1] ?? [0, 1, 0]));
    const width = normals.length > 1 ? 1 : 2.7;
    for (const normal of normals) {
      const corners = [[-1, -1], [-1, 1], [1, 1], [1, -1]];
      const corner = ([s, t]) => plus(plus(centre, 3 * s, along), width * t, cross(normal, along));
      this.shape("polygon", "measured sheet", corners.map(corner));
    }
    if (normals.length > 1) return this.shape("polyline", "measured", [plus(centre, -9, along), plus(centre, 9, along)]);
    // Each straight line of the cone meets the plane once.
    const meeting = (line) => scaled(dot(normals[0], hidden) / dot(normals[0], line), line);
    this.shape("polyline", "measured", ANGLES.map((angle) => meeting(onCone(angle, 1))));
  }

  path(points) {
    points.slice(1).forEach((point, move) => {
      if (Math.hypot(...point) > 1e3) return; // far out of sight
      this.shape("polyline", move % 2 ? "svp" : "svp dashed", [points[move], point]);
      if (move % 2) this.spot("svp", point, 0.045);
    });
    this.spot("svp", points.at(-1), 0.09);
  }

  ball(norm) {
    const rims = [-1, 1].map((side) => (angle) => onCone(angle, (side * norm) / Math.SQRT2));
    this.band("ball face", ...rims);
    for (const rim of rims) this.shape("polygon", "ball lid", ANGLES.map(rim));
  }
}
