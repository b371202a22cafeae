// Tables as CSV that a spreadsheet opens as it was meant, and in which no cell runs as a formula.

const LIKE_A_FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;

/** Numbers take the browser's decimal mark, which is most likely that of the spreadsheet beside it. */
export function csvFile(/** @type {(string | number | null | undefined)[][]} */ rows) {
  const hasCommas = (0.5).toLocaleString().includes(",");
  const cell = (value) => {
    if (typeof value === "number") return hasCommas ? String(value).replace(".", ",") : String(value);
    return value ? `"${LIKE_A_FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"` : "";
  };
  const lines = rows.map((row) => `${row.map(cell).join(hasCommas ? ";" : ",")}\r\n`);
  // Without the byte-order mark, Excel takes the text for a code page's.
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}
