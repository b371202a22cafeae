// Comparing and combining JSON values.

export const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

const byName = (_, value) =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** Like `same`, whatever the order of the fields. */
export const alike = (a, b) => JSON.stringify(a, byName) === JSON.stringify(b, byName);

/** The value without the fields that `isUnwanted` picks by name, at any depth. */
export function without(value, isUnwanted) {
  if (Array.isArray(value)) return value.map((item) => without(item, isUnwanted));
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([key]) => !isUnwanted(key));
  return Object.fromEntries(kept.map(([key, inner]) => [key, without(inner, isUnwanted)]));
}

/** A three-way merge: the changes from `base` to each of the others. Where both changed one value, `ours` wins. */
export function merged(base, ours, theirs) {
  if (same(base, ours)) return theirs;
  if (same(base, theirs)) return ours;
  const all = [base, ours, theirs];
  const at = (key) => merged(base[key], ours[key], theirs[key]);
  if (all.every(isObject)) return Object.fromEntries(Object.keys({ ...ours, ...theirs }).map((key) => [key, at(key)]));
  const linesUp = all.every((each) => Array.isArray(each) && each.length === base.length);
  return linesUp ? base.map((_, index) => at(index)) : ours;
}
