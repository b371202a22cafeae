// Tables as CSV that a spreadsheet opens as it was meant, and in which no cell runs as a formula.

const LIKE_A_FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;
// A spreadsheet reads 007 as 7, 1E3 as 1000, 1-2 as a date, and 12 digits as 1.2E+11. Other whole numbers come to no harm.
const LIKE_A_NUMBER = /^(?!(0|[1-9]\d{0,10})$)\s*[.,]?\d[\d\s.,:/%e+-]*$/i;

/** Numbers take the browser's decimal mark, which is most likely that of the spreadsheet beside it. */
export function csvFile(/** @type {(string | number | null | undefined)[][]} */ rows) {
  const hasCommas = (0.5).toLocaleString().includes(",");
  const cell = (value) => {
    if (typeof value === "number") return hasCommas ? String(value).replace(".", ",") : String(value);
    if (!value) return "";
    const guard = LIKE_A_FORMULA.test(value) || LIKE_A_NUMBER.test(value) ? "'" : "";
    return `"${guard}${value.replaceAll('"', '""')}"`;
  };
  const lines = rows.map((row) => `${row.map(cell).join(hasCommas ? ";" : ",")}\r\n`);
  // Without the byte-order mark, Excel takes the text for a code page's.
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}
