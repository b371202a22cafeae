// The API's names and messages, in the page's words.

const SPELT_OUT = new Map(
  Object.entries({
    sd: "SD",
    df: "degrees of freedom",
    kde: "kernel density",
    pearson: "Pearson",
    bayes: "Bayes",
    lda: "linear discriminant",
    qda: "quadratic discriminant",
  }),
);

/** Fields and choices whose labels are not simply their names. */
const LABELS = new Map(
  Object.entries({
    expected_utility: "Lowest cost",
    neyman_pearson: "Miss at most a share of one class",
    precision: "Be right in a share of the alarms",
    rule_in_out: "Rule in and rule out, with a grey zone",
    equal_error: "Equal error rates",
    balanced_cost: "Equal cost of both errors",
    minimax: "Safest when the priors are unknown",
    youden: "Most sensitivity plus specificity (Youden)",
    f_beta: "Best F score",
    mcc: "Best Matthews correlation",
    closest_top_left: "Nearest the ROC curve’s corner",
    fixed: "Cutoffs of my own",
    max_error: "Miss at most",
    min_precision: "Alarms that are right, at least",
    min_sensitivity: "Sensitivity, at least",
    min_specificity: "Specificity, at least",
    positive: "Class to detect",
    abstain_cost: "Cost of abstaining",
    noise_sd: "SD of its error",
  }),
);

/** A field's or a choice's name, in words. */
export function inWords(/** @type {string} */ name) {
  const words = name
    .split("_")
    .map((word) => SPELT_OUT.get(word) ?? word)
    .join(" ");
  return LABELS.get(name) ?? words[0].toUpperCase() + words.slice(1);
}

/** A message with fields named as the page labels them. What is in quotes is the user's own, and stays. */
export function inPageWords(/** @type {string} */ detail) {
  const quotedOrField = /(?<!\w)'[^']*'|"[^"]*"|“[^”]*”|(?<![\w./])([a-z]+(?:_[a-z]+)+)(?!\w|\.\w)/g;
  return detail.replace(quotedOrField, (whole, field) => (field ? `“${inWords(field)}”` : whole));
}
