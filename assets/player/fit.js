// How much of the screen is left beneath whatever the page puts above the player or a figure.

const LEAST_SHARE = 0.35; // with less than this the player is scrolled to, and has a screen of its own

/** From the top of the page, however far it is scrolled. */
export function heightAbove(element) {
  let above = element.getBoundingClientRect().top;
  for (let node = element.parentElement; node; node = node.parentElement) above += node.scrollTop;
  return Math.round(above);
}

export function fitToScreen(root, signal) {
  const measure = () => {
    const above = heightAbove(root);
    root.style.setProperty("--above", `${above > (1 - LEAST_SHARE) * innerHeight ? 60 : above}px`);
  };
  // Whatever grows above the player makes one of its ancestors grow.
  const observer = new ResizeObserver(() => requestAnimationFrame(measure));
  for (let node = root.parentElement; node; node = node.parentElement) observer.observe(node);
  signal.addEventListener("abort", () => observer.disconnect());
  measure();
}
