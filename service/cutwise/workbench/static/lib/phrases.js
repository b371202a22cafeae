// The service speaks to programmers. These are its turns of phrase that need more than a field's label put in.
//
// Each is a pattern, and the page's words for it. By then, whatever the message quotes stands as a token: Q matches one.

import { exactPercent } from "./numbers.js";

const Q = "\uE000\\d+\uE001";

/** Fields and choices of one word, which only their place in a sentence tells from plain English. */
const FIELD = "order|truncate|bootstrap|folds|holdout|guarantee|shrinkage|encoding|decimal|sheet|basis|flows";
const MODEL = "auto|empirical|kde|histogram|lda|qda|piecewise|independent|minimax|youden";

/** What leads up to a limit's figure, which the page writes as a percentage. */
const BEFORE_A_SHARE =
  "(?:No rule (?:keeps|reaches)|(?:cannot|to) guarantee) .*(?:within|a [a-z]+ of|of at most|reached is|promise|probability)";

/** @type {[pattern: string, words: any][]} A name between backticks then becomes its label. */
const TABLE = [
  // The store.
  [
    "[Tt]he classifier (Q) (.*), which If-Match.*",
    "Someone has changed $1 meanwhile: it $2. Look at it, then try again.",
  ],
  ["There is no classifier (Q)\\..*", "No rule is saved as $1. Check the name, in which capitals count."],
  ["The classifier (Q) is retired\\..*", "$1 has been deleted. Restore it under “Saved rules”."],
  ["The classifier (Q) has no version (\\d+)\\..*", "$1 has no version $2. Choose one from its list."],
  ["cannot name a classifier", "cannot name a rule"],
  [" Download its decisions and outcomes from /decisions.*", " Download its decisions instead."],
  ["is a network, which can classify and be queried\\..*", "is a network, for which this is not offered."],
  [" To move, store this advice's problem\\.", ""],
  ["no longer fit the stored problem", "no longer fit what the rule assumes"],
  ["agree with the stored problem", "agree with what the rule assumes"],
  ["even if the verdict is keep", "even if the advice is to keep it"],
  ["id and label name the same column\\. Name one each", "The ids and the outcomes need a column each"],
  ["They count only in goodness_of_fit", "They count only in the test of fit"],

  // The server.
  ["This call needs a key\\..*", "This server needs a key. Enter it under “API key”."],
  ["Send a current one", "Enter a current one"],
  ["Send a key from CUTWISE_API_KEY", "Ask for one that allows everything"],
  [" \\(CUTWISE_\\w+(?: is \\d+)?\\)", ""],
  ["raise CUTWISE_\\w+(?: \\(now \\d+\\))?|raise the limit(?=\\.)", "ask whoever runs the server to raise its limit"],
  ["Raise CUTWISE_\\w+", "Ask whoever runs the server to raise its limit"],
  ["\\bSend (fewer|less|a table|CSV)\\b", "Use $1"],
  ["need the extra Q\\..*", "are not installed on this server. Ask whoever runs it."],
  ["This is a network, and this call needs one problem\\..*", "This is a network. Open it under “Network”."],
  [" Send one complete JSON object, in UTF-8\\.", " Give one complete request, as “Download” writes it."],

  // Limits.
  [`(?<=${BEFORE_A_SHARE}) ([01](?:\\.\\d+)?(?:e-\\d+)?)\\b`, (_, share) => ` ${exactPercent(Number(share))}`],
  ["(?:set )?guarantee: false(?: aims| to aim)", "choose “Only aim at them” to aim"],
  ["With guarantee: false", "With “Only aim at them”"],
  ["set (?:max|max_error|min_\\w+) to that", "set the limit to that"],
  ["Raise a max", "Loosen a limit"],
  ["raise max\\b", "loosen the limit"],
  ["P\\(action (Q) given class (Q)\\)", "the share of $2 cases that get $1"],
  ["P\\(class (Q) given action (Q)\\)", "the share of $1 among the cases that get $2"],
  ["P\\(class (Q) and action (Q)\\)", "the share of all cases that are $1 and get $2"],
  ["P\\(action (Q)\\)", "the share of all cases that get $1"],
  ["Give action alone, action with .*", "Choose which cases this limit is about, and what may happen to them."],

  // Rules and fits.
  ["set order to \\[.*\\]", "leave that out"],
  ["Set a fallback_action", "Give the rule an action for missing readings"],
  ["The problem's fallback_action", "An action for missing readings"],
  ["(gets?|gives it) (?:the )?fallback_action", "$1 the action for missing readings"],
  ["(?:the problem's )?valid_range", "the valid range"],
  ["criterion ([a-z]+) takes no account", "criterion `$1` takes no account"],
  [" To count another rule in money, .*", ""],
  ["costs_per_stake", "costs per unit of stake"],
  ["in error_rate", "in the error rate"],
  ["noise_sd", "the gauge's SD"],
  ["(give|as) retest_cost", "$1 the cost of a retest"],
  ["(With|or|remove) retest_cost", "$1 the retest"],
  ["(?:set|remove) use_unlabelled", "change “Also use the rows without a class”"],
  ["with use_unlabelled", "with rows that have no class"],
  ["(?:test them with|use) validate on", "test it on"],
  ["To count the money, validate or fit with stakes", "To count the money, fit it to rows with stakes"],
  ["So (?:the problem's|its) criterion states", "So the rule is fixed as"],
  [" Name others in vary\\.", ""],
  [" Name it in positive\\.", " Choose it under “Class to detect”."],
  ["Name the column of true classes in label", "Choose the column of true classes"],
  ["Name the measurement's column in features, from", "Choose the measurement's column from"],
  ["List one of them in `classes` to merge them.*", "Use one spelling, or tick “Ignore capitals in the class names”."],
  [", or list (?:both|the names|them all) in (?:classes|categories)[^.]*", ""],
  ["If it is a class, list all the classes in classes", "If it is a class, give it another name"],
  ["List all the classes in classes", "Name all the classes"],
  ["list them in (?:categories or )?grades", "put them in order as grades"],
  ["^clusters cannot", "Clusters cannot"],
  ["Policies are listed by what they depend on: `given` leaves", "The policy leaves"],
  [" See the solution's regions\\.", " See the table of the rule."],
  ["^lower \\((.*?)\\) must be below upper", "The lower end ($1) must be below the upper"],
  ["^mode \\((.*?)\\) must lie from lower \\((.*?)\\) to upper \\((.*?)\\)", "The mode ($1) must lie from $2 to $3"],
  ["Give lower, upper or both", "Give a lower one, an upper one or both"],
  ["^edges must", "The edges must"],
  ["Add it, as null if it is unknown", "Fill it in"],
  ["Use null for", "Type NA for"],
  ["\\bis null\\b", "is unknown"],

  ["Loosen a limit, or remove a limit", "Loosen a limit, or remove one"],
  ["\\blda, qda\\b", "`lda`, `qda`"],
  ["classes and auto", "classes and `auto`"],
  ["Both folds and holdout are given", "Both folds and a share to hold back are given"],
  ["has no bootstrap\\. Remove it", "takes no resamples. Remove them"],
  ["Give action, not given_action", "Choose cases by their class, not by their action"],
  ["(or|lower) max_gap", "$1 the gap"],
  ["Use validate or the chart Q, or remove .*", "Use the chart of cutoffs by stake."],
  ["Add it, as null if it was not read", "Add it, as NA if it was not read"],
  ["a number or null", "a number or NA"],
  [" without quotes, or null", ""],

  // Networks.
  ["Only one observation can be read", "Only one reading can be taken"],
  ["An observation is continuous", "A reading is continuous"],
  ["or Q or Q for a sample", "or `kde` or `histogram` for a sample"],
  ["is an observation, ", "is a reading, "],
  ["Add the earlier one to the parents of the later one", "Draw a link from the earlier to the later"],
  [
    "each has the next as a parent, .*",
    "each depends on the next, and the last on the first. Remove one of those links.",
  ],
  ["(?<=over |Use |from |one of )(?:its|those|these) parents", "the nodes that link to it"],
  ["contexts in one decision's policy", "rows in one decision’s policy"],

  // Separators.
  ["^(feed|fines|coarse) (is|adds) ", "`$1` $2 "],
  ["^flows needs two of .*", "Give the flows of two streams, or of none."],

  // Files.
  ["\\bshift_jis\\b", "Shift-JIS"],
  ["with null only at", "with an open end only at"],
  ["the edge 0 or null", "the pan or the open top class"],
  [", and no sizes field", ""],
  ["Set decimal to Q for (.*?), or to Q for (.*)\\.$", "Choose the decimal mark that makes it $1 or $2."],
  ["Set sheet for another", "Choose another under “Sheet”"],
  ["Name one as sheet", "Unhide one"],
  ["[Ll]eave format out(?:, for CSV)?", "save the file as CSV"],
  [" with (?:the fields? [a-z]+(?: and [a-z]+)?|th(?:at|ose) fields?)(?=[.,])", ""],
  ["; `sizes` sets another", ""],

  [`\\b([Ss]et|[Rr]emove|[Rr]aise|widen|[Bb]oth) (${FIELD})\\b`, "$1 `$2`"],
  [`\\b([Uu]se|model|as|with|or|;|family) (${MODEL})\\b`, "$1 `$2`"],
];

export const PHRASES = TABLE.map(([pattern, words]) => ({
  pattern: new RegExp(pattern.replaceAll("Q", Q), "gs"),
  words,
}));
