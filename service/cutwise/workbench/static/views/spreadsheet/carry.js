// How the settings carry over to other columns, or to another file.

import { same } from "../../core/json.js";
import { guessFeatures, guessLabel, has, valuesIn } from "./guess.js";
import { isMixture, ROLES, readingOf, withClassesInDoubt, withoutClasses } from "./work.js";

/** The kinds of fit that differ in their models, or in whether a cutoff gets an interval. */
function kindOf(state) {
  if (isMixture(state)) return "mixture";
  return state.features?.length > 1 ? "score" : state.features?.length ? "reading" : "none";
}

/** The state after a change of columns. Only a single cutoff on one reading is resampled unasked. */
export function withColumns(before, state, { rows }) {
  const hasOneCutoff = (each) => kindOf(each) !== "score" && !each.segment && !each.stake;
  const isOtherKind = kindOf(state) !== kindOf(before);
  const resamples = hasOneCutoff(state) ? (rows > 1e6 || isMixture(state) ? 100 : 500) : undefined;
  return {
    ...state,
    ...(isOtherKind && { model: isMixture(state) ? "normal" : undefined }),
    ...((isOtherKind || hasOneCutoff(state) !== hasOneCutoff(before)) && { bootstrap: resamples }),
  };
}

/**
 * The state for a file that has been read anew: the earlier one, for as far as it still fits. `lost` names the rest.
 * `isGuessed` says that the measurement is not the earlier one.
 */
export function carriedOver(state, contents) {
  const { label, features = [] } = state;
  const isLost = (name) => !has(contents, [name]);
  const lost = [...features, ...ROLES.map((role) => state[role])].filter(isLost);
  const left = features.filter((name) => !isLost(name));
  const hasLabel = label !== undefined && !isLost(label);
  if (!hasLabel && !left.length) {
    const fresh = { ...withoutClasses(readingOf(state)), $file: state.$file, label: guessLabel(contents) };
    const guessed = withColumns({}, { ...fresh, features: guessFeatures(contents, fresh) }, contents);
    return { state: guessed, lost, isGuessed: true };
  }
  const roles = Object.fromEntries(ROLES.filter((role) => isLost(state[role])).map((role) => [role, undefined]));
  const relisted = (text) =>
    text.isOrdered ? text : { ...text, names: valuesIn(contents, text.column) ?? text.names };
  const others = contents.columns.filter(({ name }) => !left.includes(name));
  const kept = {
    ...state,
    ...roles,
    ...(isLost(label) && { label: guessLabel({ ...contents, columns: others }) }),
    features: left.length ? left : guessFeatures(contents, state),
    texts: state.texts?.map(relisted),
  };
  const hasSameClasses = isMixture(state) || !state.labels || same(state.labels, valuesIn(contents, kept.label));
  const carried = withColumns(state, hasSameClasses ? kept : withClassesInDoubt(kept), contents);
  return { state: carried, lost, isGuessed: !left.length };
}
