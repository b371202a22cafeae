// Handing things to the user: as a file, or on the clipboard.

export function download(/** @type {string} */ name, /** @type {Blob} */ blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Resolves to whether it could: the clipboard is closed to a page served without TLS. */
export async function copy(/** @type {string} */ text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
