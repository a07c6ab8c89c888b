// The mathematics of symmetric 2 x 2 matrices as points [u, v, h], with distances kept.
// A point's eigenvalues are (h ± r) / √2, where r is its distance from the upright axis.

const ROOT = Math.SQRT2;

export const toPoint = ([[a, b], [, c]]) => [(a - c) / ROOT, ROOT * b, (a + c) / ROOT];
export const toMatrix = ([u, v, h]) => [[(h + u) / ROOT, v / ROOT], [v / ROOT, (h - u) / ROOT]];
export const dot = (p, q) => p[0] * q[0] + p[1] * q[1] + p[2] * q[2];
export const plus = (p, times, q) => p.map((value, axis) => value + times * q[axis]);
export const scaled = (times, p) => p.map((value) => times * value);
export const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
export const distance = (p, q) => Math.hypot(...plus(p, -1, q));

/** The matrix of rank one at this angle round the axis, and this height. */
export const onCone = (angle, h) => [Math.abs(h) * Math.cos(angle), Math.abs(h) * Math.sin(angle), h];

export function singularValues([u, v, h]) {
  const [r, height] = [Math.hypot(u, v), Math.abs(h)];
  return [(height + r) / ROOT, Math.abs(height - r) / ROOT];
}

export const nuclearNorm = ([u, v, h]) => ROOT * Math.max(Math.hypot(u, v), Math.abs(h));

/** The nearest matrix of rank one: the larger singular value is kept. */
export function project([u, v, h]) {
  return onCone(Math.atan2(v, u), ((h < 0 ? -1 : 1) * (Math.abs(h) + Math.hypot(u, v))) / 2);
}

/** A gradient step from the point. `normals` are the measurements' matrices, orthonormal. */
export function gradientStep(point, normals, hidden, eta) {
  return normals.reduce((moved, normal) => plus(moved, eta * (dot(normal, hidden) - dot(normal, point)), normal), point);
}

/** SVP's points from zero: after a gradient step, after its projection, and so on. */
export function svpPath(normals, hidden, eta, moves) {
  const path = [[0, 0, 0]];
  for (let move = 0; move < moves; move++) path.push(move % 2 ? project(path[move]) : gradientStep(path[move], normals, hidden, eta));
  return path;
}

/** Of the matrices with the hidden one's measurements, that of least nuclear norm. */
export function leastNuclear(normals, hidden) {
  if (normals.length === 1) {
    // The ball reaches furthest towards a plane at its rim, on the side to which the plane faces.
    const rim = project(normals[0]);
    return scaled(dot(normals[0], hidden) / dot(normals[0], rim), rim);
  }
  // Along a line the norm is convex, so a third of the range can be ruled out at a time.
  const along = (t) => plus(hidden, t, cross(...normals));
  let [low, high] = [-2 * nuclearNorm(hidden), 2 * nuclearNorm(hidden)];
  for (let round = 0; round < 90; round++) {
    const [first, second] = [(2 * low + high) / 3, (low + 2 * high) / 3];
    if (nuclearNorm(along(first)) < nuclearNorm(along(second))) high = second;
    else low = first;
  }
  return along(low);
}
