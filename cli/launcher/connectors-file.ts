import { dirname } from "node:path";
import { parseConnectors } from "@/lib/core/connectors/file";
import type { Connector } from "@/lib/core/connectors/types";
import { Refusal } from "@/lib/core/refusal";
import { countOf } from "@/lib/core/text/words";
import { readTextFile } from "../text-file";

export function readConnectors(path: string, variables: Record<string, string | undefined>): Connector[] {
  const parsed = parseConnectors(readTextFile(path, "the connectors file"), variables, dirname(path));
  if (parsed.ok) return parsed.connectors;
  const listed = parsed.errors.slice(0, 3).map(({ line, message }) => `Line ${line}: ${message}`);
  const unlisted = parsed.errors.length - listed.length;
  if (unlisted > 0) listed.push(`And ${countOf(unlisted, "more error")}.`);
  throw new Refusal("invalid", `The connectors file ${path} cannot be used. ${listed.join(" ")}`);
}
