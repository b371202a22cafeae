// Choosing a file's columns: the measurements, the true class, and what else is known of each case.

import { html } from "../../core/preact.js";
import { checkbox, Select, textChoices } from "../../forms/controls.js";
import { field, fields, group, more } from "../../forms/form.js";
import { count } from "../../lib/numbers.js";
import { identified } from "../../model/terms.js";
import { button, hint } from "../../ui/elements.js";
import { withColumns } from "./carry.js";
import { columnNamed, freeColumns, holdsNames, holdsNumbers, namesOf, valuesIn } from "./guess.js";
import { canRank, isRanking } from "./ranking.js";
import { textColumnFields } from "./texts.js";
import { isMixture, withClassesInDoubt, withLabel, work } from "./work.js";

const { root } = work;
const NO_LABELS = { isUnlabelled: true };

const except = (names, unwanted) => names?.filter((name) => name !== unwanted);

const change = (state, contents) => work.set(withColumns(work.state, state, contents));

/** Lets the rows without a class join the fit. The rarest class among a few labels need not be the one to detect. */
export function takeUnlabelled(contents) {
  const { state } = work;
  const found = valuesIn(contents, state.label) ?? [];
  const classes = state.classes.length ? state.classes : identified(found.length > 1 ? found : [...found, "other"]);
  change({ ...state, classes, detected: undefined, use_unlabelled: true }, contents);
}

export function columnFields(contents) {
  const { sheets, sheet, rows, columns } = contents;
  const { state } = work;
  const { label, features = [] } = state;
  const [first, ...further] = features;
  // The stake may be a measurement too.
  const usable = freeColumns(contents, { ...state, stake: undefined }).filter(
    (column) => holdsNumbers(column) || holdsNames(column, rows) || features.includes(column.name),
  );
  const measure = (names) => change({ ...state, features: names }, contents);
  const relabel = (name) =>
    change({ ...withLabel(state, name === NO_LABELS ? undefined : name), features: except(features, name) }, contents);
  const choice = (title, key, choices, properties) =>
    field(title, Select, root.at(key), { choices, required: true, width: "wide", ...properties });
  const furtherChoices = except(namesOf(usable), first).map((name) =>
    checkbox(name, features.includes(name), (on) => measure(on ? [...features, name] : except(features, name))),
  );
  const labelled = columnNamed(columns, label);
  const toggleRanking = () => isRanking.set(isRanking.value ? undefined : true);
  return group(
    "Columns",
    null,
    hint(`${count(rows)} rows. Check that these are the columns you mean.`),
    fields(
      sheets.length > 1 && choice("Sheet", "sheet", textChoices(sheets), { chosen: sheet, width: "whole" }),
      choice("Measurement", "features", textChoices(namesOf(usable)), {
        chosen: first,
        onChoose: (name) => measure([name, ...except(further, name)]),
      }),
      choice("True class", "label", [...textChoices(namesOf(columns)), [NO_LABELS, "(not known)"]], {
        chosen: state.isUnlabelled ? NO_LABELS : label,
        onChoose: relabel,
      }),
    ),
    !columns.some(holdsNumbers) && !first && hint("No column holds numbers. Check “How to read the file”, below."),
    canRank() &&
      html`<div>${button(isRanking.value ? "Close the ranking" : "Rank the measurements", toggleRanking)}</div>`,
    spellingField(labelled),
    (labelled?.missing > 0 || state.use_unlabelled) &&
      checkbox(
        `Also use the rows without a class (${count(labelled?.missing ?? 0)})`,
        Boolean(state.use_unlabelled),
        (on) => (on ? takeUnlabelled(contents) : change(withClassesInDoubt(state), contents)),
      ),
    furtherChoices.length > 0 &&
      more("Combine with other measurements", further.length, html`<div class="checks">${furtherChoices}</div>`),
    textColumnFields(contents),
    roleFields(contents),
  );
}

function roleFields(contents) {
  const { state } = work;
  const role = (key, label, help, isFit) => {
    const free = freeColumns(contents, { ...state, [key]: undefined });
    const names = namesOf(free.filter((column) => isFit(column) || column.name === state[key]));
    const features = (name) => (key === "stake" ? state.features : except(state.features, name));
    const onChoose = (name) => change({ ...state, [key]: name, features: features(name) }, contents);
    const choices = [[undefined, "–"], ...textChoices(names)];
    return fields(field(label, Select, root.at(key), { choices, onChoose, width: "whole" }), hint(help));
  };
  const repeats = ({ distinct }) => distinct?.length !== contents.rows;
  return more(
    "Segments, stakes, clusters and counts",
    state.segment ?? state.stake ?? state.cluster ?? state.weight,
    role("segment", "Segment", "Each country, line or age group gets a cutoff of its own.", repeats),
    role("stake", "Stake", "An amount that makes a mistake dearer, such as a payment’s size.", holdsNumbers),
    role("cluster", "Cluster", "The patient or batch, where several rows come from one.", repeats),
    role("weight", "Count", "How many cases each row stands for.", holdsNumbers),
  );
}

/** The API joins labels that differ in case only once the classes are named. */
function spellingField(column) {
  const commonestLast = (column?.distinct ?? []).toSorted((a, b) => a.count - b.count).map(({ value }) => value.trim());
  const classes = [...new Map(commonestLast.map((name) => [name.toLowerCase(), name])).values()].sort();
  if (classes.length === new Set(commonestLast).size || isMixture(work.state)) return null;
  const toggle = (on) => work.set({ ...withClassesInDoubt(work.state), spellings: on ? classes : undefined });
  return checkbox("Ignore capitals in the class names", Boolean(work.state.spellings), toggle);
}
