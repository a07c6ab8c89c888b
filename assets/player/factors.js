// Two small factors that can be typed over, and their product.

import { element } from "./dom.js";
import { format } from "./numbers.js";
import { slider, write } from "./view_controls.js";

export function drawFactors(node, part) {
  const [left, right] = structuredClone([part.left, part.right]);
  const [m, n, most] = [left.length, right[0].length, right.length];
  const state = { rank: 2, row: 3, column: 2 };
  const grid = element("div", { className: "factor-grid" });
  const [sum, count] = [element("div", { className: "factor-sum", ariaLive: "polite" }), element("div")];
  const cells = []; // each knows its row and column of the product, or which of the k it is
  grid.style.gridTemplateColumns = `repeat(${most}, 1fr) 0.5rem repeat(${n}, 1fr)`;
  grid.style.gridTemplateRows = `repeat(${most}, 1fr) 0.5rem repeat(${m}, 1fr)`;

  function add(cell, { row, column, k }) {
    const pick = () => update({ row: row ?? state.row, column: column ?? state.column });
    grid.append(Object.assign(cell, { onfocus: pick, onclick: pick }));
    cells.push({ cell, row, column, k });
  }

  function addInput(values, place, label, where) {
    const input = element("input", { type: "number", step: "any", value: values[place], ariaLabel: label });
    input.oninput = () => {
      values[place] = input.valueAsNumber || 0;
      update();
    };
    add(input, where);
  }

  const terms = (row, column) => left[row].slice(0, state.rank).map((value, k) => [value, right[k][column]]);
  const entry = (row, column) => format(terms(row, column).reduce((total, [a, b]) => total + a * b, 0));

  function update(changes) {
    const { rank, row, column } = Object.assign(state, changes);
    for (const { cell, ...at } of cells) {
      const beside = most - rank + at.k + 1; // the factors stay against the product
      cell.hidden = at.k >= rank;
      cell.style.gridRow = at.row === undefined ? beside : most + 2 + at.row;
      cell.style.gridColumn = at.column === undefined ? beside : most + 2 + at.column;
      cell.dataset.side = at.k === undefined ? "product" : at.row === undefined ? "wide" : "tall";
      cell.classList.toggle("picked", (at.row ?? row) === row && (at.column ?? column) === column);
      if (at.k === undefined) cell.textContent = entry(at.row, at.column);
    }
    const products = terms(row, column).map((pair) => pair.map((value) => format(value)).join(" × "));
    write(sum, `Viewer ${row + 1} gives film ${column + 1}\n${products.join(" + ")} = **${entry(row, column)}**`);
    write(count, `The factors hold ${rank} × (${m} + ${n}) = **${rank * (m + n)}** numbers, and the product **${m * n}**. At 1,000 × 1,000 that would be ${format(rank * 2000)} against a million.`);
  }

  right.forEach((values, k) => values.forEach((_, column) => addInput(values, column, `Film ${column + 1}, trait ${k + 1}`, { column, k })));
  left.forEach((values, row) => {
    values.forEach((_, k) => addInput(values, k, `Viewer ${row + 1}, taste ${k + 1}`, { row, k }));
    for (let column = 0; column < n; column++) add(element("button", { type: "button" }), { row, column });
  });
  const rank = slider("Rank k", { min: 1, max: most, value: state.rank }, (rank) => update({ rank }));
  node.replaceChildren(grid, element("div", { className: "view-side" }, rank, sum, count));
  update();
}
