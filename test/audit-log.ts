import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach } from "vitest";
import { parseVerifierKey } from "@/lib/core/merkle/note-keys";
import { ExportVerifier } from "@/lib/core/merkle/verify-export";
import { exportLog } from "@/lib/features/audit/export";
import { listKeys } from "@/lib/features/audit/keys";
import { prepareConsole } from "@/lib/features/startup/prepare-console";
import { recordEvent } from "@/lib/services/audit/record";
import { OPERATOR, SYSTEM } from "@/lib/services/auth/actor";
import { closeDb, transaction } from "@/lib/services/db/client";
import { takeSingleton } from "@/lib/services/singleton";
import { createTestDatabase } from "./postgres";

/** Forgets what this replica holds in memory about the log, as a restart does. */
export function forgetLog() {
  for (const name of ["seen", "check", "findings", "witnesses"]) takeSingleton(`audit.${name}`);
}

/** Gives each test a console of its own, since tampering cannot be taken back. */
export function withNewLogs() {
  beforeEach(async () => {
    forgetLog();
    for (const name of ["FILE", "URL", "SECRET"]) delete process.env[`COUNTERSIGN_WITNESS_${name}`];
    Object.assign(process.env, {
      DATABASE_URL: await createTestDatabase(),
      COUNTERSIGN_SECRET: randomBytes(32).toString("hex"),
      COUNTERSIGN_PUBLIC_URL: "http://127.0.0.1:7411",
      COUNTERSIGN_DATA: mkdtempSync(join(tmpdir(), "countersign-log-")),
    });
    await prepareConsole();
  });
  afterEach(async () => {
    await closeDb();
    rmSync(process.env.COUNTERSIGN_DATA!, { recursive: true });
  });
}

export function writeEvents(count: number) {
  return transaction(async (tx) => {
    for (let n = 0; n < count; n++)
      await recordEvent(tx, { type: "freeze.set", actor: SYSTEM, content: { n } });
  });
}

export async function verifierKeys() {
  return (await listKeys(OPERATOR)).map(parseVerifierKey);
}

/** Exports the log, and returns its entries if it verifies. */
export async function verifiedEntries(kept: ConstructorParameters<typeof ExportVerifier>[1] = []) {
  let text = "";
  for await (const page of (await exportLog(OPERATOR)).text) text += page;
  const lines = text.trimEnd().split("\n");
  const verifier = new ExportVerifier(await verifierKeys(), kept);
  lines.forEach((line) => verifier.read(line));
  verifier.finish();
  return lines.slice(0, -1).map((line) => JSON.parse(JSON.parse(line).entry));
}
