// The controls, and the order in which things happen.

import { Page } from "./page.js";
import { asPython, element, post } from "./request.js";

const $ = (id) => document.getElementById(id);
const fields = $("settings").elements;
const model = await (await fetch("v1/model")).json();
const page = new Page(model.categories, edited);
let shown = null; // The last layout from the service.
let turn = 0; // Answers that a later action has overtaken are dropped.

function requestFor(boxes, auto) {
  const request = { doc_type: fields.doc_type.value };
  if (fields.page.value) request.page = fields.page.value;
  for (const name of ["margin", "gap", "columns"])
    if (fields[name].value) request[name] = fields[name].valueAsNumber;
  if (boxes.length) request.elements = boxes.map((box) => element(box, box.pinned));
  return auto && boxes.length ? { ...request, count: "auto" } : request;
}

// With every box pinned, the service gives back just what is on the screen.
function asShown() {
  const elements = page.boxes.map((box) => element(box, true));
  if (!elements.length) throw new Error("The page has no boxes.");
  return { doc_type: shown.doc_type, page: [page.width, page.height], elements, seed: shown.seed };
}

async function reporting(action) {
  $("error").hidden = true;
  try {
    await action();
  } catch (error) {
    Object.assign($("error"), { textContent: error.message, hidden: false });
    page.faulty = error.ids ?? [];
    page.draw();
  }
}

async function preview() {
  const image = $("preview");
  const mine = turn;
  image.hidden = true;
  if (!$("filled").checked) return;
  const picture = await (await post(asShown(), "?format=png")).blob();
  if (mine !== turn || !$("filled").checked) return;
  URL.revokeObjectURL(image.src);
  Object.assign(image, { src: URL.createObjectURL(picture), hidden: false });
}

function generate(request) {
  const mine = ++turn;
  return reporting(async () => {
    const started = performance.now();
    const layout = await (await post(request)).json();
    if (mine !== turn) return;
    page.show((shown = layout));
    $("python").textContent = asPython({ ...request, seed: layout.seed });
    const time = Math.round(performance.now() - started);
    $("status").textContent = `${layout.elements.length} boxes · ${time} ms · seed ${layout.seed}`;
    await preview();
  });
}

function edited() {
  turn++;
  $("python").textContent = asPython(requestFor(page.boxes));
  $("status").textContent = "Edited: Regenerate places the free boxes around the pinned ones";
  reporting(preview);
}

const regenerate = () => generate(requestFor(page.boxes));
const fresh = () => generate(requestFor(page.boxes.filter((box) => box.pinned), true));

async function download() {
  const format = $("format").value;
  const file = await (await post(asShown(), `?format=${format}`)).blob();
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: `${shown.doc_type}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function copy() {
  getSelection().selectAllChildren($("python"));
  // Browsers offer the clipboard only on loopback and over HTTPS.
  if (!navigator.clipboard) throw new Error("Press Ctrl-C to copy the selected code.");
  await navigator.clipboard.writeText($("python").textContent);
  $("status").textContent = "Copied";
}

fields.doc_type.append(...Object.keys(model.doc_types).map((name) => new Option(name)));
if ("magazine" in model.doc_types) fields.doc_type.value = "magazine";
$("category").append(...Object.keys(model.categories).map((name) => new Option(name)));

$("settings").onsubmit = (event) => event.preventDefault();
$("settings").onchange = (event) => (event.target === fields.doc_type ? fresh() : regenerate());
$("regenerate").onclick = regenerate;
$("fresh").onclick = fresh;
$("add").onclick = () => {
  page.add($("category").value);
  regenerate();
};
$("filled").onchange = () => reporting(preview);
$("download").onclick = () => reporting(download);
$("copy").onclick = () => reporting(copy);
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, [type=number]")) return;
  ({ r: regenerate, n: fresh })[event.key]?.();
};
fresh();
