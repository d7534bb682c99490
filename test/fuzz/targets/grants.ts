// What releases a call with no person. Commands here are text to classify. None is run.
import assert from "node:assert/strict";
import { compileCoverage, readCandidate } from "@/lib/core/grants/cover";
import { checkPattern, patternLines } from "@/lib/core/grants/pattern";
import type { Coverage } from "@/lib/core/grants/scope";
import { requireNarrower } from "@/lib/core/hermes/allowlist/narrow";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import type { ToolArgs } from "@/lib/core/risk/types";
import type { Target } from "../oracles";

const PLACE = { cwd: "/home/dev/shop", home: "/home/dev" };
const BUILD = "/home/dev/shop/build";

/** Whatever the grant covers changes nothing outside its folder, as the scoring reads it. */
function isCovered(grant: Pick<Coverage, "tool" | "pattern">, args: ToolArgs): boolean {
  const call = { tool: grant.tool, args, ...PLACE };
  if (!compileCoverage({ ...grant, paths: [BUILD], hosts: [] })(readCandidate(call, DEFAULT_POLICY)))
    return false;
  for (const subject of assess(call, DEFAULT_POLICY).subjects.filter((each) => each.startsWith("path:")))
    assert(`${subject}/`.startsWith(`path:${BUILD}/`), `The grant lets it change ${subject}`);
  return true;
}

const REMOVALS = { tool: "terminal", pattern: "rm -rf *\nmv * *" };

export const GRANTS: Target[] = [
  {
    name: "grant-patterns",
    samples: ["git push origin feature/*\nnpm run 'build all'", "rm -rf ./build/*"],
    check: (text) => patternLines(text).forEach(checkPattern),
  },
  {
    name: "granted-command",
    samples: ["rm -rf build/a/b.o", "ls -l && rm -rf 'build/b' ; mv build/a \"build/c\""],
    check(command) {
      assert(
        !isCovered(REMOVALS, { command: `${command}\nrm -r src` }) || command.endsWith("\\"),
        "It hid a line",
      );
      return isCovered(REMOVALS, { command });
    },
  },
  {
    name: "granted-path",
    samples: ["build/a/b.txt", "~/shop/build/./c"],
    check: (path) => isCovered({ tool: "write_file", pattern: null }, { path, content: "a" }),
  },
  {
    name: "narrowed-entry",
    samples: ["git status --short", "git log -n [0-9] *"],
    check(text) {
      const narrower = text.trim();
      requireNarrower("git *", [narrower]);
      assert(narrower.startsWith("git "), "It is no narrower");
    },
  },
];
