// Shows the view that the address names. Each view is loaded when first opened, and keeps its state.

import { apiKey, askForKey } from "./lib/key.js";

const links = [...document.querySelectorAll("nav a")];
const chosenLink = () => links.find((link) => link.hash === location.hash) ?? links[0];

async function showView() {
  const chosen = chosenLink();
  for (const link of links) link.ariaCurrent = link === chosen ? "page" : null;
  document.title = `${chosen.textContent} · cutwise`;
  const view = await import(`./views/${chosen.hash.slice(1)}.js`);
  if (chosen !== chosenLink()) return;
  document.querySelector("main").replaceChildren(view.element);
  await view.show();
}

const keyButton = document.getElementById("key-button");
keyButton.hidden = !apiKey();
keyButton.onclick = async () => (await askForKey()) && showView();

// Left to the browser, a file dropped beside a drop zone would replace the page, and the work in it.
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", async (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  if (!event.target.closest(".drop")) (await import("./views/spreadsheet.js")).offer(file);
});
addEventListener("hashchange", showView);
showView();
