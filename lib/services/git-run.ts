import { spawn } from "node:child_process";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { codeOf } from "@/lib/core/errors";
import { type Remote, withoutCredential } from "@/lib/core/mirror/remote";
import { stopping } from "./stopping";

/** Git gets none of the console's own secrets. */
const PASSED_ON =
  /^(?:PATH|HOME|TMPDIR|SSH_AUTH_SOCK|GIT_SSH_COMMAND|GIT_SSL_CA\w+|SSL_CERT_\w+|\w+_proxy)$/i;
const KEPT_OF_ERRORS = 4000;

export interface GitCall {
  folder: string;
  remote: Remote;
  args: string[];
  input?: AsyncIterable<string | Uint8Array>;
  seconds?: number;
}

/** The credential goes by environment, because any user of the machine can read a command line. */
function environment({ folder, remote: { address, credential } }: GitCall): NodeJS.ProcessEnv {
  const settings = Object.entries({
    "remote.origin.url": address,
    "core.hooksPath": "/dev/null",
    "gc.autoDetach": "false",
    "http.followRedirects": "false",
    ...(credential && { "http.extraHeader": `Authorization: Basic ${credential}` }),
  });
  return {
    NODE_ENV: process.env.NODE_ENV,
    GIT_SSH_COMMAND: "ssh -o BatchMode=yes",
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))),
    LC_ALL: "C",
    GIT_DIR: folder,
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: "https:http:ssh:file",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_COUNT: String(settings.length),
    ...Object.fromEntries(
      settings.flatMap(([name, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, name],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
  };
}

function complaintIn(errors: string): string {
  if (/could not read (?:Username|Password)/.test(errors))
    return "The remote wants a credential, and got none that it accepts.";
  const lines = errors.split(/[\r\n]+/).map((line) => line.replace(/^(?:fatal|error): /, "").trim());
  return lines.filter((line) => line && !/^(?:hint:|To |Please make|and the repo)/.test(line)).join(" ");
}

/** Runs git with no terminal, hooks or user's config, and returns what it printed. */
export function runGit(call: GitCall): Promise<string> {
  const { remote, args, input = [], seconds = 120 } = call;
  const { signal } = stopping();
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    // A group of its own, so that ssh and the HTTP helper end with it.
    const child = spawn("git", args, { env: environment(call), detached: true });
    let [output, errors] = ["", ""];
    let fault: Error | undefined;
    const end = (cause: Error): void => {
      fault ??= cause;
      try {
        if (child.pid && child.exitCode === null) process.kill(-child.pid, "SIGKILL");
      } catch {
        // It has just ended by itself.
      }
    };
    const stop = (): void => end(new Error("The console is stopping."));
    const timer = setTimeout(
      () => end(new Error(`git ${args[0]} took over ${seconds} seconds.`)),
      seconds * 1000,
    );
    signal.addEventListener("abort", stop);
    child.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      if (errors.length < KEPT_OF_ERRORS) errors += text;
    });
    child.on("error", ({ message }) =>
      end(new Error(`git cannot be run on the console's machine: ${message}`)),
    );
    // A broken pipe is explained by git's own message. Only a failure to make the input is ours.
    const source = async function* (): AsyncIterable<string | Uint8Array> {
      try {
        yield* input;
      } catch (error) {
        if (codeOf(error) !== "EPIPE") end(error as Error);
      }
    };
    pipeline(Readable.from(source(), { objectMode: false }), child.stdin).catch(() => undefined);
    child.on("close", (code) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
      if (code === 0 && !fault) return resolve(output.trim());
      const complaint = complaintIn(withoutCredential(errors, remote));
      reject(fault ?? new Error(complaint || `git ${args[0]} failed.`));
    });
  });
}
