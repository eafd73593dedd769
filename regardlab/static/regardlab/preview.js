// Shows the first rows of the chosen file, and writes column choices into the form's own field.
const slot = document.querySelector("[data-preview]");
const { form } = slot.closest("form").elements.columns;
const { columns, sheet, holds, csrfmiddlewaretoken } = form.elements;
let latest = 0;

async function show() {
  const file = [...form.querySelectorAll("input[type=file]")].flatMap((i) => [...i.files])[0];
  const mine = ++latest;
  if (!file) return slot.replaceChildren();
  const body = new FormData();
  body.set("file", file);
  body.set("kind", holds?.value || slot.dataset.kind);
  for (const field of [columns, sheet, csrfmiddlewaretoken]) body.set(field.name, field.value);
  const response = await fetch(slot.dataset.preview, { method: "POST", body }).catch(() => null);
  const html = response?.ok && !response.redirected ? await response.text() : "";
  if (mine !== latest) return;
  const focused = slot.contains(document.activeElement) && document.activeElement.id;
  slot.innerHTML = html;
  if (focused) document.getElementById(focused)?.focus();
}

form.addEventListener("change", ({ target }) => {
  const key = target.dataset.column;
  if (key) {
    const others = columns.value.split("\n").filter((line) => line && line.split("=")[0].trim() !== key);
    columns.value = [...others, ...(target.value ? [`${key}=${target.value}`] : [])].join("\n");
  }
  if (key || target.type === "file" || ["holds", "columns", "sheet"].includes(target.name)) show();
});
