import { posix } from "node:path";
import { type Data, isKnown, UNKNOWN } from "../../shell/data";
import type { Site } from "../../shell/step";
import type { Inspector } from "../commands/call";
import { Evaluator } from "./evaluate/evaluator";
import { openModule } from "./evaluate/modules";
import type { Run, Start } from "./evaluate/run";
import { Scope, type Unit } from "./evaluate/scope";
import { list, listLike, opaque, text, type Value } from "./evaluate/values";
import { callAll, isHook } from "./library/callbacks";

export type { Start };

/** What is known of a script once it has been followed. */
export interface Outcome {
  /** It is known to change nothing. */
  reads: boolean;
  /** It hands its work to something that was not followed. */
  delegates: boolean;
}

function argumentList({ language, path, args }: Start): Value {
  const own = language === "python" ? [text(path ?? "-c")] : [text("node"), ...(path ? [text(path)] : [])];
  if (!args) return { ...listLike([...own, opaque()]), sure: own };
  return list([...own, ...args.map(({ value, origin }) => text(value, origin))]);
}

function mainScope(unit: Unit, run: Run): Scope {
  const { session, start } = run;
  const { scope } = openModule(unit, start.counts === "hooks" || start.caller ? "imported" : "__main__", run);
  if (start.counts === "hooks") return scope;
  // Each script of a kept interpreter shares the first one's variables.
  session.main ??= scope;
  return new Scope(unit, session.main, true);
}

function finish(run: Run, scope: Scope): void {
  const { counts } = run.start;
  run.leaving = undefined;
  if (counts === "hooks") {
    // Jest and Vitest call what a set-up file exports.
    const exported = scope.module.variables.get("module")?.fields?.get("exports");
    const hooks = [exported, exported?.fields?.get("default")].map((each) => each?.closure?.node);
    callAll(run, (name, value) => isHook(name, value) || hooks.includes(value.closure?.node));
  } else if (counts) callAll(run, () => true);
  for (const step of run.afterwards) run.perhaps(step);
  // After that, a call that looks like a tool's may never reach the gate.
  if (run.session.notes.has("tampered")) for (const judge of run.leftToGate) judge();
}

/** Judges Python or JavaScript by what it would call. */
export function applyCode(code: Data, start: Start, site: Site, inspector: Inspector): Outcome {
  const { machine, ledger } = inspector;
  const range = code.range ?? site.range;
  if (code.source && !machine.isInFile)
    return (
      machine.withinFile(range, () => applyCode(code, start, site, inspector)) ?? {
        reads: false,
        delegates: true,
      }
    );
  const frame = machine.deeper(site.frame, range);
  if (!frame || !machine.afford(code.value.length, range)) return { reads: false, delegates: true };
  const run = new Evaluator(start, { ...site, range, frame }, inspector);
  const unit = (run.unit = {
    code,
    path: start.path,
    depth: 0,
    isProgram: /\/(?:dist|\.next|\.output)\//.test(start.path ?? ""),
  });
  const extra =
    machine.scope
      .text("PYTHONPATH")
      ?.split(":")
      .filter((each) => each && isKnown(each)) ?? [];
  run.argv = argumentList(start);
  run.searched.push(
    start.folder ?? (start.path ? posix.dirname(start.path) : site.cwd),
    ...extra.slice(0, 4).map((each) => posix.resolve(site.cwd, each)),
  );
  const scope = mainScope(unit, run);
  ledger.credentials.code(code, () =>
    machine.scope.isolated(() => {
      const outside = new Scope({ ...unit, path: undefined });
      for (const preload of start.preloads ?? []) run.import(preload, outside);
      run.execute(unit, scope);
      if (start.caller) run.execute({ ...unit, code: text(start.caller) }, scope);
      finish(run, scope);
    }),
  );
  return { reads: run.reads && !code.value.includes(UNKNOWN), delegates: run.delegates };
}

/** Judges a file as the set-up of a test run, in which its fixtures and hooks count as called. */
export function applyTestSetUp(code: Data, path: string, site: Site, inspector: Inspector): void {
  applyCode(
    code,
    {
      language: path.endsWith(".py") ? "python" : "javascript",
      path,
      folder: site.cwd,
      args: [],
      counts: "hooks",
    },
    site,
    inspector,
  );
}
