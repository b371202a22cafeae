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

// A file dropped beside its place must not replace the page, and the work in it.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
addEventListener("hashchange", showView);
showView();
