// Redraws the loss curve and the candidates whenever the search has taken a step.
const found = document.getElementById("found");
let shown = "";

document.addEventListener("job-progress", async ({ detail: job }) => {
  const now = `${job.done} ${job.message}`;
  if (now === shown) return;
  const response = await fetch("?live").catch(() => null);
  if (!response?.ok || response.redirected) return;
  const wasOpen = found.querySelector("details")?.open;
  found.innerHTML = await response.text();
  if (wasOpen) found.querySelector("details")?.setAttribute("open", "");
  shown = now;
});
