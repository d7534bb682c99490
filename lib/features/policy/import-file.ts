import { OPERATOR } from "@/lib/services/auth/actor";
import { lockByName, transaction } from "@/lib/services/db/client";
import { appendPolicy } from "./save";

export interface PolicyFile {
  name: string;
  text: string;
}

/** Only when the file has changed since it was last imported, so that a restart keeps edits made in the browser. */
export function importPolicyFile({ name, text }: PolicyFile): Promise<number | undefined> {
  return transaction(async (tx) => {
    await lockByName(tx, "instance");
    const imported = await tx.policyVersion.findFirst({
      where: { fileName: { not: null } },
      orderBy: { version: "desc" },
    });
    if (imported?.text === text) return undefined;
    const { policyVersion } = await tx.instance.findFirstOrThrow();
    return appendPolicy(
      tx,
      OPERATOR,
      { text, note: `Imported from ${name}`, baseVersion: policyVersion },
      name,
    );
  });
}
