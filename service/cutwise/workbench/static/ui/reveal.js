// A button that leads to the field with which a warning is answered.

import { useEffect, useSignal } from "../core/preact.js";
import { openapi } from "../lib/schema.js";
import { button } from "./elements.js";

/** For each thing that a message may ask for: where the request holds it, and the button's label. */
const ASKED_FOR = /** @type {[RegExp, string, string][]} */ ([
  [/set encoding/, "/encoding", "Choose the encoding"],
  [/Set header_row/, "/header_row", "Choose the header row"],
  [/Set sheet/, "/sheet", "Choose a sheet"],
  [/Set decimal/, "/decimal", "Choose the decimal mark"],
  [/give priors|these priors/, "/priors", "Give priors"],
  [/Raise bootstrap/, "/bootstrap", "Set the resamples"],
  [/max_planes was reached/, "/max_planes", "Allow more planes"],
  [/(Try|Use) (another|the) (model|family)|use lda/, "/model", "Choose a model"],
  [/out with valid_range/, "/valid_range", "Set the valid range"],
  [/fallback_action would|would get fallback_action/, "/fallback_action", "Choose that action"],
  [/(give|as) retest_cost/, "/retest_cost", "Give that cost"],
  [/state the process/, "/process", "State the process"],
  [/[Ss]et basis|or the basis/, "/basis", "Choose the basis"],
  [/Set costs/, "/costs", "Set the costs"],
]);

const placeOf = (pointer) => document.querySelector(`[data-pointer="${pointer}"], [data-pointer^="${pointer}/"]`);

export function unfoldAround(place) {
  for (let fold = place.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

function reveal(place) {
  unfoldAround(place);
  (place.querySelector("input, select, textarea") ?? place).focus();
}

/** There is no button if the view has no such field, or if the message stands at that field already. */
export function Reveal({ message: { detail, pointer: own } }) {
  const found = useSignal(/** @type {[RegExp, string, string] | undefined} */ (undefined));
  // A form has no fields until the schema has come.
  const hasFields = Boolean(openapi.value);
  useEffect(() => {
    if (!hasFields) return;
    found.value = ASKED_FOR.find(([words, pointer]) => words.test(detail) && pointer !== own && placeOf(pointer));
  });
  const [, pointer, label] = found.value ?? [];
  return label && [" ", button(label, () => reveal(placeOf(pointer)), { class: "quiet" })];
}
