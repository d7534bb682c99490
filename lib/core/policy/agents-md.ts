import { z } from "zod";
import { prependEntry, replaceAt } from "./amend";
import { SHIPPED_BOUNDARIES } from "./boundaries";
import { parsePolicy, sameName } from "./parse";
import { boundarySchema } from "./schema";
import type { Failure, PolicyError } from "./types";
import { failure, MAX_POLICY_BYTES, readYaml, schemaFailure } from "./yaml";

type Imported = z.output<typeof boundarySchema>;

interface Block {
  info: string;
  /** The line of the opening fence. */
  line: number;
  lines: string[];
  closed: boolean;
}

const MAX_BOUNDARIES = 100;
const NO_BLOCK =
  "This file has no boundaries block, so nothing was imported; prose is not read. Add a block that opens with " +
  '```countersign-boundaries, holds lines such as - { name: Payroll, hosts: ["payroll.example.com"], tools: ["*payroll*"] } ' +
  "and closes with ```.";

function fencedBlocks(markdown: string): Block[] {
  const blocks: Block[] = [];
  let open: { block: Block; fence: string } | undefined;
  for (const [index, line] of markdown.split(/\r\n?|\n/).entries()) {
    const trimmed = line.trim();
    const fence = /^(?:`{3,}|~{3,})/.exec(trimmed)?.[0];
    if (open && fence === trimmed && fence.startsWith(open.fence)) {
      open.block.closed = true;
      open = undefined;
    } else if (open) open.block.lines.push(line);
    else if (fence && !trimmed.includes("`", fence.length)) {
      open = {
        fence,
        block: { info: trimmed.slice(fence.length).trim(), line: index + 1, lines: [], closed: false },
      };
      blocks.push(open.block);
    }
  }
  return blocks;
}

function holdsBoundaries({ info, lines }: Block): boolean {
  if (/\b(?:countersign|boundaries)\b/i.test(info)) return true;
  return /^(?:ya?ml)?$/i.test(info) && lines.some((line) => line.trimStart().startsWith("boundaries:"));
}

function readBlock(block: Block): { ok: true; boundaries: Imported[] } | Failure {
  if (!block.closed) return failure([{ line: block.line, message: "This block is never closed." }]);
  const source = readYaml(block.lines.join("\n"), block.line + 1);
  if (!source.ok) return source;
  const { data } = source;
  const isWrapped = typeof data === "object" && data !== null && "boundaries" in data;
  const otherKey = isWrapped ? Object.keys(data).find((key) => key !== "boundaries") : undefined;
  if (otherKey)
    return failure([source.errorAt([otherKey], "cannot be imported: only boundaries are read from here.")]);

  const body = isWrapped ? data.boundaries : data;
  const boundary = boundarySchema.refine(
    ({ hosts, tools }) => hosts.length + tools.length > 0,
    "names no hosts and no tools.",
  );
  const parsed = (Array.isArray(body) ? z.array(boundary) : boundary).safeParse(body);
  if (!parsed.success) return schemaFailure(source, parsed.error, isWrapped ? ["boundaries"] : []);
  return { ok: true, boundaries: [parsed.data].flat() };
}

function asWritten({ name, hosts, tools, allow_reads }: Imported): Record<string, unknown> {
  return {
    name,
    ...(hosts.length > 0 && { hosts }),
    ...(tools.length > 0 && { tools }),
    ...(allow_reads && { allow_reads }),
  };
}

/** Merges the boundaries of an AGENTS.md into a policy, replacing those of the same name. Lines in errors are the file's. */
export function importBoundaries(
  policyText: string,
  agentsMd: string,
): { ok: true; text: string; names: string[] } | Failure {
  const refuse = (message: string): Failure => failure([{ line: 1, message }]);
  if (Buffer.byteLength(agentsMd) > 4 * MAX_POLICY_BYTES)
    return refuse("The file is larger than the limit of 1 MiB.");
  const current = parsePolicy(policyText);
  if (!current.ok)
    return refuse(`Mend line ${current.errors[0]?.line} of the policy first: ${current.errors[0]?.message}`);

  const errors: PolicyError[] = [];
  const found: Imported[] = [];
  for (const block of fencedBlocks(agentsMd).filter(holdsBoundaries)) {
    const read = readBlock(block);
    if (!read.ok) errors.push(...read.errors);
    for (const boundary of read.ok ? read.boundaries : []) {
      if (found.some((other) => sameName(other, boundary)))
        errors.push({ line: block.line, message: `Two boundaries are named ${boundary.name}. Keep one.` });
      // An agent can write that file, so it may add boundaries but never loosen one that ships.
      if (SHIPPED_BOUNDARIES.some((other) => sameName(other, boundary))) {
        const message = `${boundary.name} would replace a shipped boundary. Give it another name.`;
        errors.push({ line: block.line, message });
      }
      if (found.push(boundary) > MAX_BOUNDARIES)
        return refuse(`The file has more than ${MAX_BOUNDARIES} boundaries.`);
    }
  }
  if (errors.length > 0) return failure(errors);
  if (found.length === 0) return refuse(NO_BLOCK);

  const own = current.policy.boundaries.filter(({ shipped }) => !shipped);
  let text = policyText;
  const added: Imported[] = [];
  for (const boundary of found) {
    const index = own.findIndex((other) => sameName(other, boundary));
    if (index < 0) added.unshift(boundary);
    else text = replaceAt(text, ["boundaries", index], asWritten(boundary));
  }
  for (const boundary of added) text = prependEntry(text, "boundaries", asWritten(boundary));
  const merged = parsePolicy(text);
  if (!merged.ok)
    return refuse(`The policy would not be valid with these boundaries: ${merged.errors[0]?.message}`);
  return { ok: true, text, names: found.map(({ name }) => name) };
}
