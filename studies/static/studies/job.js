// Keeps each job's progress current, and reloads the page when the job has ended.
async function watch(box) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const job = await fetch(box.dataset.job)
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    if (!job) continue;
    if (!["queued", "running", "waiting"].includes(job.state)) return location.reload();
    const state = job.state === "waiting" ? "running" : job.state;
    box.querySelector("[data-state]").textContent = state;
    box.querySelector("[data-message]").textContent = job.message;
    if (state === "running") box.querySelector("[data-no-worker]")?.remove();
    if (job.total) Object.assign(box.querySelector("progress"), { max: job.total, value: job.done });
    box.dispatchEvent(new CustomEvent("job-progress", { bubbles: true, detail: job }));
  }
}

document.querySelectorAll("[data-job]").forEach(watch);
