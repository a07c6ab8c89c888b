// A hidden 2 x 2 matrix that can be dragged over the cone, and what two methods make of it.

import { cross, distance, dot, leastNuclear, nuclearNorm, onCone, plus, project, singularValues, svpPath, toMatrix, toPoint } from "./cone.js";
import { camera, Drawing, FRAME, HIGHEST, LOWEST, svg } from "./cone_drawing.js";
import { element } from "./dom.js";
import { format } from "./numbers.js";
import { buttons, slider, write } from "./view_controls.js";

const [CONE, PLANE, SVP, BALL] = [0, 1, 2, 3];
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const SAME = 0.01; // matrices this close read alike at two decimals

const number = (value) => (Math.abs(value) < 1e4 ? (Math.round(100 * value) / 100 + 0).toFixed(2) : value.toExponential(0)).replace("-", "−");
const inSight = (angle, h) => onCone(angle, Math.min(Math.max(h, LOWEST), HIGHEST));

/** The point of the cone under the pointer, by projecting in turn onto its line of sight and the cone. */
function under(point, spot, turn) {
  for (let round = 0; round < 200; round++) {
    point = project(camera(turn).reduce((moved, axis, place) => plus(moved, spot[place] - dot(axis, moved), axis), point));
  }
  return inSight(Math.atan2(point[1], point[0]), point[2]);
}

function matrix(style, title, point) {
  const entries = toMatrix(point).flat().map((value, place) => element("span", {}, element("small", {}, "abbc"[place]), number(value)));
  const values = `singular values ${singularValues(point).map(number).join(", ")}`;
  return element("div", { className: `readout ${style}` }, element("strong", {}, title), element("div", {}, ...entries), element("small", {}, values));
}

function aboutMeasurements(normals) {
  if (normals.length === 1) return "Every matrix on the blue curve has rank one and fits. One measurement is too few.";
  const [u, v, h] = cross(...normals);
  if (Math.abs(Math.hypot(u, v) - Math.abs(h)) > 1e-9) return "The line meets the cone twice, unless it only grazes it: two matrices of rank one fit.";
  return "The line is parallel to the cone's side, so they meet once: c must be b²/a, unless a is 0.";
}

function aboutPath(last, normals, hidden, eta) {
  const misfit = (point) => Math.hypot(...normals.map((normal) => dot(normal, plus(point, -1, hidden))));
  const limit = svpPath(normals, hidden, eta, 2000).at(-1);
  if (distance(last, hidden) < SAME) return "SVP has **found the hidden matrix**.";
  if (misfit(limit) < 1e-9 && distance(limit, hidden) > SAME && distance(last, limit) < SAME) {
    return "SVP has settled on a matrix of rank one that fits, but it is **not the hidden matrix**.";
  }
  return `It misses the measurements by ${format(misfit(last) < 1e-9 ? 0 : misfit(last), 2)}, and the hidden matrix by ${format(distance(last, hidden), 2)}.`;
}

function aboutTouch(touch, hidden) {
  if (singularValues(touch)[1] > SAME) return "It touches with its **side**, at rank two. The least nuclear norm does not always give the lowest rank.";
  const which = distance(touch, hidden) < SAME ? "It is **the hidden matrix**." : "But it is **not the hidden matrix**, whose nuclear norm is larger.";
  return `It touches with its **rim**, which sticks out, so the answer has rank one. ${which}`;
}

export function drawGeometry(node, part) {
  const sets = Object.values(part.measurements).map((matrices) => matrices.map(toPoint));
  const state = { stage: part.stage, set: part.stage > PLANE ? 1 : 0, hidden: toPoint(part.hidden), turn: 350, moves: 4, eta: 1, grown: 40 };
  const sheet = svg("svg", { viewBox: Object.values(FRAME).join(" "), role: "img", "aria-label": "The cone of the matrices of rank one" });
  const handle = element("button", { type: "button", className: "cone-handle", ariaLabel: "The hidden matrix: drag it, or use the arrow keys" });
  const [text, readouts, verdict] = [element("div"), element("div", { className: "readouts" }), element("div", { className: "verdict", ariaLive: "polite" })];
  const radians = () => (state.turn * Math.PI) / 180;
  const setter = (key) => (value) => update({ [key]: value });
  const control = (key, label, range, name) => slider(label, { ...range, value: state[key] }, setter(key), name);
  const turning = control("turn", "Turn", { max: 360 }, (degrees) => `${degrees}°`);
  const controls = [
    [control("moves", "Moves", { max: 120 }), [SVP]],
    [control("eta", "Step η", { min: 0.25, max: 3, step: 0.25 }), [SVP]],
    [control("grown", "Grow the ball", { max: 100 }, (share) => `${share}%`), [BALL]],
    [buttons("What is measured", Object.keys(part.measurements), state.set, setter("set")), [PLANE, SVP, BALL]],
  ];

  function update(changes) {
    const { stage, set, hidden, moves, eta, grown } = Object.assign(state, changes);
    const [drawing, normals, shown] = [new Drawing(radians()), sets[set], [matrix("hidden", "Hidden matrix", hidden)]];
    let finding = "Wherever it goes, its second singular value stays 0.";
    drawing.cone();
    if (stage > CONE) {
      drawing.measurements(normals, hidden);
      finding = aboutMeasurements(normals);
    }
    if (stage === SVP) {
      const path = svpPath(normals, hidden, eta, moves);
      drawing.path(path);
      shown.push(matrix("svp", moves ? `After ${moves % 2 ? "gradient step" : "projection"} ${Math.ceil(moves / 2)}` : "The start", path.at(-1)));
      finding = aboutPath(path.at(-1), normals, hidden, eta);
    }
    if (stage === BALL) {
      const touch = leastNuclear(normals, hidden);
      const norm = (nuclearNorm(touch) * grown) / 100;
      drawing.ball(norm);
      finding = `No matrix with a nuclear norm of ${number(norm)} fits yet.`;
      if (grown === 100) {
        drawing.spot("ball", touch, 0.1);
        drawing.label("ball", touch, "touches", 0.5);
        shown.push(matrix("ball", "Where it touches", touch));
        finding = aboutTouch(touch, hidden);
      }
    }
    drawing.label("hidden", hidden, "hidden", -0.3);
    const [x, y] = drawing.flat(hidden);
    handle.style.left = `${(100 * (x - FRAME.left)) / FRAME.width}%`;
    handle.style.top = `${(100 * (y - FRAME.top)) / FRAME.height}%`;
    sheet.replaceChildren(...drawing.shapes);
    readouts.replaceChildren(...shown);
    write(text, part.stages[stage].text);
    write(verdict, finding);
    for (const [each, stages] of controls) each.hidden = !stages.includes(stage);
  }

  handle.onpointerdown = sheet.onpointerdown = (event) => event.currentTarget.setPointerCapture(event.pointerId);
  handle.onpointermove = (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const box = sheet.getBoundingClientRect();
    const spot = [FRAME.left + ((event.clientX - box.left) * FRAME.width) / box.width, FRAME.top + ((event.clientY - box.top) * FRAME.height) / box.height];
    update({ hidden: under(state.hidden, spot, radians()) });
  };
  handle.onkeydown = (event) => {
    if (!KEYS[event.key]) return;
    event.preventDefault();
    const [[round, up], [u, v, h]] = [KEYS[event.key], state.hidden];
    update({ hidden: inSight(Math.atan2(v, u) + (round * Math.PI) / 24, h + up / 10) });
  };
  sheet.onpointermove = (event) => {
    if (!sheet.hasPointerCapture(event.pointerId)) return;
    const input = turning.querySelector("input");
    input.value = (state.turn + Math.round(event.movementX) + 720) % 360;
    input.oninput();
  };

  const stages = buttons("Stage", part.stages.map((stage) => stage.name), state.stage, setter("stage"));
  const picture = element("div", { className: "cone-picture" }, sheet, handle);
  const side = element("div", { className: "view-side" }, ...controls.map(([each]) => each), verdict, readouts, turning);
  node.replaceChildren(element("div", { className: "view-side cone-words" }, stages, text), picture, side);
  update();
}
