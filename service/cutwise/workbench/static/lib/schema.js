// The OpenAPI schema, which is where the page learns of families, criteria, models and dialects.

import { get } from "./api.js";

let openapi = null;

export async function loadSchema() {
  openapi ??= await get("openapi.json");
}

export function requestSchema(path) {
  return resolved(Object.values(openapi.paths[path].post.requestBody.content)[0].schema);
}

export function distributionSchema() {
  return resolved(resolved(requestSchema("/v1/solve").properties.classes.items).properties.distribution);
}

export function ruleNamePattern() {
  const { parameters } = openapi.paths["/v1/classifiers/{name}"].put;
  return new RegExp(parameters.find(({ name }) => name === "name").schema.pattern);
}

/** The schema itself, past references and past "or null". */
export function resolved(schema) {
  const { $ref, anyOf, ...own } = schema;
  if ($ref) return { ...resolved(openapi.components.schemas[$ref.split("/").pop()]), ...own };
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

const SPELT_OUT = new Map(
  Object.entries({
    sd: "SD",
    df: "degrees of freedom",
    kde: "kernel density",
    mcc: "Matthews correlation",
    pearson: "Pearson",
    bayes: "Bayes",
    lda: "linear discriminant",
    qda: "quadratic discriminant",
  }),
);

/** A field's or a choice's name, in words. */
export function inWords(name) {
  const words = name
    .split("_")
    .map((word) => SPELT_OUT.get(word) ?? word)
    .join(" ");
  return words[0].toUpperCase() + words.slice(1);
}
