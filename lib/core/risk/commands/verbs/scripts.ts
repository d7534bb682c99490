import { type Arg, derive, isKnown, joinPath } from "../../../shell/data";
import { isResolved } from "../../paths";
import { languageOf } from "../../programs/development/interpreters";
import type { Call } from "../call";

/** What is known of a script's text. One that `delegates` was read, but hands its work to something that was not. */
export type ScriptText = "read" | "delegates" | "absent" | "unseen";

/** A program that another only starts: a script, a module, or a project's own binary. */
export interface Started {
  name: Arg;
  args: Arg[];
  /** Its text is read, where the disk can be seen. */
  isFile: boolean;
  /** A record of that name is about this program. The script `install` is not the system's. */
  hasRecord: boolean;
}

const SHELL = /^(?:ba|z|da|k)?sh$/;
const PACKAGE = /\/(?:node_modules|site-packages|dist-packages|\.?venv|vendor\/bin)\//;

function scriptAt({ args }: Call, name: Arg | undefined, isFile: boolean): Started | undefined {
  if (!name || name.value === "-") return undefined;
  return {
    name,
    args: args.slice(args.indexOf(name) + 1 || 1),
    isFile,
    hasRecord: /\w\.\w+$/.test(name.value),
  };
}

export function startedBy(call: Call): Started | undefined {
  const { program, args, operands, options, words } = call;
  if (SHELL.test(program))
    return /^-\w*[cns]/.test(args[0]?.value ?? "") ? undefined : scriptAt(call, operands[0], true);
  const language = languageOf(program);
  const imported = language === "python" ? scriptAt(call, options.value("-m"), false) : undefined;
  if (imported) {
    const name = derive(imported.name, imported.name.value.replace(/\.(?:cli|main|__main__)$/, ""));
    return { ...imported, name, hasRecord: true };
  }
  if (language) {
    const isInline =
      options.has("-c", "-e", "-E", "--eval", "-p", "--print") || (program === "php" && options.has("-r"));
    const file = operands[words[0] === "run" ? 1 : 0];
    // To Bun and Deno a bare word is a subcommand.
    return isInline || (/^(?:bun|deno)$/.test(program) && !/[./]/.test(file?.value ?? ""))
      ? undefined
      : scriptAt(call, file, true);
  }
  if (program === "java")
    return scriptAt(call, args[args.findIndex(({ value }) => value === "-jar") + 1 || args.length], false);
  if (words[0] !== "run") return undefined;
  if (program === "go") return scriptAt(call, operands[1], false);
  if (!/^(?:cargo|dotnet|swift|stack|cabal)$/.test(program) || options.separator === undefined)
    return undefined;
  return {
    name: derive(operands[0]!, `${program} run`),
    args: operands.slice(options.separator),
    isFile: false,
    hasRecord: false,
  };
}

/** It asks the disk only what running the file asks too. */
export function textOf(file: Arg, { inspector: { machine, ledger }, step }: Call): ScriptText {
  const path = joinPath(step.cwd, file.value);
  const written = machine.recall(file)?.value;
  const asks = written === undefined && !step.frame.remote && isResolved(path) && !PACKAGE.test(path);
  const answer = asks ? ledger.place.evidence?.ask("file", path) : undefined;
  const found = answer && "known" in answer ? answer.known : undefined;
  const text = written ?? (found?.is === "text" ? found.text : undefined);
  if (text === undefined || (text.length < 2 && !isKnown(text)))
    return found?.is === "absent" ? "absent" : "unseen";
  return "read";
}
