// Search as you type, commands without a reload, ticking, and keyboard shortcuts.
// Every page also works without this script.

const SEARCH_DELAY_MS = 70;
const SERVER_STOPPED = "Memokeep does not answer. Run `memokeep ui` again, and open the new address.";
const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const items = () => findAll("[data-item]").filter((item) => item.checkVisibility());
const selected = () => document.activeElement.closest("[data-item]");
const ticks = () => findAll(".tick input");
const unsaved = () => findAll("textarea").filter((field) => field.value !== field.defaultValue);

// Returns the parsed page and its final URL. An error page is thrown as its message.
async function fetchPage(url, options) {
  const reply = await fetch(url, options).catch(() => null);
  if (!reply || reply.status === 403) throw new Error(SERVER_STOPPED);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!reply.ok) throw new Error(find("#cause", page)?.textContent ?? reply.statusText);
  return [page, new URL(reply.url)];
}

// Shows the message in the open editor, or else in the toast. Null clears it.
function showError(error) {
  const place = find(".editor:popover-open .error") ?? find("#toast");
  if (error) waitingKeys.length = 0;
  place.textContent = error?.message ?? "";
  place.classList.add("bad");
}

// Puts a part of a fetched page in the place of this page's. Ticks and unsaved text carry over.
function replacePart(selector, page) {
  const part = find(selector, page);
  for (const field of [...unsaved(), ...ticks()]) {
    const twin = find(`#${CSS.escape(field.id)}`, part);
    if (twin) Object.assign(twin, { value: field.value, checked: field.checked });
  }
  find(selector).replaceWith(part);
  showPending();
}

// Shows how many memos are ticked, and marks each button whose editor has unsaved text.
function showPending() {
  const count = find("#selection output");
  if (count) count.value = `${ticks().filter((box) => box.checked).length} selected`;
  const forms = unsaved().map((field) => field.form);
  for (const button of findAll("[popovertarget]:not(.discard)")) {
    button.classList.toggle("unsaved", forms.includes(button.popoverTargetElement));
  }
}

function setTicks(boxes, isChecked) {
  for (const box of boxes) box.checked = isChecked;
  showPending();
}

function toggleTicks(boxes) {
  setTicks(boxes, !boxes.every((box) => box.checked));
}

// Returns the selected item's box in a list, which is empty if it has none.
function selectedTicks() {
  return [...(selected()?.closest(".tickable")?.querySelectorAll(".tick input") ?? [])];
}

// A key that is pressed while the list is about to change waits for the new list.
const waitingKeys = [];
let isLeaving = false;
const isBusy = () => Boolean(document.body.ariaBusy || timer || isSearching);
function pressWaitingKeys() {
  while (waitingKeys.length && !isBusy()) handlePageKey(waitingKeys.shift());
}

// One search runs at a time, and then the latest. So quick typing never builds a queue.
let timer, isSearching, isOutdated;
async function search() {
  timer = clearTimeout(timer);
  isOutdated = isSearching;
  if (isSearching) return;
  if (!find("#search").checkValidity()) return pressWaitingKeys();  // A year may be half typed.
  isSearching = true;
  try {
    const filled = [...new FormData(find("#search"))].filter(([, value]) => value);
    const [page, url] = await fetchPage(`/?${new URLSearchParams(filled)}`);
    replacePart("#results", page);
    history.replaceState(null, "", url);
    if (find("#toast.bad")) showError(null);
  } catch (error) {
    showError(error);
  }
  isSearching = false;
  if (isOutdated) await search();
  pressWaitingKeys();
}

// After a refusal the page stays as it is, so no typed text is lost.
async function submitCommand(form, button) {
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = true;
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const action = button?.getAttribute("formaction") ?? form.action;
    const [page, url] = await fetchPage(action, { method: "POST", body });
    const selectedId = selected()?.id;
    form.reset();
    document.title = page.title;
    const toast = find("#toast");  // A screen reader announces changes only to an element that stays.
    toast.replaceChildren(...find("#toast", page).childNodes);
    toast.className = "";
    for (const part of [".top", "main"]) replacePart(part, page);
    onPageLoaded(url);
    if (selectedId) document.getElementById(selectedId)?.focus();  // It may have moved.
  } catch (error) {
    showError(error);
  }
  document.body.ariaBusy = null;
  pressWaitingKeys();
}

// Tidies the URL, restores the selection and refreshes the review count. The selection is kept in
// the history entry, so going back, undoing and reloading all return to it.
async function onPageLoaded(url) {
  url.searchParams.delete("done");
  history.replaceState(history.state, "", url);
  const at = history.state?.at ?? (find(".case") ? 0 : -1);
  items()[Math.min(at, items().length - 1)]?.focus();
  const badge = find("#waiting");
  const reply = await fetch(badge.dataset.from).catch(() => null);
  if (reply?.ok) badge.textContent = (await reply.text()).trim();
}

function moveSelection(step) {
  const all = items();
  all[Math.max(0, Math.min(all.indexOf(selected()) + step, all.length - 1))]?.focus();
}

// Activates the control with this key, preferring one in the selected item. Returns that control.
function pressShortcut(key) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const target = find(`body:has(.tick :checked) #selection ${selector}`)
    ?? selected()?.querySelector(selector) ?? find(`${selector}:not([data-item] *)`);
  const isForTicked = target?.closest("#selection") && target.type === "submit";
  if (isForTicked && !find(".tick :checked")) {  // With nothing ticked, it is for the selected item.
    if (!selectedTicks().length) return null;
    setTicks(selectedTicks(), true);
  }
  if (target?.matches("input")) {
    target.focus();
  } else if (target?.matches("select")) {
    target.focus();
    target.showPicker?.();
  } else if (target) {
    target.click();
  } else if (key === "/") {
    isLeaving = true;  // What is typed next is meant for the search, and is no shortcut.
    location.assign(`${find(".brand").href}#find`);
  }
  return target;
}

function goToResults() {
  document.activeElement.blur();
  handlePageKey({ key: "j" });
}

// Both key handlers return whether they used the key.
function handleFieldKey(event) {
  const field = event.target;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) field.form.requestSubmit();
  else if (event.key === "ArrowDown" && field.type === "search") goToResults();
  else if (event.key === "Escape" && !field.closest("[popover]")) field.blur();
  else return false;
  return true;
}

function handlePageKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || find(":popover-open")) return false;
  if (isLeaving) return true;
  if (isBusy() && /^(.|Enter|Arrow(Up|Down))$/.test(event.key)) return event.repeat || waitingKeys.push(event);
  const focused = document.activeElement;
  const arrows = selected() ? { ArrowDown: 1, ArrowUp: -1 } : {};
  const step = { j: 1, k: -1, J: 1, K: -1, ...arrows }[event.key];
  const isTickKey = event.key === "x" || (event.key === " " && focused === selected());
  if (step && (event.shiftKey || /[JK]/.test(event.key))) setTicks(selectedTicks(), true);
  if (step) moveSelection(step);
  else if (isTickKey && selectedTicks().length) toggleTicks(selectedTicks());
  else if (event.key === "A" && ticks().length) toggleTicks(ticks());
  else if (event.key === "Enter" && focused === selected()) (find("a", focused) ?? focused).dispatchEvent(new MouseEvent("click"));
  else return !event.repeat && pressShortcut(event.key);
  return true;
}

addEventListener("keydown", (event) => {
  const isField = event.target.matches("input:not(.tick *), textarea, select");
  const handle = isField ? handleFieldKey : handlePageKey;
  if (!event.isComposing && handle(event)) event.preventDefault();
});

addEventListener("pageshow", () => { isLeaving = false; });

addEventListener("reset", () => setTimeout(showPending));  // The event comes before the reset.

addEventListener("beforeunload", (event) => {
  if (!unsaved().length) return;
  isLeaving = false;  // The person may choose to stay.
  event.preventDefault();
});

addEventListener("input", ({ target }) => {
  showPending();
  if (target.closest("#projects")) {
    const url = new URL(find("#search") ? location : target.form.action);
    for (const [name, value] of new FormData(target.form)) url.searchParams.set(name, value);
    url.searchParams.delete("skip");
    location.assign(url);
  }
  if (!target.closest("#search")) return;
  clearTimeout(timer);
  timer = setTimeout(search, SEARCH_DELAY_MS);
});

addEventListener("focusin", ({ target }) => {
  if (selected()) history.replaceState({ at: items().indexOf(selected()) }, "");
  if (target.matches("textarea") && !target.selectionEnd) target.selectionStart = target.value.length;
});

let lastTicked;
addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // By the second click of a double click, another memo's button may lie under the pointer.
  if (event.detail > 1 && button?.form?.method === "post") event.preventDefault();
  if (button?.matches(".discard")) button.form.reset();
  if (button?.matches("#tick-all")) setTicks(ticks(), true);
  if (!event.target.matches(".tick input")) return;
  const [from, to] = [lastTicked, event.target].map((box) => ticks().indexOf(box));
  if (event.shiftKey && from >= 0) {
    setTicks(ticks().slice(Math.min(from, to), Math.max(from, to) + 1), event.target.checked);
  }
  lastTicked = event.target;
  const row = event.target.closest(".tickable");
  (find("[data-item]", row) ?? row).focus();
});

// An agent may have written while the page was out of sight.
addEventListener("visibilitychange", async () => {
  if (document.hidden || find(":popover-open") || document.body.ariaBusy) return;
  if (find("#search")) return search();
  try {
    const [page, url] = await fetchPage(location.href);
    replacePart("main", page);
    onPageLoaded(url);
  } catch (error) {
    showError(error);
  }
});

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" && !form.matches("#search")) return;
  event.preventDefault();
  if (form.method === "post") return submitCommand(form, event.submitter);
  search();
  goToResults();
});

if (location.hash === "#find") find("#search [name=q]")?.focus();
onPageLoaded(new URL(location));
