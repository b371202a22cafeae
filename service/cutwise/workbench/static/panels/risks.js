// A tolerance's two risks, and its cost.

import { number, percent } from "../lib/numbers.js";
import { figures } from "../ui/elements.js";
import { worthFigure } from "./outcomes.js";

const PER_MILLION_BELOW = 1e-3;

export const risk = (share) =>
  share >= 1e-12 && share < PER_MILLION_BELOW ? `${number(1e6 * share, 3)} ppm` : percent(share);

function costFigure({ solution, expected_cost: cost, tolerance }) {
  if (!tolerance.costs && !tolerance.utilities) return undefined;
  if (solution) return worthFigure(-cost, solution, (word) => `Expected ${word}`);
  return [cost < 0 ? "Expected gain" : "Expected cost", number(Math.abs(cost)), "per part, both stages together"];
}

export function riskFigures(shown) {
  return figures(
    ["Consumer’s risk", risk(shown.consumer_risk), "of parts are bad, and accepted"],
    ["Producer’s risk", risk(shown.producer_risk), "of parts are good, and rejected"],
    costFigure(shown),
  );
}
