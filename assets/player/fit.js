// How much of the screen is left for the player, beneath whatever the page puts above it.

const LEAST_SHARE = 0.35; // with less than this the player is scrolled to, and has a screen of its own

export function fitToScreen(root, signal) {
  const measure = () => {
    let above = root.getBoundingClientRect().top;
    for (let node = root.parentElement; node; node = node.parentElement) above += node.scrollTop;
    root.style.setProperty("--above", `${above > (1 - LEAST_SHARE) * innerHeight ? 60 : Math.round(above)}px`);
  };
  // Whatever grows above the player makes one of its ancestors grow.
  const observer = new ResizeObserver(() => requestAnimationFrame(measure));
  for (let node = root.parentElement; node; node = node.parentElement) observer.observe(node);
  signal.addEventListener("abort", () => observer.disconnect());
  measure();
}
