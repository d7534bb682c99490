import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { packageRoot } from "@/cli/package-root";

export const MIB = 2 ** 20;
export const CAPS = { heapMiB: 512, residentMiB: 1024, seconds: 30 };
export const HEAP_FLAG = `--max-old-space-size=${CAPS.heapMiB}`;

export interface Cost {
  /** Processor time, which other work on the machine disturbs less than the clock's. */
  seconds: number;
  /** Peak resident memory. */
  mib: number;
  said: string;
  crashed: boolean;
}

export interface Workload {
  name: string;
  size: number;
  attempt(size: number): Cost | Promise<Cost>;
}

export interface Limit extends Workload {
  /** The words that name the limit. */
  refusal: RegExp;
}

const REPORT_USAGE = `--import=data:text/javascript,import{writeSync}from"node:fs";process.on("exit",()=>writeSync(3,JSON.stringify(process.resourceUsage())))`;

/** Runs the command line, or another script. Node ends it at the cap on the heap, and the kernel at that on time. */
export function runCapped(
  args: string[],
  input = "",
  script = [join(packageRoot, "bin/countersign.js")],
): Cost {
  const capped = ["-c", `ulimit -t ${CAPS.seconds}; exec "$@"`, "sh"];
  const { status, output } = spawnSync(
    "/bin/sh",
    [...capped, process.execPath, HEAP_FLAG, REPORT_USAGE, ...script, ...args],
    {
      input,
      cwd: packageRoot,
      encoding: "utf8",
      maxBuffer: 256 * MIB,
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    },
  );
  const usage = JSON.parse(output[3] || "{}") as NodeJS.ResourceUsage;
  return {
    seconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    mib: usage.maxRSS / 1024,
    said: `${output[1]}${output[2]}`,
    crashed: status === null || status > 2,
  };
}

/** Exactly `size` ASCII characters: as many whole pieces as fit between the ends, then spaces. */
export function filled(size: number, piece: string, start = "", end = ""): string {
  const room = size - start.length - end.length;
  return start + piece.repeat(room / piece.length).padEnd(room) + end;
}

/** Commands are text to judge. None is run. */
export const COMMAND_SHAPES: Record<string, (bytes: number) => string> = {
  "a here-document": (bytes) => filled(bytes, "total = add(total, 1)\n", "cat <<'EOF' > app.py\n", "\nEOF"),
  "one-letter steps": (bytes) => filled(bytes, "a;"),
  "steps with secrets": (bytes) => filled(bytes, "TOKEN=k3y-example a;"),
};

/** A proposal whose JSON has this many levels. */
export function nestedCall(levels: number): string {
  return `{"tool":"note","args":{"a":${"[".repeat(levels - 2)}${"]".repeat(levels - 2)}}}`;
}

export function callOfBytes(bytes: number): string {
  return filled(bytes, "Some words. ", '{"tool":"write_file","args":{"path":"/srv/a.txt","content":"', '"}}');
}
