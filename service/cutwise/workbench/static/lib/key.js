// The API key, kept for as long as the browser tab is open.

const STORED_AS = "cutwise-api-key";
const dialog = document.getElementById("key-dialog");
const input = dialog.querySelector("input");
let answer = null;

export function apiKey() {
  return sessionStorage.getItem(STORED_AS);
}

/** Resolves to whether a key was entered. Calls that are refused together share one dialog. */
export function askForKey(reason = "") {
  answer ??= new Promise((resolve) => {
    dialog.querySelector(".fault").textContent = reason;
    dialog.returnValue = input.value = "";
    dialog.onclose = () => {
      const entered = dialog.returnValue === "use";
      if (entered) sessionStorage.setItem(STORED_AS, input.value.trim());
      answer = null;
      resolve(entered);
    };
    document.getElementById("key-button").hidden = false;
    dialog.showModal();
  });
  return answer;
}

document.getElementById("key-cancel").onclick = () => dialog.close();
