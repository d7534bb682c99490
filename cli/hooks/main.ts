// The entry of dist/hook.cjs. It starts before every tool call, so nothing here may import a large library.
import { basename, dirname } from "node:path";
import { parseArgs } from "node:util";
import { block, runHook } from "./run";

const TEXT = { type: "string" } as const;

try {
  const { values, positionals } = parseArgs({
    options: { url: TEXT, token: TEXT, data: TEXT, home: TEXT, wait: TEXT },
    allowPositionals: true,
  });
  const [name = "", ...extra] = positionals[0] === "hook" ? positionals.slice(1) : positionals;
  if (extra.length > 0) throw new Error("The hook takes the name of one agent.");
  // The copy that `connect` makes belongs to the agent in whose folder it lies.
  const folder = dirname(process.argv[1] ?? "");
  const isCopy = basename(folder) === "countersign";
  void runHook(name, { home: isCopy ? dirname(folder) : undefined, ...values });
} catch (error) {
  block(error);
}
