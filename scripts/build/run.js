import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

const KEPT_OUTPUT = 20_000;

/**
 * Progress goes to stderr, because a command's stdout may be a token or JSON that a script reads.
 * @param {string} line
 */
export function progress(line) {
  process.stderr.write(`${line}\n`);
}

/**
 * Runs a program in the checkout, and shows its output only if it fails.
 * @param {string} failure What to say then.
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string | undefined>} [env]
 * @returns {Promise<void>}
 */
export function runQuietly(failure, program, args, env = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd: root,
      env: { ...process.env, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => (output = (output + text).slice(-KEPT_OUTPUT)));
    }
    // A build left running would write into the next one.
    const abandon = () => {
      child.once("exit", () => process.exit(143));
      child.kill();
    };
    process.once("SIGTERM", abandon);
    child.on("error", (error) => reject(new Error(`${failure}: ${error.message}`)));
    child.on("close", (code) => {
      process.off("SIGTERM", abandon);
      if (code === 0) resolve();
      else reject(new Error(`${output.trim()}\n${failure}; the output above says why.`));
    });
  });
}

/**
 * Ends with the error's message in place of a stack trace.
 * @param {() => Promise<void>} script
 * @returns {Promise<void>}
 */
export async function runScript(script) {
  try {
    await script();
  } catch (error) {
    progress(error instanceof Error ? error.message : String(error));
    process.exit(2);
  }
}
