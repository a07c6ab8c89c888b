// A clip's own slider. Each of its pictures is a strip of frames, of which one is on show.

const PAUSE = 140; // ms for each frame

/** Keep a panel's picture, since its bitmap is closed once it has been drawn. */
export function loadReel(figure, { bitmap }) {
  figure.reel ??= document.createElement("canvas");
  Object.assign(figure.reel, { width: bitmap.width, height: bitmap.height }).getContext("2d").drawImage(bitmap, 0, 0);
}

/** A strip shows that frame. The matrix marks that frame's column. */
export function showFrame(figure, place) {
  const { reel, panel } = figure;
  const canvas = figure.querySelector("canvas");
  const [width, height] = panel.frameColumns ? [12 * panel.frameColumns, 9 * panel.frameColumns] : [reel.width, reel.height / panel.frames];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = Object.assign(canvas.getContext("2d"), { imageSmoothingEnabled: false, strokeStyle: "white", lineWidth: 2 });
  if (!panel.frameColumns) return pen.drawImage(reel, 0, -height * (place % panel.frames));
  pen.drawImage(reel, 0, 0, width, height);
  pen.strokeRect(12 * (place % panel.frameColumns) - 1, 1, 14, height - 2);
}

export class Film {
  constructor(root, frames) {
    Object.assign(this, { root, frames, due: 0 });
    const bar = root.querySelector(".film-bar");
    [this.button, this.slider, this.counter] = bar.children;
    bar.hidden = !frames;
    root.classList.toggle("film", Boolean(frames));
    if (!frames) return;
    this.slider.max = frames - 1;
    this.button.onclick = () => this.#play(!this.playing);
    this.slider.oninput = () => {
      this.#play(false);
      this.#show(this.slider.valueAsNumber);
    };
    this.#play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.#show(frames >> 1);
  }

  tick(now) {
    if (!this.playing || now < this.due) return;
    this.due = now + PAUSE;
    this.#show((this.slider.valueAsNumber + 1) % this.frames);
  }

  #play(playing) {
    this.playing = playing;
    this.button.textContent = playing ? "Hold the clip" : "Run the clip";
  }

  #show(place) {
    this.root.dataset.frame = this.slider.value = place;
    this.counter.textContent = `Frame ${place + 1} of ${this.frames}`;
    for (const figure of this.root.querySelectorAll("figure")) if (figure.reel) showFrame(figure, place);
  }
}
