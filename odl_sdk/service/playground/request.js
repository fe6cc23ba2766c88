// Requests: made from the boxes, sent to the service, and written as Python.

export function element({ id, category, x, y, width, height }, pinned) {
  return pinned ? { id, category, x, y, width, height } : { id, category };
}

export async function post(request, query = "") {
  const response = await fetch(`v1/layouts${query}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  }).catch(() => {
    throw new Error("The service does not answer. Is odl serve still running?");
  });
  if (response.ok) return response;
  const { message, ids } = await response.json().catch(() => ({ message: `Error ${response.status}` }));
  throw Object.assign(new Error(message), { ids });
}

// Requests here hold only strings, numbers, lists and objects, which JSON and Python spell alike.
function literal(value) {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, item]) => `"${key}": ${literal(item)}`).join(", ")}}`;
}

export function asPython({ seed, ...request }) {
  const fields = Object.entries(request).map(([key, value]) =>
    key === "elements"
      ? `    "elements": [\n${value.map((item) => `        ${literal(item)},\n`).join("")}    ],\n`
      : `    "${key}": ${literal(value)},\n`,
  );
  const call = `odl_sdk.generate({\n${fields.join("")}}${seed === undefined ? "" : `, seed=${seed}`})`;
  return `import odl_sdk\n\nlayout = ${call}\nlayout.save("page.png")\n`;
}
