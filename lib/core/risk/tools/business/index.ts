import { wordSet } from "../../../text/words";
import { HOLD_SCORE, type ToolArgs } from "../../types";
import { DELETES, MESSAGES, MONEY, PAYS, SENDS } from "../../verbs";
import { reachesOf } from "../addresses";
import { type Leaf, textLeaves } from "../arguments";
import { changedPathsOf, type Target, targetHits } from "../files";
import {
  OUTGOING_MESSAGE,
  type ToolCall,
  type ToolHit,
  type ToolJudgement,
  UNKNOWN_TOOL_RULE,
} from "../judgement";
import { running } from "../scripts";
import {
  fieldsOf,
  isPriceField,
  messageHeadline,
  paymentHeadline,
  plainHeadline,
  priceHeadline,
} from "./headlines";
import { hiddenChanges } from "./hidden-changes";
import { type Name, readName } from "./names";

const CONTRACTS = wordSet("contract contracts agreement agreements lease leases deed envelope");
const FILES = wordSet("file files directory dir folder filesystem fs");
const RUNS = wordSet("run exec execute shell bash sh terminal command ssh");

interface Kind {
  hit: ToolHit;
  headline?: (shown: ToolArgs) => string | undefined;
}

function kindsOf(name: Name, args: ToolArgs): Kind[] {
  const does = (verbs: ReadonlySet<string>): boolean => name.verbs.some((verb) => verbs.has(verb));
  const names = (nouns: ReadonlySet<string>): boolean => name.own.some((word) => nouns.has(word));
  const kinds: Kind[] = [];
  if (does(DELETES)) {
    const isContact = name.own.some((word) => /^(?:contact|customer|client|lead)s?$/.test(word));
    const reason = isContact ? "It deletes a contact." : "It deletes something in another system.";
    return [{ hit: { rule: isContact ? "contact_deletion" : "record_deletion", reason, score: 7 } }];
  }
  if (does(PAYS) || names(MONEY)) {
    const hit = {
      rule: "payment",
      reason: "It moves money.",
      score: 8,
      irreversible: "A payment cannot be taken back from here.",
    };
    kinds.push({ hit, headline: (shown) => paymentHeadline(name, shown) });
  }
  if (names(CONTRACTS))
    kinds.push({ hit: { rule: "contract", reason: "It draws up, changes or sends a contract.", score: 6 } });
  // A contract or a purchase states a price, and changes none.
  const price = kinds.length > 0 ? undefined : fieldsOf(args).find(isPriceField);
  if (price || name.own.some((word) => /^(?:re)?pric(?:es?|ing)$/.test(word))) {
    const isEdit = !name.verbs.some((verb) => /^(?:create|add|new|generate|buy|sell|place)$/.test(verb));
    const reason = isEdit ? "It changes a price." : "It sets a price.";
    kinds.push({
      hit: { rule: "price_change", reason, score: 6, argument: price?.[0] },
      headline: (shown) => (isEdit && kinds.length === 1 ? priceHeadline(name, shown) : undefined),
    });
  }
  const posts =
    name.verbs.some((verb) => /^(?:create|add|post|publish)$/.test(verb)) &&
    names(MESSAGES) &&
    !name.own.includes("draft");
  if ((does(SENDS) && !names(MONEY)) || posts) {
    const noun = name.words
      .findLast((word) => /mail$|^(?:comment|tweet)$/.test(word))
      ?.replace(/^(?!e?mail).*mail$/, "mail");
    const isPlain = name.object.every((word) => MESSAGES.has(word) || name.own.at(-1) === name.verbs[0]);
    kinds.push({
      hit: OUTGOING_MESSAGE,
      headline: (shown) => messageHeadline(noun ?? (isPlain ? "message" : name.object.join(" ")), shown),
    });
  }
  return kinds;
}

/** Paths are judged as Hermes's own file tools' are, so that another tool is no way round those rules. */
function targetsOf(name: Name, leaves: Leaf[]): Target[] {
  const changesFiles = !name.isRead && name.words.some((word) => FILES.has(word));
  const change = name.verbs.some((verb) => DELETES.has(verb)) ? "delete" : "write";
  return leaves
    .filter(
      (leaf) =>
        /(?:paths?|^files?|^filename|^source|^destination|^attachments?)$/i.test(leaf.name) &&
        leaf.value !== "",
    )
    .filter(({ value }) => changesFiles || /^[~/]/.test(value) || name.words.some((word) => FILES.has(word)))
    .map(({ argument, value }) => ({ path: value, access: changesFiles ? change : "read", argument }));
}

export function deletes(tool: string): boolean {
  return readName(tool).verbs.some((verb) => DELETES.has(verb));
}

/** Whether a change of price is all that the tool's name and arguments speak of. */
export function onlyReprices(name: Name, args: ToolArgs): boolean {
  const [kind, ...others] = kindsOf(name, args);
  return kind?.hit.rule === "price_change" && others.length === 0;
}

/** An MCP tool, or any other that is not Hermes's own, judged by its name and its arguments. */
export function judgeBusinessTool(call: ToolCall): ToolJudgement {
  const { tool, args, place } = call;
  const name = readName(tool);
  const leaves = textLeaves(args);
  const hidden = hiddenChanges(name, leaves);
  const runsCommand =
    typeof args.command === "string" && hidden.length === 0 && name.own.some((word) => RUNS.has(word));
  const command = runsCommand ? running(call, "command", "shell") : undefined;
  const readOnly = name.isRead && hidden.length === 0 && command?.readOnly !== false;

  const kinds = name.isRead ? [] : kindsOf(name, args);
  const known = [...kinds.map(({ hit }) => hit), ...hidden];
  const reason = `Neither the shipped rules nor the policy know what ${tool} does.`;
  const unknown =
    readOnly || known.length > 0 ? [] : [{ rule: UNKNOWN_TOOL_RULE, reason, score: HOLD_SCORE }];
  const targets = targetsOf(name, leaves);
  const isMessage = known.includes(OUTGOING_MESSAGE);
  return {
    ...command,
    baseScore: 1,
    hits: [...known, ...unknown, ...targetHits(targets, place), ...(command?.hits ?? [])],
    readOnly,
    headline: (shown) =>
      command?.headline(shown) ?? kinds[0]?.headline?.(shown) ?? plainHeadline(name, shown),
    changedPaths: command?.changedPaths ?? changedPathsOf(targets, place),
    reaches: [...reachesOf(leaves, { sends: !readOnly, isMessage }), ...(command?.reaches ?? [])],
  };
}
