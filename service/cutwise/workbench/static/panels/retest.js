// A tolerance with a second reading for doubtful parts: both stages' limits, and trying them on a part.

import { Chart } from "../charts/chart.js";
import { useAnswer, useSlow } from "../core/answer.js";
import { html } from "../core/preact.js";
import { NumberInput } from "../forms/controls.js";
import { field } from "../forms/form.js";
import { ApiError, post } from "../lib/api.js";
import { whyNotANumber } from "../lib/numbers.js";
import { target } from "../lib/rules.js";
import { figures, table } from "../ui/elements.js";
import { failure } from "../ui/messages.js";
import { stretch } from "./outcomes.js";

const ends = ({ lower, upper }) => [lower ?? -Infinity, upper ?? Infinity];

/** A retest's problem is a network. The classes of its first reading are those of the tolerance without one. */
export async function withClasses(answer, tolerance) {
  const once = answer.retest ? await post("v1/tolerance", { ...tolerance, retest_cost: undefined }) : answer;
  return { ...answer, tolerance, classes: once.problem.classes };
}

/** What each first reading gets, from the lowest to the highest. */
function firstRegions({ acceptance, retest }) {
  const [first, last] = retest.within ? ends(retest.within) : [Infinity, Infinity];
  const edges = [-Infinity, first, ...(acceptance ? ends(acceptance) : [last, last]), last, Infinity];
  const finite = (edge) => (Number.isFinite(edge) ? edge : null);
  return ["reject", "retest", "accept", "retest", "reject"].flatMap((action, at) =>
    edges[at] < edges[at + 1] ? [{ lower: finite(edges[at]), upper: finite(edges[at + 1]), action }] : [],
  );
}

/** `shown` is as `withClasses` gives it. */
export function RetestStages({ shown }) {
  const { classes, retest, tolerance } = shown;
  const regions = firstRegions(shown);
  const problem = {
    classes,
    features: ["First reading"],
    actions: ["accept", "reject", "retest"],
    // These only say which outcomes to shade as mistakes.
    costs: [
      [0, 1, 0],
      [1, 0, 0],
    ],
    criterion: {
      type: "fixed",
      thresholds: regions.slice(1).map((region) => region.lower),
      actions: regions.map((region) => region.action),
    },
  };
  const written = (range) => stretch(range, { problem });
  const second = retest.rate > 0 &&
    retest.acceptance && [
      [written(retest.acceptance), "accept"],
      ["Any other", "reject"],
    ];
  return html`<${Chart} kind="densities" request=${{ problem, specification: tolerance.specification }} />
    <div class="details">
      ${table(
        "The first reading",
        ["First reading", "Action"],
        regions.map((region) => [written(region), region.action]),
      )}
      ${second && table("The mean of both", ["Mean of both readings", "Action"], second)}
    </div>`;
}

/** The actions after the first reading and, if that is doubtful, after the second. */
async function judged({ path, fields, reading, again }) {
  const stray = [reading, again].find((value) => typeof value === "string");
  if (stray) throw new ApiError({ detail: whyNotANumber(stray) });
  const observations = [{ reading }, ...(again === undefined ? [] : [{ reading, first: "retest", again }])];
  return (await post(path, { ...fields, observations })).actions;
}

export function RetestTrial({ rule, notes }) {
  const part = notes.at("readings");
  const asked = part.value?.reading === undefined ? undefined : { ...target(rule.value, "classify"), ...part.value };
  const answer = useAnswer(asked, judged);
  const [first, second] = answer.value ?? [];
  const verdict =
    first === "retest"
      ? [second ?? "retest", second ? "by the mean of both readings" : "measure the part again"]
      : [first, "one reading is enough"];
  return html`<div class="fields">
      ${field("First reading", NumberInput, part.at("reading"))}${field("Second reading", NumberInput, part.at("again"))}
    </div>
    <div aria-live="polite" aria-busy=${useSlow(answer)}>${failure(answer.error) ?? (first && figures(["This part", ...verdict]))}</div>`;
}
