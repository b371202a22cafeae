// The API's names and messages, in the page's words.

import { PHRASES } from "./phrases.js";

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
    bootstrap: "Resamples for the interval",
    folds: "Folds of the validation",
    holdout: "Share to hold back",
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

/** The same, for the middle of a sentence. */
export function midSentence(/** @type {string} */ name) {
  const words = inWords(name);
  return /^[A-Z][a-z]/.test(words) ? words[0].toLowerCase() + words.slice(1) : words;
}

const QUOTED = /(?<!\w)'[^']*'|"[^"]*"|“[^”]*”/g;
const QUOTED_NAME = /(?<=\b(?:[Tt]he (?:field|chart|criterion|model|order)|Try) )'([a-z_]+)'/g;
const BARE_NAME = /`(\w+)`|(?<![\w./])([a-z]+(?:_[a-z]+)+)(?!\w|\.\w)/g;
const labelOf = (_, name, other) => `“${inWords(name ?? other)}”`;

/** A message with fields named as the page labels them. What else is in quotes is the user's own, and stays. */
export function inPageWords(/** @type {string} */ detail) {
  const quotes = [];
  const masked = detail
    .replace(QUOTED_NAME, labelOf)
    .replace(QUOTED, (quote) => `\uE000${quotes.push(quote) - 1}\uE001`);
  const text = PHRASES.reduce((said, { pattern, words }) => said.replace(pattern, words), masked)
    .replace(BARE_NAME, labelOf)
    // A phrase that was put in may start a sentence, even the first.
    .replace(/(?<=^|\. )(?:the|choose|save) /g, (word) => word[0].toUpperCase() + word.slice(1));
  return text.replace(/\uE000(\d+)\uE001/g, (_, index) => quotes[index]);
}
