// Starts an exported page. A page on a disk may load no module from a file, so each of the player's
// modules, which are in `lab` above, gets an address that holds its text.
{
  const address = (text) => `data:text/javascript;charset=utf-8,${encodeURIComponent(text)}`;
  const imports = Object.fromEntries(Object.entries(lab.modules).map(([name, text]) => [`lab/${name}`, address(text)]));
  document.head.append(Object.assign(document.createElement("script"), { type: "importmap", textContent: JSON.stringify({ imports }) }));
  import("lab/exported.js").then((module) => module.start(lab));
}
