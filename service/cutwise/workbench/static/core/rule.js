// The rule on show: the best one or, once a threshold is moved, the user's own. Every card derives from it.

import { post } from "../lib/api.js";
import { roundedWriter } from "../lib/numbers.js";
import { movedTerms, unfixed, withRule } from "../lib/rules.js";
import { Answer } from "./answer.js";
import { signal } from "./preact.js";

/** @typedef {{problem: any, solution: any, [more: string]: any}} Solved */

/** @returns {Promise<Solved>} */
export const solved = async (problem) => ({ problem, solution: await post("v1/solve", problem) });

/** @extends {Answer<any, Solved>} */
export class Rule extends Answer {
  /** @type {import("./preact.js").Signal<number[]>} The ends of the readings, as last charted. */
  ends = signal([]);

  /**
   * @param {import("./work.js").Work} work
   * @param {Answer<any, Solved>} best
   * @param {(problem: any) => Promise<Solved>} judge Answers for the problem with moved thresholds.
   */
  constructor(work, best, judge = solved) {
    const question = () => {
      const moved = work.state.$moved;
      if (!moved || !best.value?.solution) return undefined;
      const problem = withRule(best.value.problem, best.value.solution, moved.thresholds);
      return { problem, request: work.request.value, moved };
    };
    const ask = async ({ problem, request, moved }) => ({
      ...(await judge(problem)),
      moved,
      chosenFor: request.criterion,
    });
    super(question, ask, best);
    this.work = work;
    this.best = best;
  }

  /** If it is the user's own, it has `moved`, and the criterion that the best one was `chosenFor`. */
  get value() {
    return super.value ?? this.best.value;
  }

  /** The problem that is being solved, where that is known already, so that its chart need not wait. */
  get comingProblem() {
    if (this.best.isCurrent) return (this.question ?? this.best.value)?.problem;
    return this.best.question?.classes ? this.best.question : undefined;
  }

  /** Where the thresholds stand now, which the value may not have caught up with. */
  get thresholds() {
    return this.work.state.$moved?.thresholds ?? this.best.value?.solution.thresholds;
  }

  /** `range` is the chart's, which must hold still during a drag. */
  move(/** @type {number[]} */ thresholds, range) {
    this.work.root.at("$moved").adjust({ thresholds, range });
  }

  /** The work's request, held to the moved thresholds. It still says what the best ones were chosen for. */
  async movedRequest() {
    const shown = await this.current();
    const request = this.work.request.value;
    if (!shown?.moved) return request;
    const chosen_for = unfixed(request).criterion;
    const terms = movedTerms(shown.problem);
    return { ...request, ...terms, criterion: { ...terms.criterion, chosen_for } };
  }

  putBack() {
    if (this.work.state.$moved) this.work.root.at("$moved").set(undefined);
  }

  /** Writes a threshold for a headline. */
  get rounded() {
    return roundedWriter([...(this.value?.solution.thresholds ?? []), ...this.ends.value], this.value);
  }
}
