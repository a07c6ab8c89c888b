// The browser's history. One click or burst of keys makes one entry: left alone, Streamlit adds one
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

  // After Back or Forward, mark the address and tell Streamlit again, so that the server can tell
  // it from one that is merely out of date. The server's answer takes the mark off.
  addEventListener("popstate", (event) => {
    if (!event.isTrusted) return;
    const address = new URL(location);
    address.searchParams.set("revisit", Math.random().toString(36).slice(2));
    history.replaceState(history.state, "", address);
    acted = false;
    dispatchEvent(new PopStateEvent("popstate"));
  });
}
