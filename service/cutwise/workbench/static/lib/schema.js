// The OpenAPI schema, which is where the page learns of families, criteria, models and dialects.

import { Answer } from "../core/answer.js";
import { signal } from "../core/preact.js";
import { get } from "./api.js";
import { inWords } from "./words.js";

const LONGEST_WAIT_MS = 700;
const isWanted = signal(false);

/** The functions below need its value. */
export const openapi = new Answer(() => (isWanted.value ? "openapi.json" : undefined), get);

/** A new server takes a while over its schema, so the page asks for its first chart first. */
export function loadSchema() {
  isWanted.value = true;
  return openapi.current();
}
setTimeout(loadSchema, LONGEST_WAIT_MS);

export function requestSchema(path) {
  return resolved(Object.values(openapi.value.paths[path].post.requestBody.content)[0].schema);
}

export function distributionSchema() {
  return resolved(resolved(requestSchema("/v1/solve").properties.classes.items).properties.distribution);
}

export function ruleNamePattern() {
  const { parameters } = openapi.value.paths["/v1/classifiers/{name}"].put;
  return new RegExp(parameters.find(({ name }) => name === "name").schema.pattern);
}

/** The schema itself, past references and past "or null". */
export function resolved(schema) {
  const { $ref, anyOf, ...own } = schema;
  if ($ref) return { ...resolved(openapi.value.components.schemas[$ref.split("/").pop()]), ...own };
  const present = anyOf?.filter((choice) => choice.type !== "null");
  return present?.length === 1 ? { ...resolved(present[0]), ...own } : schema;
}

/** The members of a tagged union, by their tag. */
export function variants(schema) {
  const tag = schema.discriminator.propertyName;
  const members = schema.oneOf.map(resolved);
  return new Map(members.map((member) => [member.properties[tag].const, member]));
}

/** Every value that a schema lists by name. */
export function namedValues(schema) {
  const own = resolved(schema);
  return own.enum ?? (own.const ? [own.const] : (own.anyOf ?? []).flatMap(namedValues));
}

/** The start of a description, with fields named as the page labels them. */
export function summary(schema) {
  const firstParagraph = schema.description?.split("\n\n")[0];
  return firstParagraph?.replace(/`(\w+)`/g, (_, name) => `“${inWords(name)}”`).replaceAll("`", "");
}
