import { isRecord } from "../../../json/values";
import { capitalised, groupDigits, wordsOf } from "../../../text/words";
import type { ToolArgs } from "../../types";
import { about, brief, firstOf } from "../arguments";
import type { Name } from "./names";

/** Where an agent gives its own account of a call. */
export const CLAIM_ARGUMENTS = ["agent_reason", "reason", "rationale", "justification", "explanation"];
const RECIPIENTS = "to recipient recipients email phone channel channel_id chat_id target user".split(" ");
export const NOT_A_FIELD = new Set([...CLAIM_ARGUMENTS, "currency"]);

/** The arguments with one level of wrapping, such as `fields` or `data`, taken off. */
export function fieldsOf(args: ToolArgs): [string, unknown][] {
  return Object.entries(args).flatMap(([name, value]): [string, unknown][] =>
    isRecord(value) ? Object.entries(value) : [[name, value]],
  );
}

export function isPriceField([name, value]: [string, unknown]): boolean {
  return (
    value !== null &&
    /price/i.test(name) &&
    wordsOf(name).some((word, at, all) => word === "price" && all[at + 1] !== "id")
  );
}

export function amount(value: unknown): string {
  if (typeof value === "number") return groupDigits(value);
  return typeof value === "string" && /^[1-9]\d{0,14}$/.test(value)
    ? groupDigits(Number(value))
    : brief(value);
}

/** The argument that says which record is meant. */
function recordField({ own }: Name, shown: ToolArgs): string | undefined {
  const names = Object.keys(shown).filter(
    (name) => brief(shown[name]) !== "" && !isPriceField([name, shown[name]]),
  );
  return (
    names.find((name) => own.includes(name.toLowerCase())) ??
    names.find((name) => /(?:^|_)ids?$|[a-z]I[dD]s?$/.test(name)) ??
    names.find((name) =>
      /^(?:listing|sku|product|item|record|name|title|email|path|url|query|sql|command)$/i.test(name),
    )
  );
}

/** The record that a call is about, or else the person or place that it goes to. */
export function targetOf(name: Name, shown: ToolArgs): string {
  return firstOf(shown, recordField(name, shown) ?? "", ...RECIPIENTS, "payee", "account");
}

export function messageHeadline(noun: string, shown: ToolArgs): string {
  const lead = `Send ${/mail$/.test(noun) ? noun : `a ${noun}`}`;
  const to = firstOf(shown, ...RECIPIENTS);
  const copied = [shown.cc, shown.bcc].some((value) => brief(value) !== "") ? " and others" : "";
  return about(
    about(lead, to && to + copied, " to "),
    firstOf(shown, "subject", "text", "message", "body", "content", "emoji"),
    ": ",
  );
}

/** `was` gives what a field holds now, where the record was read. */
export function priceHeadline(
  name: Name,
  shown: ToolArgs,
  was?: (field: string) => unknown,
): string | undefined {
  const fields = fieldsOf(shown);
  const prices = fields.filter(isPriceField);
  const price = prices.length === 1 ? prices[0] : prices.find(([key]) => /^(?:new_?)?price$/i.test(key));
  if (!price || amount(price[1]) === "") return undefined;
  const record = recordField(name, shown);
  const others = fields
    .filter(([key]) => key !== record && key !== price[0] && !NOT_A_FIELD.has(key))
    .map(([key]) => key);
  const from = amount(was?.(price[0]));
  const lead = about(
    `${from ? "Change" : "Set"} ${wordsOf(price[0])
      .filter((word) => word !== "new")
      .join(" ")}`,
    firstOf(shown, record ?? ""),
    " of ",
  );
  return about(
    about(`${about(lead, from, " from ")} to ${amount(price[1])}`, firstOf(shown, "currency").toUpperCase()),
    brief(others),
    ", with ",
  );
}

/** The tool's own words and the record it names: "Delete contact C-17". */
export function plainHeadline(name: Name, shown: ToolArgs): string {
  const [verb] = name.verbs;
  const isSimple =
    verb !== undefined && name.verbs.length === 1 && !name.own.includes("and") && !name.own.includes("or");
  const words = isSimple ? [verb, ...name.object] : name.own;
  const lead = about(
    capitalised(words.join(" ")) || "Use a tool",
    firstOf(shown, recordField(name, shown) ?? ""),
  );
  // A verb alone says too little.
  return words.length === 1 ? about(lead, name.words.slice(0, -name.own.length).join(" "), " in ") : lead;
}

export function paymentHeadline(name: Name, shown: ToolArgs): string {
  const sum = amount(shown.amount ?? shown.total ?? shown.value);
  const money = sum && about(sum, firstOf(shown, "currency").toUpperCase());
  const payee = firstOf(shown, "to", "payee", "recipient", "destination", "account");
  return about(about(plainHeadline(name, shown), money, ": "), payee, " to ");
}
