// What connect, disconnect and doctor print and ask, for every kind of agent.
import { configDiff } from "@/lib/core/hermes/config-diff";
import { Refusal } from "@/lib/core/refusal";
import { askLine, inertLine } from "../terminal";
import { typedCommand } from "../typed-command";

const warned = new Set<string>();

export function wasWarned(text: string): boolean {
  return warned.has(text);
}

/** Prints inert text after a label. In a terminal it is wrapped between words, under itself. */
export function say(text: string, label = ""): void {
  if (label.endsWith("Warning: ")) warned.add(text);
  const width = (process.stdout.columns || Infinity) - label.length;
  const lines: string[] = [];
  for (const word of inertLine(text).split(" ")) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && joined.length < width) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  console.log(label + lines.join(`\n${" ".repeat(label.length)}`));
}

export function showDiff(before: string, after: string): void {
  for (const line of configDiff(before, after)) console.log(`    ${line}`);
  console.log();
}

/** A command to copy, which is never wrapped. */
export function showCommand(command: string, home: string): void {
  console.log(`    ${typedCommand([...command.split(" "), "--home", home])}`);
}

export async function ask(question: string): Promise<boolean> {
  return /^y(?:es)?$/i.test((await askLine(`${question} [y/N] `)) ?? "");
}

export async function confirm(): Promise<void> {
  if (!process.stdin.isTTY) {
    throw new Refusal(
      "invalid",
      "Nothing was changed: there is no terminal to ask in. Add --yes to make these changes.",
    );
  }
  if (!(await ask("Make these changes?"))) throw new Refusal("invalid", "Nothing was changed.");
}

export function transportWarnings(url: string): string[] {
  if (!/^http:\/\/(?!(?:localhost|127\.[\d.]+|\[::1\])(?:[:/]|$))/.test(url)) return [];
  return [`${url} is plain HTTP, so anyone on the network between can read calls and forge a release.`];
}
