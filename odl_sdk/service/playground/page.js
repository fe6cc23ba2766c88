// The page and the list of its boxes: drawing them, and editing by pointer and keyboard.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LEAST_SIZE = 4;
const clamp = (value, low, high) => Math.max(low, Math.min(high, Math.round(value)));

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export class Page {
  width = 1;
  height = 1;
  boxes = [];
  faulty = [];
  selected = null;

  constructor(families, onEdit) {
    Object.assign(this, { families, onEdit });
  }

  show({ width, height, elements }) {
    const pinned = new Set(this.boxes.filter((box) => box.pinned).map((box) => box.id));
    Object.assign(this, { width, height, faulty: [] });
    this.boxes = elements.map((box) => ({ ...box, pinned: pinned.has(box.id) }));
    this.draw();
  }

  // The new box is free, and lies in the middle until the model or the user places it.
  add(category) {
    let number = 1;
    while (this.boxes.some((box) => box.id === category + number)) number++;
    const [width, height] = [Math.round(this.width / 3), Math.round(this.height / 8)];
    this.selected = category + number;
    this.boxes.push({ id: this.selected, category, x: width, y: 3 * height, width, height, pinned: false });
    this.draw();
  }

  draw() {
    const focus = document.activeElement?.dataset.focus;
    document.getElementById("page").style.setProperty("--aspect", this.width / this.height);
    document.getElementById("boxes").replaceChildren(...this.boxes.map((box) => this.#drawn(box)));
    document.getElementById("list").replaceChildren(...this.boxes.map((box) => this.#listed(box)));
    if (focus) document.querySelector(`[data-focus="${CSS.escape(focus)}"]`)?.focus({ preventScroll: true });
  }

  #edited() {
    this.faulty = [];
    this.draw();
    this.onEdit();
  }

  #togglePin(box) {
    box.pinned = !box.pinned;
    this.#edited();
  }

  #remove(box) {
    this.boxes = this.boxes.filter((other) => other !== box);
    this.#edited();
  }

  #select(box) {
    this.selected = box.id;
    for (const node of document.querySelectorAll("[data-id]"))
      node.classList.toggle("selected", node.dataset.id === box.id);
  }

  #shift(box, from, dx, dy, resize) {
    box.pinned = true;
    box.width = clamp(from.width + (resize ? dx : 0), LEAST_SIZE, this.width - (resize ? from.x : 0));
    box.height = clamp(from.height + (resize ? dy : 0), LEAST_SIZE, this.height - (resize ? from.y : 0));
    box.x = clamp(from.x + (resize ? 0 : dx), 0, this.width - box.width);
    box.y = clamp(from.y + (resize ? 0 : dy), 0, this.height - box.height);
  }

  #place(node, box) {
    const [across, down] = [this.width, this.height].map((side) => (length) => `${(100 * length) / side}%`);
    const style = { left: across(box.x), top: down(box.y), width: across(box.width), height: down(box.height) };
    Object.assign(node.style, style);
    node.classList.toggle("pinned", box.pinned);
  }

  #marked(node, box) {
    Object.assign(node.dataset, { id: box.id, family: this.families[box.category] });
    node.classList.toggle("selected", box.id === this.selected);
    node.classList.toggle("faulty", this.faulty.includes(box.id));
    return node;
  }

  #drawn(box) {
    const handle = make("div", { className: "handle" });
    const node = make("div", { className: "box", tabIndex: 0 }, make("span", {}, box.category), handle);
    node.dataset.focus = `box ${box.id}`;
    node.onfocus = () => this.#select(box);
    node.onpointerdown = (down) => down.button === 0 && this.#drag(node, box, down, down.target === handle);
    node.onkeydown = (event) => this.#press(box, event);
    this.#place(node, box);
    return this.#marked(node, box);
  }

  #drag(node, box, down, resize) {
    const from = { ...box };
    const scale = this.width / node.parentNode.getBoundingClientRect().width;
    let moved = false;
    node.setPointerCapture(down.pointerId);
    node.onpointermove = (move) => {
      const [dx, dy] = [move.clientX - down.clientX, move.clientY - down.clientY];
      moved ||= Math.hypot(dx, dy) > 3; // A click only selects.
      if (!moved) return;
      this.#shift(box, from, dx * scale, dy * scale, resize);
      this.#place(node, box);
    };
    node.onlostpointercapture = () => {
      node.onpointermove = null;
      if (moved) this.#edited();
    };
  }

  #press(box, event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) {
      this.#shift(box, { ...box }, ...ARROWS[event.key].map((step) => 4 * step), event.shiftKey);
      this.#edited();
    } else if (event.key.toLowerCase() === "p") this.#togglePin(box);
    else if (event.key === "Delete" || event.key === "Backspace") this.#remove(box);
    else return;
    event.preventDefault();
  }

  #listed(box) {
    const pin = make("button", { ariaPressed: box.pinned, onclick: () => this.#togglePin(box) }, "Pin");
    pin.dataset.focus = `pin ${box.id}`;
    const remove = make("button", { ariaLabel: `Remove ${box.category}`, onclick: () => this.#remove(box) }, "×");
    const name = make("span", { title: box.id, onclick: () => this.#select(box) }, box.category);
    return this.#marked(make("li", {}, name, pin, remove), box);
  }
}
