import { type Arg, derive, ORIGIN, setOf } from "../../shell/data";
import type { Call } from "./call";
import type { Ledger } from "./ledger";

export type Behaviour = (call: Call) => void;

/** Paths tucked into other words, as in `--data=DIR`, `-hDIR`, `DIR:/mnt` and `postgresql:///db?host=DIR`. */
export function embeddedPaths(args: readonly Arg[], { layout }: Ledger): Arg[] {
  return args.flatMap((arg) => {
    const value = arg.value.replace(/%2f/gi, "/");
    if (!layout.mayNameDataFolder(value) || (/\s/.test(value) && !value.includes("host="))) return [];
    const pieces = value.replace(/^-\w(?=[/~.])/, "=").split(/[=:,@&?\s]/);
    if (pieces.length === 1) return [];
    return pieces.map((piece) =>
      derive(
        arg,
        piece.replace(/^~(?=\/)/, () => layout.home),
      ),
    );
  });
}

/** Words that could reach a guarded place. The rest are not worth resolving. */
function notablePaths({ args, step, inspector: { ledger } }: Call): Arg[] {
  const { layout } = ledger;
  const isAway = step.cwd !== layout.cwd || layout.agentHome !== undefined;
  return args.filter(({ value }) => isAway || value.includes("/") || layout.mayNameDataFolder(value));
}

const TEXT_OPTIONS = setOf(
  "-e --regexp -m --message --grep -S -G -g --glob --exclude --exclude-dir --include --title --body",
);

/** Option values that could name the console's data folder, whatever the program makes of them. */
export function optionPaths({ options, inspector }: Call): Arg[] {
  return options
    .valuesExcept(TEXT_OPTIONS)
    .filter(({ value }) => inspector.ledger.layout.mayNameDataFolder(value))
    .map((arg) =>
      derive(arg, arg.value.replace(/^@?~(?=\/)/, () => inspector.machine.home).replace(/^@/, "")),
    );
}

/** For a program that only looks at names and sizes. */
export const looksAt: Behaviour = (call) => {
  call.inspector.ledger.touch(notablePaths(call), "list", call.step);
};

const SETUP_WORD = /^(?:init|shellenv|hook|env|completions?|activate|shell\.\w+|shell)$/;

/** For a program about which nothing is known: any argument may be a path that it uses. */
export const unfamiliar: Behaviour = (call) => {
  const { ledger } = call.inspector;
  ledger.touch(notablePaths(call), "use", call.step);
  ledger.touch(embeddedPaths(call.args, ledger), "list", call.step);
  if (call.record.printsShellSetup && SETUP_WORD.test(call.words[0] ?? "")) call.origin |= ORIGIN.shellSetup;
};

/** For a program that only runs another, and so is as much a read as that one. */
export const transparent: Behaviour = (call) => {
  looksAt(call);
  call.reads = call.step.launches;
};

/** For a program whose output has this origin. */
export const printing =
  (origin: number): Behaviour =>
  (call) => {
    unfamiliar(call);
    call.origin |= origin;
  };
