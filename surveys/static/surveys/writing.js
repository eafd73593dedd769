// Comforts for the writing page, which also works without them.
const form = document.querySelector("[data-writing]");
const { ending, pasted } = form.elements;
const count = form.querySelector("[data-count]");
const offline = form.querySelector("[data-offline]");
const limit = Number(form.dataset.limit);

// The draft outlives a reload or a failed request, but not the tab. Storage may be forbidden.
function withDrafts(action) {
  try {
    if (form.dataset.draft && !ending.readOnly) action(sessionStorage, form.dataset.draft);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

function showCount() {
  const length = [...ending.value.trim()].length;
  count.textContent = length > 0.7 * limit ? `${length}/${limit}` : "";
  count.classList.toggle("over", length > limit);
}

withDrafts((storage, key) => {
  const draft = JSON.parse(storage.getItem(key));
  if (draft && !ending.value) [ending.value, pasted.value] = draft;
});
showCount();

for (const type of ["paste", "drop"]) {
  ending.addEventListener(type, () => (pasted.value = "1"));
}
ending.addEventListener("input", () => {
  showCount();
  withDrafts((storage, key) => storage.setItem(key, JSON.stringify([ending.value, pasted.value])));
});
// Phone keyboards do not reliably send key events, but all announce a line break this way.
ending.addEventListener("beforeinput", (event) => {
  if (event.inputType !== "insertLineBreak" && event.inputType !== "insertParagraph") return;
  event.preventDefault();
  form.requestSubmit();
});
form.addEventListener("submit", (event) => {
  // A second try goes through, since browsers can be wrong about being offline.
  if (navigator.onLine || !offline.hidden) return;
  event.preventDefault();
  offline.hidden = false;
});
addEventListener("online", () => (offline.hidden = true));
