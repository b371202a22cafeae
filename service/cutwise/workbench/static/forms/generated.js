// Fields made from the schema. `names` holds the classes and actions that a field may refer to.

import { same } from "../core/json.js";
import { html } from "../core/preact.js";
import { namedValues, resolved, summary, variants } from "../lib/schema.js";
import { inWords } from "../lib/words.js";
import { alike, momentsOf } from "../model/moments.js";
import { REFERS_TO } from "../model/terms.js";
import { hint } from "../ui/elements.js";
import {
  addButton,
  NumberInput,
  NumbersInput,
  namedChoices,
  PercentInput,
  removeButton,
  Select,
  ShareInput,
  TextInput,
} from "./controls.js";
import { Box, field, fields, group, more } from "./form.js";

/** The fields called `keys` of the object at `slot`. */
export function generated(schema, slot, keys, names) {
  const required = (key) => Boolean(schema.required?.includes(key));
  return keys.map((key) => anyField(inWords(key), schema.properties[key], slot.at(key), names, required(key)));
}

const referredTo = (slot, names) => names?.[REFERS_TO[slot.path.findLast((key) => typeof key === "string")]];

export function anyField(label, reference, slot, names, required = true) {
  const schema = resolved(reference);
  const title = summary(schema);
  if (schema.discriminator) return group(label, slot, union(schema, slot));
  if (schema.type === "array") return list(label, schema, slot, names);
  if (schema.properties) {
    const inside = fields(generated(schema, slot, Object.keys(schema.properties), names));
    const hasChoices = (schema.required?.length ?? 0) < Object.keys(schema.properties).length;
    if (required) return group(label, slot, hasChoices && hint(title), inside);
    return html`<${Box} class="whole" slot=${slot}>${more(label, slot.value, hint(title), inside)}<//>`;
  }
  const named = referredTo(slot, names);
  if (named) {
    const choices = [...(required ? [] : [[undefined, "–"]]), ...namedChoices(named)];
    return field(label, Select, slot, { choices, required: required || Boolean(slot.value), width: "wide" });
  }
  if (namedValues(schema).length) {
    const choices = namedValues(schema).map((value) => [value, inWords(value)]);
    if (!required && !schema.default) choices.unshift([undefined, "Default"]);
    const chosen = slot.value ?? schema.default ?? undefined;
    return field(label, Select, slot, { choices, chosen, title, width: "wide" });
  }
  const isShare = (schema.maximum ?? schema.exclusiveMaximum) <= 1;
  const share = names ? PercentInput : ShareInput;
  const input = schema.type === "string" ? TextInput : isShare ? share : NumberInput;
  return field(label, input, slot, { title, required, placeholder: String(schema.default ?? "") });
}

/**
 * The value of a union once its member `name` is chosen. `$tried` keeps the members looked at before, so that looking
 * at another loses nothing. A new family takes the mean and spread of the last one that the user edited.
 */
export function switched({ $tried = {}, ...current }, tag, name, fresh) {
  const isNewBasis = momentsOf(current) && !same($tried[current[tag]], current);
  const kept = Object.entries($tried).filter(([, value]) => !(isNewBasis && momentsOf(value)));
  const tried = { ...Object.fromEntries(kept), [current[tag]]: current };
  const value = tried[name] ?? alike(Object.values(tried).find(momentsOf), name) ?? { ...fresh(), [tag]: name };
  return { ...value, $tried: { ...tried, [name]: value } };
}

/** A choice of family, and the chosen one's own fields. */
export function union(schema, slot, label = inWords(schema.discriminator.propertyName)) {
  const tag = schema.discriminator.propertyName;
  const members = variants(schema);
  const chosen = slot.value?.[tag] ?? members.keys().next().value;
  const onChoose = (name) =>
    slot.set(switched({ [tag]: chosen, ...slot.value }, tag, name, () => startingValue(members.get(name))));
  const choices = [...members.keys()].map((name) => [name, inWords(name)]);
  const member = members.get(chosen);
  const keys = Object.keys(member?.properties ?? {}).filter((key) => key !== tag);
  const isSection = (key) => Number(Boolean(resolved(member.properties[key]).properties));
  keys.sort((a, b) => isSection(a) - isSection(b));
  return html`<${Box} class="fields" slot=${slot}>
    ${field(label, Select, slot.at(tag), { choices, chosen, onChoose, width: "wide" })}${generated(member, slot, keys)}
  <//>`;
}

function list(label, schema, slot, names) {
  const item = resolved(schema.items);
  if (item.type === "number") return field(label, NumbersInput, slot, { title: summary(schema), width: "whole" });
  const one = label.replace(/s$/, "");
  const fresh = () => referredTo(slot, names)?.[0].id ?? slot.value?.at(-1) ?? startingValue(item);
  return listOf(one, slot, (entry, index) => anyField(`${one} ${index + 1}`, item, entry, names), fresh);
}

/** A list whose items can be added and removed. `one` is what an item is called. */
export function listOf(one, slot, itemFields, fresh) {
  const values = slot.value ?? [];
  const remove = (index) => () => slot.set(values.length > 1 ? values.toSpliced(index, 1) : undefined);
  const row = (_, index) =>
    html`<div class="item">
      ${itemFields(slot.at(index), index)}${removeButton(`Remove ${one.toLowerCase()} ${index + 1}`, remove(index))}
    </div>`;
  return html`<${Box} class="whole entries" slot=${slot}>
    ${values.map(row)}${addButton(`Add ${one.toLowerCase()}`, () => slot.set([...values, fresh()]))}
  <//>`;
}

/** The schema's example or, without one, the least that it requires. */
export function startingValue(schema) {
  if (schema.discriminator) return startingValue(variants(schema).values().next().value);
  if (schema.type === "array") return [];
  if (schema.type === "string") return "";
  if (schema.type === "number") return 1;
  const start = (key) => [key, startingValue(resolved(schema.properties[key]))];
  return schema.examples?.[0] ?? Object.fromEntries((schema.required ?? []).map(start));
}
