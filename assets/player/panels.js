// The pictures: one large, and the others as thumbnails that take its place when clicked.

import { element } from "./dom.js";
import { loadReel, showFrame } from "./film.js";
import { cellUnder, drawGrid } from "./grid.js";

export class Panels {
  constructor(root, onChoose) {
    this.large = root.querySelector(".main");
    this.small = root.querySelector(".thumbs");
    this.onChoose = onChoose;
    this.figures = new Map();
    this.large.replaceChildren();
    this.small.replaceChildren();
  }

  /** Show these panels, each with its decoded `bitmap`, and no others. */
  show(panels, mainId, veiled) {
    const large = panels.find((panel) => panel.id === mainId) ?? panels.at(-1);
    const given = panels.find((panel) => panel.id === "given");
    const figures = panels.map((panel) => this.#draw(panel, veiled && panel.secret, panel === large, given));
    const main = figures.find((figure) => figure.panel === large);
    const others = figures.filter((figure) => figure !== main);
    if (main && this.large.firstChild !== main) this.large.replaceChildren(main);
    const same = others.length === this.small.children.length;
    if (!same || others.some((figure, index) => this.small.children[index] !== figure))
      this.small.replaceChildren(...others);
    for (const figure of figures) figure.tabIndex = figure === main ? -1 : 0;
  }

  /** Words to follow the large picture's title, if it is an iterate's. */
  annotate(words, otherTitle) {
    for (const figure of this.figures.values()) {
      const { title, still } = figure.panel;
      const text = figure.parentNode === this.large && !still && words ? `${otherTitle ?? title}: ${words}` : title;
      if (figure.firstChild.textContent !== text) figure.firstChild.textContent = text;
    }
  }

  #draw(panel, veiled, large, given) {
    const figure = this.figures.get(panel.id) ?? this.#create(panel);
    const [canvas, asTable] = [figure.querySelector("canvas"), Boolean(large && panel.values)];
    figure.classList.toggle("veiled", Boolean(veiled));
    figure.classList.toggle("crisp", panel.crisp && !asTable);
    if (figure.panel === panel && figure.asTable === asTable) return figure;
    const isFilm = panel.frames || panel.frameColumns;
    if (asTable) drawGrid(canvas, panel, given);
    else if (isFilm) loadReel(figure, panel);
    else {
      // A matrix's cells need not be square, and a thin one would be a sliver.
      const { width, height } = panel.stretched ? { width: 300, height: 300 } : panel.bitmap;
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      Object.assign(canvas.getContext("2d"), { imageSmoothingEnabled: false }).drawImage(panel.bitmap, 0, 0, width, height);
    }
    Object.assign(figure, { panel, asTable });
    if (isFilm) showFrame(figure, Number(this.large.closest(".player").dataset.frame));
    canvas.onmousemove(canvas.pointer); // the number may change under a pointer that is still
    return figure;
  }

  #create(panel) {
    const canvas = element("canvas", { role: "img", ariaLabel: panel.title });
    const figure = element("figure", {}, element("figcaption", {}, panel.title), canvas);
    figure.dataset.panel = panel.id;
    if (panel.scale) {
      const ramp = element("i");
      ramp.style.background = `linear-gradient(to right, ${panel.scale.colours})`;
      figure.append(element("div", { className: "scale" }, panel.scale.low, ramp, panel.scale.high));
    }
    if (panel.caption) figure.append(element("small", {}, panel.caption));
    figure.onclick = () => this.onChoose(panel.id);
    figure.onkeydown = (event) => event.key === "Enter" && figure.onclick();
    canvas.onmousemove = (event) => {
      canvas.pointer = event && { offsetX: event.offsetX, offsetY: event.offsetY };
      canvas.title = event && figure.asTable ? cellUnder(event, canvas, figure.panel) : "";
    };
    this.figures.set(panel.id, figure);
    return figure;
  }
}
