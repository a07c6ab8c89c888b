// The zoom menu of a picture in a scrolling window.

const LEVELS = { Fit: 0, "True pixels": 1, "2 ×": 2, "4 ×": 4 };

/** `size` gives the picture's width and height. Returns a function that applies the zoom again. */
export function zoomable(root, size) {
  const [menu, frame, sheet] = [".zoom", ".window", ".sheet"].map((name) => root.querySelector(name));
  if (!menu.length) menu.append(...Object.entries(LEVELS).map(([name, level]) => new Option(name, level)));
  const apply = () => {
    const [[width, height], level] = [size(), Number(menu.value)];
    const middle = [
      (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth,
      (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight,
    ];
    const fitted = `min(100%, (100vh - 192px) * ${width / height})`;
    sheet.style.width = level ? `${(level * width) / devicePixelRatio}px` : fitted;
    sheet.classList.toggle("enlarged", level > 1);
    frame.scrollLeft = middle[0] * frame.scrollWidth - frame.clientWidth / 2;
    frame.scrollTop = middle[1] * frame.scrollHeight - frame.clientHeight / 2;
  };
  menu.onchange = apply;
  return apply;
}
