// Comforts for the writing page, which also works without them.
const form = document.querySelector("[data-writing]");
const { ending, pasted } = form.elements;
const count = form.querySelector("[data-count]");
const unsent = form.querySelector("[data-unsent]");
const limit = Number(form.dataset.limit);
const PATIENCE_MS = 30_000;
const RETRY_MS = 4000;
let isSending = false;
let submitted; // The text when Save was last pressed.
let retry;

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
  clearTimeout(retry); // A half-edited sentence must not go out by itself.
  unsent.hidden = true;
  showCount();
  withDrafts((storage, key) => storage.setItem(key, JSON.stringify([ending.value, pasted.value])));
});
// Phone keyboards do not reliably send key events, but all announce a line break this way.
ending.addEventListener("beforeinput", (event) => {
  if (event.inputType !== "insertLineBreak" && event.inputType !== "insertParagraph") return;
  event.preventDefault();
  form.requestSubmit();
});

// Sends without leaving the page, until the server has answered. Sending twice saves once.
async function send() {
  if (isSending) return;
  clearTimeout(retry);
  isSending = true;
  const sent = ending.value;
  const response = await fetch(location.href, {
    method: "POST",
    body: new URLSearchParams(new FormData(form)),
    redirect: "manual",
    signal: AbortSignal.timeout?.(PATIENCE_MS),
  }).catch(() => null);
  isSending = false;
  if (ending.value !== sent) {
    // Edited while it was on its way, so the reply says nothing about the text on the screen.
    if (ending.value === submitted) send();
  } else if (response?.type === "opaqueredirect") {
    location.assign(form.dataset.onward);
  } else if (response && response.status < 500 && response.status !== 429) {
    form.submit(); // It was refused, and the server's page says why.
  } else {
    form.querySelector("#problem")?.remove(); // It was about an earlier text.
    unsent.hidden = false;
    retry = setTimeout(send, RETRY_MS * (0.5 + Math.random()));
  }
}

form.addEventListener("submit", (event) => {
  if (!form.dataset.onward) return; // The preview.
  event.preventDefault();
  submitted = ending.value;
  send();
});
