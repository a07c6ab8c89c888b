// The words, sliders and buttons of the named views.

import { element } from "./dom.js";

/** Plain text, but for **bold**. */
export function write(node, text) {
  node.replaceChildren(...text.split("**").map((piece, place) => (place % 2 ? element("strong", {}, piece) : piece)));
  return node;
}

/** `range` is the input's min, max, step and value. `name` gives the words for a value. */
export function slider(label, range, onChange, name = String) {
  const input = element("input", { type: "range", ariaLabel: label, min: 0, ...range });
  const shown = element("span");
  const describe = () => (shown.textContent = input.ariaValueText = name(input.valueAsNumber));
  input.oninput = () => {
    describe();
    onChange(input.valueAsNumber);
  };
  describe();
  return element("label", { className: "view-slider" }, element("span", {}, label), input, shown);
}

export function buttons(label, names, first, onChange) {
  const mark = (chosen) => all.forEach((button, place) => button.setAttribute("aria-pressed", place === chosen));
  const all = names.map((name, place) => {
    const onclick = () => {
      mark(place);
      onChange(place);
    };
    return element("button", { type: "button", onclick }, name);
  });
  mark(first);
  const group = element("div", { className: "view-buttons" }, ...all);
  group.setAttribute("role", "group");
  group.setAttribute("aria-label", label);
  return group;
}
