// Streamlit calls this whenever the page reruns. The real code is served as modules.
export default function (component) {
  const address = new URL(component.data.script, document.baseURI).href;
  // One promise for all calls: separate imports can finish out of order, and leave old data shown.
  const modules = (window.labModules ??= {});
  (modules[address] ??= import(address)).then((module) => module.mount(component));
}
