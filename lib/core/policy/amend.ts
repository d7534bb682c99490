import { isDeepStrictEqual } from "node:util";
import { Document, isMap, isNode, isScalar, isSeq, type Node } from "yaml";
import { Refusal } from "../refusal";
import { applyEdits, type Edit, insertAt } from "../text/edits";
import { escapeGlob } from "./glob";
import { parsePolicy } from "./parse";
import { parsableText, parseYaml, readYaml } from "./yaml";

type Entry = Record<string, unknown>;
type ListKey = "tools" | "programs" | "boundaries" | "quarantined_skills";

function inline(value: unknown): string {
  const options = {
    collectionStyle: "flow",
    lineWidth: 0,
    defaultStringType: "QUOTE_DOUBLE",
    defaultKeyType: "PLAIN",
  } as const;
  return new Document(value).toString(options).trim();
}

function replaceNode(text: string, node: Node, value: unknown): Edit {
  const [start = 0, end = 0] = node.range ?? [];
  return { start, end: start + text.slice(start, end).trimEnd().length, text: inline(value) };
}

function prependEdits(text: string, document: Document, key: ListKey, entry: Entry | string): Edit[] {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const item = `- ${inline(entry)}`;
  const list = document.get(key, true);
  if (!isNode(list)) {
    const gap = text === "" || text.endsWith("\n") ? "" : newline;
    return [insertAt(text.length, `${gap}${key}:${newline}  ${item}${newline}`)];
  }
  const [start = 0, end = 0] = list.range ?? [];
  if (isSeq(list) && list.items.length > 0) {
    if (list.flow) return [insertAt(start + 1, `${inline(entry)}, `)];
    // Above the first entry's own comments, which stay with it.
    const lines = text.slice(0, start).split("\n");
    const indent = lines.pop() ?? "";
    while (lines.at(-1)?.trimStart().startsWith("#")) lines.pop();
    return [insertAt(lines.join("\n").length + 1, `${indent}${item}${newline}`)];
  }
  const lineEnd = end + text.slice(end).search(/\r?\n|$/);
  const afterColon = text.slice(0, start).trimEnd().length;
  return [
    { start: start === end ? end : afterColon, end, text: "" },
    insertAt(lineEnd, `${newline}  ${item}`),
  ];
}

function dataOf(text: string): unknown {
  const source = readYaml(text);
  return source.ok ? source.data : undefined;
}

/**
 * Changes a policy in place. The edits touch no other byte but a lone CR; where they would not give the same data as
 * `change` does, as with an unusual layout, the document is written out again, with its comments.
 */
function amend(
  text: string,
  plan: (body: string, document: Document) => Edit[],
  change: (document: Document) => void,
): string {
  const bom = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const body = parsableText(text);
  const document: Document = parseYaml(body);
  const edited = applyEdits(body, plan(body, document));
  if (!isMap(document.contents)) document.contents = document.createNode({});
  change(document);
  return (
    bom + (isDeepStrictEqual(dataOf(edited), document.toJS()) ? edited : document.toString({ lineWidth: 0 }))
  );
}

export function prependEntry(text: string, key: ListKey, entry: Entry | string): string {
  return amend(
    text,
    (body, document) => prependEdits(body, document, key, entry),
    (document) => {
      const list = document.get(key, true);
      if (isSeq(list)) list.items.unshift(document.createNode(entry));
      else
        document.set(
          key,
          document.createNode([entry, ...((document.toJS() as Record<string, Entry[]>)[key] ?? [])]),
        );
    },
  );
}

export function replaceAt(text: string, path: readonly (string | number)[], value: unknown): string {
  return amend(
    text,
    (body, document) => {
      const node = document.getIn(path, true);
      return isNode(node) ? [replaceNode(body, node, value)] : [];
    },
    (document) =>
      document.setIn(path, isScalar(document.getIn(path, true)) ? value : document.createNode(value)),
  );
}

function removeEdits(text: string, list: unknown, index: number): Edit[] {
  if (!isSeq(list)) return [];
  const item = list.items[index];
  if (list.flow) return [replaceNode(text, list, (list.toJSON() as unknown[]).toSpliced(index, 1))];
  const [start = 0, end = 0] = (isNode(item) && item.range) || [];
  const lineEnd = end + text.slice(end).search(/\r?\n|$/);
  const removal = { start: text.slice(0, start).search(/\r?\n.*$/), end: lineEnd, text: "" };
  if (list.items.length > 1) return [removal];
  const afterColon = text.lastIndexOf("quarantined_skills:", start) + "quarantined_skills:".length;
  return [insertAt(afterColon, " []"), removal];
}

/** Adds an entry to `quarantined_skills` or takes it out, and leaves the others. */
export function setSkillQuarantined(policyText: string, entry: string, quarantined: boolean): string {
  const key = "quarantined_skills";
  const listed = (dataOf(policyText) as { [key]?: string[] | null } | null)?.[key] ?? [];
  const index = listed.findIndex((each) => each.trim() === entry);
  if (index >= 0 === quarantined) return policyText;
  if (quarantined) return prependEntry(policyText, key, entry);
  const text = amend(
    policyText,
    (body, document) => removeEdits(body, document.get(key, true), index),
    (document) => document.set(key, document.createNode(listed.toSpliced(index, 1))),
  );
  return setSkillQuarantined(text, entry, false);
}

/** Gives exactly this name a score, ahead of any glob that also matches it. */
function classify(policyText: string, key: "tools" | "programs", name: string, score: number): string {
  const parsed = parsePolicy(policyText);
  if (!parsed.ok) throw new Refusal("invalid", `Mend line ${parsed.errors[0]?.line} of the policy first.`);
  // Brackets keep a space at either end, which would otherwise be trimmed.
  const match = escapeGlob(name).replace(/^\s|\s$/g, "[$&]");
  const rules = parsed.policy[key];
  const index = rules.findIndex((rule) => rule.matches(name));
  // Only the first match counts, so the new entry takes over whatever else the one it overrides says.
  const overridden = (dataOf(policyText) as Record<string, Entry[] | undefined> | null)?.[key]?.[index];
  const text =
    rules[index]?.match.toLowerCase() === match.toLowerCase()
      ? replaceAt(policyText, [key, index, "score"], score)
      : prependEntry(policyText, key, { ...overridden, match, score });
  const result = parsePolicy(text);
  if (!result.ok) throw new Refusal("invalid", result.errors[0]?.message ?? `${name} cannot be classified.`);
  return text;
}

export function classifyTool(policyText: string, toolName: string, score: number): string {
  return classify(policyText, "tools", toolName, score);
}

/** Scores every use of a program that its entry's lists do not name: 0 reads, up to 4 is released, and more is held. */
export function classifyProgram(policyText: string, name: string, score: number): string {
  return classify(policyText, "programs", name, score);
}
