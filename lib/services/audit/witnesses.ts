import { hash } from "node:crypto";
import { open } from "node:fs/promises";
import { dirname, isAbsolute } from "node:path";
import { readText } from "@/lib/core/http/read-body";
import { fieldsOf } from "@/lib/core/merkle/verdict";
import { parseWebhookSecrets, signWebhook } from "@/lib/core/webhooks/standard";
import { flush } from "../flush";

const TAIL_BYTES = 16 * 1024;
const LONGEST_ANSWER_BYTES = 16 * 1024;

/** Somewhere else that keeps checkpoints. From the operator's environment, so that nobody in a browser can drop it. */
export interface Witness {
  kind: "file" | "webhook";
  /** Safe to show: a webhook's path and query may hold a secret. */
  place: string;
  /** Resolves with the checkpoints that the witness says it holds, if it says. */
  send(note: string, signal: AbortSignal): Promise<string[]>;
}

function notesIn(jsonLines: string): string[] {
  return jsonLines
    .split("\n")
    .map((line) => fieldsOf(line).checkpoint)
    .filter((note) => typeof note === "string");
}

async function readTail(path: string): Promise<string> {
  const file = await open(path, "r");
  try {
    const position = Math.max(0, (await file.stat()).size - TAIL_BYTES);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(TAIL_BYTES), 0, TAIL_BYTES, position);
    return buffer.toString("utf8", 0, bytesRead);
  } finally {
    await file.close();
  }
}

/** The last checkpoints in a file. None if it cannot be read, which a drop box may not allow. */
export async function lastNotesIn(path: string): Promise<string[]> {
  return notesIn(await readTail(path).catch(() => ""));
}

export function witnessFile(): string | undefined {
  return process.env.COUNTERSIGN_WITNESS_FILE?.trim() || undefined;
}

function fileWitness(path: string): Witness {
  return {
    kind: "file",
    place: path,
    async send(checkpoint) {
      if (!isAbsolute(path)) throw new Error("COUNTERSIGN_WITNESS_FILE must be an absolute path.");
      const tail = await readTail(path).catch(() => "");
      const held = notesIn(tail);
      if (held.includes(checkpoint)) return held;
      // A write that was cut short must not spoil this line too.
      const start = tail === "" || tail.endsWith("\n") ? "" : "\n";
      const file = await open(path, "a");
      try {
        await file.appendFile(`${start}${JSON.stringify({ at: new Date(), checkpoint })}\n`);
        await file.datasync();
      } finally {
        await file.close();
      }
      if (tail === "") await flush(dirname(path));
      return held;
    },
  };
}

function webhookWitness(address: string): Witness {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const usable = url && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  return {
    kind: "webhook",
    place: usable ? url.origin : "COUNTERSIGN_WITNESS_URL",
    async send(checkpoint, signal) {
      if (!usable)
        throw new Error("COUNTERSIGN_WITNESS_URL must be an http or https address with no password in it.");
      const keys = parseWebhookSecrets(
        process.env.COUNTERSIGN_WITNESS_SECRET ?? "",
        "COUNTERSIGN_WITNESS_SECRET",
      );
      const sentAt = new Date();
      const body = JSON.stringify({ type: "audit.checkpoint", timestamp: sentAt, data: { checkpoint } });
      const id = `msg_${hash("sha256", checkpoint).slice(0, 32)}`;
      const headers = { "content-type": "application/json", ...signWebhook({ id, sentAt, body }, keys) };
      const response = await fetch(url, { method: "POST", redirect: "manual", signal, headers, body });
      if (!response.ok) {
        await response.body?.cancel();
        throw new Error(`It answered ${response.status}.`);
      }
      const { checkpoint: held } = fieldsOf(
        await readText(response.body, LONGEST_ANSWER_BYTES).catch(() => ""),
      );
      return typeof held === "string" ? [held] : [];
    },
  };
}

export function configuredWitnesses(): Witness[] {
  const [path, address] = [witnessFile(), process.env.COUNTERSIGN_WITNESS_URL?.trim()];
  return [...(path ? [fileWitness(path)] : []), ...(address ? [webhookWitness(address)] : [])];
}
