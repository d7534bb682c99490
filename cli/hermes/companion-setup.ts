// What is particular to Hermes about the companion: a home's profiles share one place in it.
import type { Check } from "@/lib/core/hermes/probe-result";
import { SUBSYSTEMS } from "@/lib/core/staged/types";
import { readWriteGates } from "@/lib/host/companion/profiles";
import { companionHome, connectedProfiles } from "@/lib/host/companion/state";
import { type HermesHome, openHome } from "@/lib/host/hermes/home";
import { readOwnConnection } from "@/lib/host/hermes/plugin-copy";
import { hostConnectionOf, type Membership, membershipOf } from "../companion/setup";

export function hermesMembership(profile: HermesHome): Membership {
  return membershipOf("hermes", companionHome(profile).path, profile.plugin);
}

/** A home reports to one console. Gives that one if it is not `url`, and another profile still uses it. */
export function otherConsole(profile: HermesHome, url: string): string | undefined {
  const stored = hostConnectionOf(hermesMembership(profile))?.url;
  if (stored === undefined || stored === url) return undefined;
  const isInUse = connectedProfiles(companionHome(profile)).some(
    (path) => path !== profile.path && readOwnConnection(openHome(path))?.url === stored,
  );
  return isInUse ? stored : undefined;
}

export function writeGateChecks(profile: HermesHome): Check[] {
  const gates = readWriteGates(profile);
  if (!gates) return [];
  return SUBSYSTEMS.map((subsystem): Check =>
    gates[subsystem]
      ? { level: "ok", text: `${subsystem}.write_approval is on, so Hermes stages such writes for review.` }
      : {
          level: "warning",
          text: `${subsystem}.write_approval is off, so such writes are not reviewed as diffs. Run \`countersign connect hermes --write-gates\`.`,
        },
  );
}
