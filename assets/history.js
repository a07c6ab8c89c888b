// One click or key makes one entry in the browser's history. Left alone, Streamlit adds an entry
// for the path and another for the query, and Back lands on one page with another's settings.

if (!window.labHistory) {
  window.labHistory = true;
  const push = history.pushState.bind(history);
  let acted = false;
  for (const kind of ["click", "keydown", "pointerup"]) addEventListener(kind, () => (acted = true), true);
  history.pushState = (...entry) => {
    acted ? push(...entry) : history.replaceState(...entry);
    acted = false;
  };
}
