// What the view shows until there is a file.

import { html } from "../../core/preact.js";
import { button, Card, hint, table } from "../../ui/elements.js";

const ROWS = [
  ["A-101", "0.82", "tight"],
  ["A-102", "2.95", "leaky"],
  ["A-103", "1.10", "tight"],
];

function simulatedFile() {
  const row = (index) => {
    const leaky = index % 4 === 0;
    const share = (index * Math.SQRT2) % 1;
    const rate = (leaky ? 2.6 : 1) * (share / (1 - share)) ** 0.2;
    return `A-${100 + index},${rate.toFixed(2)},${leaky ? "leaky" : "tight"}\n`;
  };
  return new File(
    ["part,leak rate,outcome\n", ...Array.from({ length: 400 }, (_, index) => row(index + 1))],
    "simulated.csv",
  );
}

export function Welcome({ onFile }) {
  return html`<${Card} title="What the file should hold" kind="welcome">
    <p>One row for each past case, with a measurement and what the case turned out to be. Other columns do no harm.</p>
    ${table("An example", ["part", "leak rate", "outcome"], ROWS)}
    ${hint(
      "You get the cheapest cutoff with its interval, a check on rows that the fit did not see, and the ROC curve. ",
      "The server does not keep the file. This browser does, until you press “Start afresh”.",
    )}
    <div>${button("Try it on simulated data", () => onFile(simulatedFile()))}</div>
  <//>`;
}
