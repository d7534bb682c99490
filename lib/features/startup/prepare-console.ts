import { DEFAULT_POLICY_TEXT } from "@/lib/core/policy";
import { Refusal } from "@/lib/core/refusal";
import { SYSTEM } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import { closeDb, lockByName, transaction } from "@/lib/services/db/client";
import { keyedHash } from "@/lib/services/keys";
import { configuredReviewer } from "@/lib/services/reviewer";
import { signOnSettings } from "@/lib/services/sign-on-settings";
import { metricsToken, traceSettings } from "@/lib/services/telemetry/settings";
import { listedPushOrigins } from "../channels/push/settings";
import { registerWebhooks } from "../channels/webhook/settings";
import { createDemoPeople } from "../people/demo";
import { issueSetupLink } from "../people/links";
import { importPolicyFile, type PolicyFile } from "../policy/import-file";
import { appendPolicy } from "../policy/save";

/** Readies a migrated database for this replica, before it listens. */
export async function prepareConsole({ policyFile }: { policyFile?: PolicyFile } = {}): Promise<{
  setupUrl?: string;
  notices: string[];
}> {
  try {
    const notices: string[] = [];
    const reviewer = configuredReviewer();
    if (reviewer) notices.push(`The model ${reviewer.model} reviews shell commands that score 5 or 6.`);
    const signOn = signOnSettings();
    if (signOn)
      notices.push(
        `Single sign-on is by ${signOn.issuer}, returning to ${config.publicUrl}/api/auth/callback/oidc`,
      );
    if (metricsToken()) notices.push("Prometheus metrics are at /api/metrics.");
    if (traceSettings()) notices.push("OpenTelemetry spans are exported.");
    listedPushOrigins();
    await joinInstance();
    await registerWebhooks();
    const imported = policyFile && (await importPolicyFile(policyFile));
    if (imported) notices.push(`Imported ${policyFile.name} as policy version ${imported}.`);
    if (!config.demo) return { setupUrl: (await issueSetupLink())?.url, notices };
    await createDemoPeople();
    return { notices };
  } finally {
    await closeDb();
  }
}

function joinInstance(): Promise<void> {
  const secretCheck = keyedHash("check", "instance");
  return transaction(async (tx) => {
    await lockByName(tx, "instance");
    const instance = await tx.instance.findFirst();
    if (!instance) {
      await tx.instance.create({ data: { secretCheck, policyVersion: 0 } });
      await appendPolicy(tx, SYSTEM, {
        text: DEFAULT_POLICY_TEXT,
        note: "The shipped defaults",
        baseVersion: 0,
      });
    } else if (instance.secretCheck !== secretCheck) {
      throw new Refusal(
        "conflict",
        "This database was set up with another secret. Set COUNTERSIGN_SECRET to the one its other consoles use.",
      );
    }
  });
}
