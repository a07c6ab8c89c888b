// Streamlit calls this whenever the page reruns. The real code is served as modules.
export default function (component) {
  const address = new URL(component.data.script, document.baseURI).href;
  import(address).then((module) => module.mount(component));
}
