// A step's card, or other typeset words. The HTML comes from core/course, and is safe.

const answered = new Map(); // each card's prediction and Explain, which outlast its element

export function mount({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".lesson");
  if (!root) return;
  if (root.html !== data.html) {
    root.innerHTML = root.html = data.html;
    if (root.querySelector(".card")) adopt(root);
  }
  if (!root.querySelector(".card")) return;
  showChange(root, data.change);
  for (const button of root.querySelectorAll("[data-change]"))
    button.onclick = () => setStateValue("change", Number(button.dataset.change));
}

/** Mark the change that is in force, and put its outcome in the explanation's place. -1 is none. */
export function showChange(root, change) {
  for (const button of root.querySelectorAll("[data-change]"))
    button.ariaPressed = Number(button.dataset.change) === change;
  for (const outcome of root.querySelectorAll("[data-outcome]"))
    outcome.hidden = Number(outcome.dataset.outcome) !== change || !outcome.textContent;
  if (change >= 0) root.querySelector(".telling").open = true;
}

function adopt(root) {
  const [telling, choices] = [root.querySelector(".telling"), [...root.querySelectorAll("input")]];
  const { open, choice } = answered.get(root.html) ?? {};
  telling.open = Boolean(open);
  if (choice >= 0) choices[choice].checked = true;
  root.onchange = telling.ontoggle = () =>
    answered.set(root.html, { open: telling.open, choice: choices.findIndex((each) => each.checked) });
}
