// A stored version as facts in plain words, each under a label that is the same in every version.

import { isObject } from "../../core/json.js";
import { exactWriter, number } from "../../lib/numbers.js";
import { inWords, midSentence } from "../../lib/words.js";
import { limitInWords } from "../../model/limits.js";
import { actionsOf, identified, payoff, termsFrom } from "../../model/terms.js";
import { KINDS } from "../network/nodes.js";

const DIGITS = 6;
const ITEMS_LISTED = 8;
const LONGEST_EXACT = 200;
/** What has facts of its own, in a problem or a tolerance. */
const TOLD_APART = /^(classes|segments|nodes|actions|costs|utilities|costs_per_stake|criterion)$/;

/** @typedef {[label: string, words: string]} Fact */

/** Writes a version's facts, either rounded or with every digit. */
class Teller {
  constructor(isExact = false) {
    this.isExact = isExact;
  }

  isCounted = (value) => Array.isArray(value) && value.length > ITEMS_LISTED && !this.isExact;

  words = (value) => {
    if (typeof value === "number") return this.isExact ? String(value) : number(value, DIGITS);
    if (Array.isArray(value)) {
      if (this.isCounted(value)) return `${value.length} entries`;
      return value.map((item) => (item instanceof Object ? `(${this.words(item)})` : this.words(item))).join(", ");
    }
    if (!isObject(value)) return value === true ? "yes" : value === false ? "no" : String(value ?? "none");
    const { family, type, ...rest } = value;
    const stated = Object.entries(rest).filter(([, inner]) => inner !== null);
    const part = ([key, inner]) =>
      this.isCounted(inner)
        ? `${inner.length} ${midSentence(key)}`
        : `${midSentence(key)} ${isObject(inner) ? `(${this.words(inner)})` : this.words(inner)}`;
    const kind = family ?? type;
    return [kind && inWords(kind), stated.map(part).join(", ")].filter(Boolean).join(": ");
  };

  /** Its cutoffs are never merely rounded: as written, each gets the action written beside it. */
  regions(regions, problem) {
    const write = this.isExact ? String : exactWriter({ problem });
    const start = ({ lower, upper }) =>
      lower !== null ? `from ${write(lower)}` : upper === null ? "always" : `below ${write(upper)}`;
    return regions.map((region) => `${region.action} ${start(region)}`).join("; ");
  }

  /** @returns {Fact[]} What the rule does, and what it promises. */
  outcome({ problem, solution }) {
    const {
      regions,
      segments,
      policies,
      expected_utility: utility,
      error_rate: errors,
      rules_by_stake: byStake,
    } = solution;
    const policy = ([decision, entries]) =>
      entries.map(({ given, action, regions, readings, problem }) => [
        `“${decision}”${Object.entries(given)
          .map(([node, state], at) => `${at ? " and" : " when"} ${node} is ${state}`)
          .join("")}`,
        action ??
          (regions?.length
            ? this.regions(regions, problem)
            : `by ${readings.map((name) => `“${name}”`).join(" and ")} together`),
      ]);
    const inSegment = ([name, own]) => [
      `The rule in “${name}”`,
      !own.rules_by_stake &&
        this.regions(
          own.regions,
          problem.segments.find((each) => each.name === name),
        ),
    ];
    return [
      ["The rule", regions && !byStake && this.regions(regions, problem)],
      ...Object.entries(segments ?? {}).map(inSegment),
      ...Object.entries(policies ?? {}).flatMap(policy),
      [`Expected ${utility > 0 ? "gain" : "cost"} per case`, this.words(Math.abs(utility))],
      ["Error rate", errors !== undefined && `${this.words(100 * errors)}%`],
    ];
  }

  /** @returns {Fact[]} */
  classes(classes, priors, where = "") {
    return classes.flatMap(({ name, distribution }) => [
      [`Prior of “${name}”${where}`, `${this.words(100 * priors[name])}%`],
      [`Readings of “${name}”${where}`, this.words(distribution)],
    ]);
  }

  /** @returns {Fact[]} */
  segment({ name, share, classes, ...own }, { priors }) {
    return [
      [`Share of “${name}”`, this.words(share)],
      ...this.classes(classes, priors, ` in “${name}”`),
      ...this.settings(own, ` in “${name}”`, /^$/),
    ];
  }

  /** @returns {Fact[]} Costs, whether they were given by name or by position, and the criterion. */
  terms(request, classNames) {
    const state = termsFrom(request, identified(classNames));
    const cells = (member, action) => [
      [
        `${state.gains ? "Gain" : "Cost"} of “${action.name}” for “${member.name}”`,
        this.words(payoff(state, member.id, action.id)),
      ],
      [
        `Cost per unit of stake of “${action.name}” for “${member.name}”`,
        state.per_stake && this.words(state.per_stake[member.id][action.id]),
      ],
    ];
    const { limits, ...criterion } = request.criterion ?? { type: "expected_utility" };
    return [
      ...state.classes.flatMap((member) => actionsOf(state).flatMap((action) => cells(member, action))),
      ["Criterion", this.words(criterion)],
      ...(limits ?? []).map((limit, index) => [`Limit ${index + 1}`, this.limit(limit)]),
    ];
  }

  limit({ max, max_gap: gap, segment, reserve, ...limit }) {
    const { among, event } = limitInWords(limit);
    const [share, where] = [`${this.words(100 * (max ?? gap))}%`, segment ? ` in “${segment}”` : ""];
    if (gap !== undefined && gap !== null)
      return `Segments differ by at most ${share} in how many of ${among} ${event}`;
    return `At most ${share} of ${among}${where} ${event}${reserve ? `, with ${this.words(reserve)} in reserve` : ""}`;
  }

  /** @returns {Fact[]} */
  settings(request, where = "", leftOut = TOLD_APART) {
    const stated = Object.entries(request).filter(([key, value]) => value !== null && !leftOut.test(key));
    return stated.map(([key, value]) => [
      (key === "noise_sd" ? "SD of the gauge’s error" : inWords(key)) + where,
      this.words(value),
    ]);
  }

  /** @returns {Fact[]} A node, and each row of its table. */
  node({ name, type, states, parents, table }, nodes) {
    const rows = (cells, /** @type {string[]} */ [parent, ...others], label) => {
      const own = nodes.find((each) => each.name === parent)?.states;
      if (cells === null) return [[label, "not measured"]];
      if (!own) return [[label, this.words(cells)]];
      return own.flatMap((state, at) => rows(cells[at], others, `${label}, given ${parent} ${state}`));
    };
    return [
      [
        `Node “${name}”`,
        this.words({ type: KINDS[type], states: states ?? null, depends_on: parents?.length ? parents : null }),
      ],
      ...(table === undefined || table === null ? [] : rows(table, parents ?? [], `Table of “${name}”`)),
    ];
  }

  /** @returns {Fact[]} A tolerance stands for the classes or nodes that were derived from it. */
  inputs({ problem, solution, tolerance }) {
    if (tolerance) {
      const costs = tolerance.costs ?? (tolerance.utilities ? undefined : EQUAL_COSTS);
      const request = { ...tolerance, costs, actions: tolerance.actions ?? ["accept", "reject"] };
      return [...this.settings(tolerance), ...this.terms(request, Object.keys(EQUAL_COSTS))];
    }
    if (problem.nodes) return problem.nodes.flatMap((node) => this.node(node, problem.nodes));
    return [
      ...this.classes(problem.classes ?? [], solution.priors),
      ...(problem.segments ?? []).flatMap((segment) => this.segment(segment, solution.segments[segment.name])),
      ...this.terms(problem, solution.classes),
      ...this.settings(problem),
    ];
  }

  all(version) {
    return new Map([...this.outcome(version), ...this.inputs(version)].filter(([, words]) => words));
  }
}

const EQUAL_COSTS = { conforming: { reject: 1 }, nonconforming: { accept: 1 } };

export const ROUNDED = new Teller();
const EXACT = new Teller(true);

/** @returns {[label: string, before?: string, after?: string][]} The facts that differ, in digits enough to show it. */
export function differences(before, after) {
  const [rounded, exact] = [ROUNDED, EXACT].map((teller) => [before, after].map((version) => teller.all(version)));
  const labels = new Set([...exact[1].keys(), ...exact[0].keys()]);
  return [...labels].flatMap((label) => {
    const [[was, is], [wasExactly, isExactly]] = [rounded, exact].map((pair) => pair.map((facts) => facts.get(label)));
    if (wasExactly === isExactly) return [];
    if (was !== is) return [[label, was, is]];
    const isShort = `${wasExactly}${isExactly}`.length < LONGEST_EXACT;
    return [isShort ? [label, wasExactly, isExactly] : [label, was, `${is}, with other values`]];
  });
}
