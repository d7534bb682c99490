import { isRecord } from "../../json/values";
import { Refusal } from "../../refusal";
import { oneLine } from "../../text/escape";
import { groupDigits } from "../../text/words";
import type { ToolArgs } from "../types";

export function badArgument(argument: string, problem: string): Refusal {
  return new Refusal("invalid", `The argument ${argument} ${problem}, so the call cannot be judged.`, {
    argument,
  });
}

/** Models send null for what they leave out. */
export function optionalText(args: ToolArgs, name: string): string | undefined {
  const value = args[name] ?? undefined;
  if (value === undefined || typeof value === "string") return value;
  throw badArgument(name, "must be text");
}

export function requiredText(args: ToolArgs, name: string): string {
  const value = optionalText(args, name);
  if (value === undefined) throw badArgument(name, "is missing");
  return value;
}

export function actionOf(args: ToolArgs): string {
  return optionalText(args, "action")?.trim().toLowerCase() ?? "";
}

export function parsedOrUndefined(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** After the gate has answered, Hermes turns JSON text into a list, and wraps a lone value in one. */
export function listOf(value: unknown): unknown[] {
  const parsed =
    typeof value === "string" && /^\s*[[{]/.test(value) ? (parsedOrUndefined(value) ?? value) : value;
  if (parsed === undefined || parsed === null || parsed === "") return [];
  return Array.isArray(parsed) ? parsed : [parsed];
}

export function textList(args: ToolArgs, name: string): string[] {
  const items = listOf(args[name]);
  if (items.every((item) => typeof item === "string")) return items;
  throw badArgument(name, "must be text or a list of texts");
}

/** The steps of a call that takes one `action`, a batch of `operations`, or both. */
export function operationsOf(args: ToolArgs): ToolArgs[] {
  const batch = listOf(args.operations);
  if (!batch.every(isRecord)) throw badArgument("operations", "must be a list of objects");
  if (actionOf(args) !== "") return [args, ...batch];
  if (batch.length === 0) throw badArgument("action", "is missing");
  return batch;
}

export interface Leaf {
  /** The top-level argument that holds it. */
  argument: string;
  /** The nearest key above it. */
  name: string;
  value: string;
}

/** Every text in the arguments, at any depth. */
export function textLeaves(args: ToolArgs): Leaf[] {
  const leaves: Leaf[] = [];
  const visit = (argument: string, name: string, value: unknown): void => {
    if (typeof value === "string") leaves.push({ argument, name, value });
    else if (Array.isArray(value)) for (const item of value) visit(argument, name, item);
    else if (isRecord(value))
      for (const [key, item] of Object.entries(value)) visit(argument, key.slice(0, 100), item);
  };
  for (const [name, value] of Object.entries(args)) visit(name, name.slice(0, 100), value);
  return leaves;
}

/** A value as a few words of a headline, or "" if it has no short form. */
export function brief(value: unknown): string {
  if (typeof value === "string") return oneLine(value, 80);
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (!Array.isArray(value)) return "";
  const first = value.slice(0, 2).map(brief).filter(Boolean).join(", ");
  return first && value.length > 2 ? `${first} and ${groupDigits(value.length - 2)} more` : first;
}

/** The first of these arguments that has a short form. */
export function firstOf(args: ToolArgs, ...names: string[]): string {
  for (const name of names) {
    const text = brief(args[name]);
    if (text) return text;
  }
  return "";
}

/** A headline from its lead and what it is about, if that is known. */
export function about(lead: string, detail: string, separator = " "): string {
  return detail ? `${lead}${separator}${detail}` : lead;
}
