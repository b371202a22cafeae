// Shows the view that the address names. A view is a module with its `work` and its `View`, loaded when first opened.

import { retryAll } from "./core/answer.js";
import { html, render, useErrorBoundary, useRef } from "./core/preact.js";
import { apiKey, askForKey } from "./lib/key.js";
import { Transfer } from "./panels/files.js";
import { openRequest } from "./panels/toolbar.js";

const links = /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll("nav a")]);
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const chosenLink = () => links.find((link) => link.hash === location.hash.split("=")[0]) ?? links[0];
const MOST_ATTEMPTS = 4;
const NOT_LOADED = "This view could not be loaded. Check that the server is running, and reload the page.";
let shown;

/** A state that cannot be shown, as from a link that someone has altered, is put aside. */
function Guarded({ view }) {
  const [error, retry] = useErrorBoundary((thrown) => console.error(thrown));
  const attempts = useRef(0);
  if (!error) return html`<${view.View} /><${Transfer} />`;
  if (++attempts.current > MOST_ATTEMPTS) return html`<p class="fault">This view failed. Reload the page.</p>`;
  queueMicrotask(() => {
    view.work.recover();
    retry();
  });
  return null;
}

async function showView() {
  const chosen = chosenLink();
  for (const link of links) link.ariaCurrent = link === chosen ? "page" : null;
  document.title = `${chosen.textContent} · cutwise`;
  const view = await import(`./views/${chosen.hash.slice(1)}/view.js`).catch(console.error);
  if (chosen !== chosenLink()) return;
  shown = view;
  if (!view) return render(html`<p class="fault" role="alert">${NOT_LOADED}</p>`, main);
  const [, carried] = location.hash.split("=");
  if (carried !== undefined) {
    view.work.openLink(carried);
    // Left in the address, the link would undo later edits at each reload.
    history.replaceState(null, "", chosen.hash);
  }
  render(html`<${Guarded} key=${chosen.hash} view=${view} />`, main);
}

const keyButton = /** @type {HTMLElement} */ (document.getElementById("key-button"));
keyButton.hidden = !apiKey();
keyButton.onclick = async () => (await askForKey()) && retryAll();

// Left to the browser, a file dropped beside a drop zone would replace the page.
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", async (event) => {
  const [file] = event.dataTransfer?.files ?? [];
  if (!file) return;
  event.preventDefault();
  if (/** @type {Element} */ (event.target).closest(".drop")) return;
  if (shown?.work.keepsEarlier && /\.json$/i.test(file.name)) openRequest(shown.work, file);
  else if (shown?.takeFile) shown.takeFile(file);
  else (await import("./views/spreadsheet/view.js")).takeFile(file);
});

// In a field, these keys stay the browser's own.
addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
  if ((key !== "z" && key !== "y") || /** @type {Element} */ (event.target).matches("input, textarea")) return;
  event.preventDefault();
  if (key === "y" || event.shiftKey) shown?.work.redo();
  else shown?.work.undo();
});
addEventListener("beforeunload", (event) => shown?.work.isKept.value === false && event.preventDefault());
addEventListener("hashchange", showView);
showView();
