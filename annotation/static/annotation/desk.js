// The rating page. An answer goes into the outbox and the next card shows at once; the server's
// replies only top up the queue, and never change the sentence that the rater is reading.

import "./keys.js";
import { setUpHistory } from "./history.js";
import { Outbox } from "./outbox.js";
import { badge, element, say } from "./phrases.js";
import { Sender } from "./sender.js";

const SHORTEST_QUEUE = 10;
const LOOK_AGAIN = 30_000;
const $ = (id) => document.getElementById(id);
const { answers: answersUrl, history: historyUrl, language } = $("desk").dataset;
const choices = [...document.querySelectorAll("button[name=answer]")];

const outbox = new Outbox(answersUrl);
const sender = new Sender(answersUrl, outbox, {
  onReply: receive,
  onRefusal: () => (note = "refused"),
  onChange: draw,
});
let queue = []; // Cards: id, text, revision, and what the rater adds: answer, flagged, comment.
let correction = null; // A card from the history, shown in front of the queue.
const trail = []; // What Undo walks back through: a card, and its answer before a correction.
let progress = null;
let isExhausted = false; // The server has nothing beyond the queue.
let note = "";
let newestRevision = 0;
let drawn; // The card on the screen.
const clock = { card: null, since: 0 };

const current = () => correction ?? queue[0];

// `change` is what the answer does to the number of ratings, for counting while it is unsent.
function post(card, answer, change) {
  card.revision = newestRevision = Math.max(Date.now(), newestRevision + 1, card.revision + 1);
  const { id, text, revision, flagged = false, comment = "", seconds = null } = card;
  outbox.put({ id, text, revision, answer, flagged, comment, seconds, change });
  note = "";
  sender.send();
}

function answer(word) {
  const card = current();
  if (!card) return;
  time(null);
  trail.push({ card, before: correction?.answer });
  card.answer = word;
  post(card, word, correction ? 0 : 1);
  if (correction) correction = null;
  else queue.shift();
  draw();
}

function undo() {
  if (correction) {
    correction = null;
  } else if (trail.length) {
    const { card, before } = trail.pop();
    if (before) {
      card.answer = before;
      post(card, before, 0);
      correction = card;
    } else {
      post(card, "undo", -1);
      queue = [card, ...queue.filter(({ id }) => id !== card.id)];
    }
  }
  draw();
}

function receive(reply) {
  progress = reply.progress;
  isExhausted = reply.queue.length < SHORTEST_QUEUE;
  note = reply.receipts.findLast(({ outcome }) => outcome !== "saved")?.outcome ?? note;
  const unsent = outbox.latest();
  const dealt = new Set(reply.queue.map(({ id }) => id));
  queue = queue.filter(({ id }, at) => at === 0 || dealt.has(id) || unsent.has(id));
  const known = new Set(queue.map(({ id }) => id));
  queue.push(...reply.queue.filter(({ id }) => !known.has(id) && !unsent.has(id)));
}

// Adds up how long each card was in front of the rater.
function time(card) {
  const now = performance.now();
  if (clock.card) {
    clock.card.seconds = Math.min(86_400, (clock.card.seconds ?? 0) + (now - clock.since) / 1000);
  }
  Object.assign(clock, { card, since: now });
}

// Leaves equal text alone, or a screen reader would read it out again.
function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
  $(id).hidden = !text;
}

function draw() {
  const card = current();
  const unsent = outbox.all();
  if (card !== drawn) {
    $("sentence").textContent = ""; // The same text twice is still a new card.
    $("sentence").animate({ opacity: [0.3, 1] }, 120);
  }
  drawn = card;
  time(document.hidden || document.querySelector("dialog[open]") ? null : card);
  write("sentence", card?.text ?? "");
  write("cue", card?.answer ? say(correction ? "correcting" : "undone", { answer: say(card.answer) }) : "");
  write("waiting", card ? "" : say(isExhausted && !unsent.length ? "finished" : "loading"));
  // Not `disabled`, which would drop the keyboard's focus.
  for (const button of [...choices, $("flag")]) button.setAttribute("aria-disabled", !card);
  $("undo").setAttribute("aria-disabled", !correction && !trail.length);
  $("undo").lastElementChild.textContent = say(correction ? "cancel" : "undo");
  $("flag").lastElementChild.textContent = say(card?.flagged ? "flagged" : "flag");
  $("flag").classList.toggle("on", Boolean(card?.flagged));
  drawProgress(unsent);
  drawDelivery(unsent);
}

function drawProgress(unsent) {
  if (!progress) return;
  const change = unsent.reduce((sum, entry) => sum + entry.change, 0);
  const rated = progress.rated + change;
  const left = isExhausted ? queue.length : Math.max(queue.length, progress.left_at_most - change);
  write("count", say(left ? "count" : "count-done", { rated, left }));
  Object.assign($("progress"), { max: Math.max(1, rated + left), value: rated });
}

function drawDelivery(unsent) {
  const ids = new Set(unsent.map(({ id }) => id));
  write("saving", ids.size ? say("unsent", { count: ids.size }) : progress ? say("saved") : "");
  $("saving").className = ids.size && sender.trouble ? "badge inconclusive" : "";
  write("trouble", sender.trouble && say(outbox.isVolatile ? "offline-volatile" : sender.trouble));
  write("note", note && say(note));
  const last = trail.at(-1)?.card;
  const parts = last ? [say("last"), badge(last.answer), element("span", { lang: language, textContent: last.text })] : [];
  if (last && ids.has(last.id)) parts.push(`(${say("not-sent")})`);
  $("last").replaceChildren(...parts.flatMap((part) => [part, " "]));
}

for (const button of choices) {
  // The second click of a double click would rate the next sentence unread.
  button.addEventListener("click", (event) => event.detail < 2 && answer(button.value));
}
$("undo").addEventListener("click", undo);

$("flag").addEventListener("click", () => {
  if (!current()) return;
  $("comment").value = current().comment ?? "";
  $("unflag").hidden = !current().flagged;
  $("flag-dialog").showModal();
  draw();
});
$("flag-dialog").addEventListener("submit", ({ submitter }) => {
  if (!submitter.value) return;
  const card = current();
  card.flagged = submitter.value === "flag";
  // Control characters and halves of a surrogate pair cannot be stored.
  card.comment = card.flagged ? $("comment").value.replace(/[\p{Cc}\p{Cs}]/gu, " ") : "";
  if (correction) post(card, card.answer, 0);
});

setUpHistory({
  url: historyUrl,
  language,
  outbox,
  onChoose(rating) {
    // One object for each item, so that Undo goes on from the correction.
    const known = trail.findLast(({ card }) => card.id === rating.id)?.card;
    correction = Object.assign(known ?? {}, rating);
    draw();
  },
});
$("open-history").addEventListener("click", draw);
for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("close", draw);

document.addEventListener("visibilitychange", () => {
  if (!document.hidden) sender.send();
  draw();
});
// Only with an empty queue: asking renews the holds, and an absent rater's must run out.
setInterval(() => !document.hidden && !current() && sender.send(), LOOK_AGAIN);

sender.send();
draw();
