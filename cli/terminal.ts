import { createInterface } from "node:readline";
import { messageOf } from "@/lib/core/errors";
import { makeVisible } from "@/lib/core/text/escape";

/** One line that cannot move the cursor, recolour the terminal or reorder the text round it. Spaces in paths stay. */
export function inertLine(text: string): string {
  return makeVisible(text.trim().replace(/\r?\n/g, " "));
}

/** What is typed in answer, or undefined if the input ends first. */
export async function askLine(prompt: string): Promise<string | undefined> {
  if (process.stdin.readableEnded) return undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await new Promise<string | undefined>((resolve) => {
    terminal.on("close", () => resolve(undefined)).question(prompt, resolve);
  });
  terminal.close();
  return answer?.trim();
}

/** Node gives an empty message when every address of a host fails. */
export function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return causeOf(error.errors[0]);
  return messageOf(error);
}
