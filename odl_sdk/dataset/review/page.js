"use strict";

const $ = (id) => document.getElementById(id);
const SIDES = { ArrowLeft: "left", ArrowDown: "both", ArrowRight: "right", 1: "left", 2: "both", 3: "right" };
let view = null;
let busy = false;

// Keys do nothing until the next pair is on the screen, so no vote is cast on an unseen one.
async function step(request) {
  if (busy) return;
  busy = true;
  try {
    const body = JSON.stringify({ reviewer: $("reviewer").value, ...request });
    const response = await fetch("step", { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    await show(await response.json());
  } catch (error) {
    warn(`${request.side ? "Your vote was not saved" : "The review cannot be reached"}: ${error.message}`);
  } finally {
    busy = false;
  }
}

function warn(message) {
  $("problem").textContent = message;
  $("problem").hidden = !message;
}

async function picture(src, className, alt) {
  const image = Object.assign(new Image(), { src, className, alt });
  await image.decode();
  return image;
}

async function layers(next, side) {
  const boxes = await picture(`data:image/svg+xml,${encodeURIComponent(next[side])}`, "boxes", `The ${side} layout`);
  const scan = next.image && (await picture(`image/${next.index}`, "scan", "").catch(() => null));
  return scan ? [scan, boxes] : [boxes];
}

async function show(next) {
  const sides = next.tally ? [] : ["left", "right"];
  const sheets = await Promise.all(sides.map((side) => layers(next, side)));
  view = next;
  sides.forEach((side, i) => {
    const boxes = sheets[i].at(-1);
    $(side).style.setProperty("--aspect", boxes.naturalWidth / boxes.naturalHeight);
    $(side).replaceChildren(...sheets[i]);
  });
  warn(view.image && sheets[0].length < 2 ? "This page's image cannot be read." : "");
  if (view.tally) showTally(view.tally);
  $("welcome").hidden = true;
  $("pair").hidden = $("choices").hidden = Boolean(view.tally);
  $("tally").hidden = !view.tally;
  $("back").disabled = view.index === 0;
  $("place").textContent = view.tally ? "" : `Pair ${view.index + 1} of ${view.total}`;
  Object.assign($("progress"), { hidden: false, max: view.total, value: view.done });
}

function row(kind, cells) {
  const line = document.createElement("tr");
  line.append(...cells.map((textContent) => Object.assign(document.createElement(kind), { textContent })));
  return line;
}

function showTally({ a, b, votes, reviewers, pages_won, p_value }) {
  const counts = [...Object.entries(reviewers), ["All", votes]];
  document.querySelector("thead").replaceChildren(row("th", ["Reviewer", a, b, "Both good"]));
  document.querySelector("tbody").replaceChildren(...counts.map(([who, n]) => row("td", [who, n.a, n.b, n.both])));
  $("verdict").textContent = `Pages won: ${pages_won.a} by ${a}, ${pages_won.b} by ${b} (sign test, p = ${p_value}).`;
}

const vote = (side) => view.tally || step({ index: view.index, side });
const back = () => view.index > 0 && step({ index: view.index - 1 });

$("welcome").onsubmit = (event) => {
  event.preventDefault();
  step({});
};
$("back").onclick = back;
for (const button of $("choices").children) button.onclick = () => vote(button.dataset.side);
document.onkeydown = (event) => {
  if (!view || event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Backspace") back();
  else if (event.key in SIDES) vote(SIDES[event.key]);
  else return;
  event.preventDefault();
};
