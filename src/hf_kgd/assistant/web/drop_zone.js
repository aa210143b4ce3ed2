// Sends each file to the server. Gradio runs this with `element`, `props` and `trigger` in scope.
const [input, status, refusals] = ["input", "[role=status]", "[role=alert]"].map((name) => element.querySelector(name));

async function refusalOf(file) {
  const address = `uploads/${props.value}?name=${encodeURIComponent(file.name)}`;
  try {
    // A byte past the limit is enough to be refused, however large the file is.
    const response = await fetch(address, { method: "PUT", body: await file.slice(0, props.limit + 1).arrayBuffer() });
    return response.ok ? null : (await response.json()).detail;
  } catch {
    return `${file.name} could not be sent. If it is a folder, drop the files in it.`;
  }
}

async function send(files) {
  refusals.replaceChildren();
  for (const file of files) {
    status.textContent = `Reading ${file.name}…`;
    const refusal = await refusalOf(file);
    if (refusal) refusals.appendChild(document.createElement("li")).textContent = refusal;
  }
  status.textContent = "";
  trigger("upload");
}

input.addEventListener("change", () => {
  send([...input.files]);
  input.value = "";
});

// The whole window takes files, since a browser would otherwise leave the page to show one.
for (const type of ["dragover", "dragleave", "drop"]) {
  window.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    element.classList.toggle("dragging", type === "dragover");
    if (type === "drop") send([...event.dataTransfer.files]);
  });
}
