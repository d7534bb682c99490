import { randomUUID } from "node:crypto";
import { readText } from "@/lib/core/http/read-body";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import { keyedHash } from "@/lib/services/keys";

const PATIENCE_MS = 5000;
const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/;

export interface AddressCheck {
  checks: { passed: boolean; says: string }[];
}

/** Shows that an address leads to this console or one of its replicas, and tells nothing else. */
export function proveConsole(challenge: string): string {
  return keyedHash("check", `address ${challenge.slice(0, 100)}`);
}

async function reach(url: string): Promise<{ passed: boolean; says: string }> {
  const challenge = randomUUID();
  try {
    const response = await fetch(`${url}/api/health/proof?challenge=${challenge}`, {
      redirect: "manual",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const body = await readText(response.body, 1024).catch(() => "");
    if (body.includes(proveConsole(challenge)))
      return { passed: true, says: "It leads to this console, when tried from this machine." };
    return {
      passed: false,
      says: `Something else answers there (HTTP ${response.status}), such as another console or a proxy's sign-in page.`,
    };
  } catch (error) {
    const cause = ((error as Error).cause as { code?: string } | undefined)?.code ?? "no answer in 5 s";
    return {
      passed: false,
      says: `This machine cannot reach it (${cause}). Is the tunnel or proxy running?`,
    };
  }
}

/** Whether links and webhooks that carry `--public-url` would work from a phone. */
export async function checkPublicAddress(actor: Actor): Promise<AddressCheck> {
  requireAbility(actor, "manage");
  const url = config.publicUrl;
  const { protocol, hostname } = new URL(url);
  const [isLocal, isSecure] = [LOOPBACK.test(hostname), protocol === "https:"];
  return {
    checks: [
      {
        passed: !isLocal,
        says: isLocal
          ? "It names this machine only, so a phone cannot open it. Start with --public-url."
          : "It is not a loopback address.",
      },
      {
        passed: isSecure,
        says: isSecure ? "It uses HTTPS." : "It is not HTTPS, which push and WhatsApp need.",
      },
      await reach(url),
    ],
  };
}
