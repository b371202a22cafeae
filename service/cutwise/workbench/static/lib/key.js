// The API key, kept for as long as the browser tab is open.

const STORED_AS = "cutwise-api-key";
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const dialog = /** @type {HTMLDialogElement} */ (element("key-dialog"));
const input = /** @type {HTMLInputElement} */ (element("key"));
let answer = null;

export function apiKey() {
  return sessionStorage.getItem(STORED_AS);
}

/** Resolves to whether a key was entered. Calls that are refused together share one dialog. */
export function askForKey(reason = "") {
  answer ??= new Promise((resolve) => {
    element("key-fault").textContent = reason;
    dialog.returnValue = input.value = "";
    dialog.onclose = () => {
      const entered = dialog.returnValue === "use";
      if (entered) sessionStorage.setItem(STORED_AS, input.value.trim());
      answer = null;
      resolve(entered);
    };
    element("key-button").hidden = false;
    dialog.showModal();
  });
  return answer;
}

element("key-cancel").onclick = () => dialog.close();
