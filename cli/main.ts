import { CommanderError } from "commander";
import { codeOf } from "@/lib/core/errors";
import { createProgram } from "./program";
import { causeOf, inertLine } from "./terminal";

/** Exit 1 is a command's own way to say that a check found problems, so no failure may end with it. */
const FAILED = 2;

/** Called by the entry that the build writes. */
export async function main(): Promise<void> {
  process.stdout.on("error", (error) => {
    // A reader such as `head` has seen enough.
    if (codeOf(error) !== "EPIPE") throw error;
    process.exit();
  });

  try {
    await createProgram().parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : FAILED;
    } else {
      console.error(process.env.COUNTERSIGN_DEBUG ? error : inertLine(causeOf(error)));
      process.exitCode = FAILED;
    }
  }
}
