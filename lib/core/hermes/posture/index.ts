import type { Finding } from "../../risk/types";
import { assessPosture } from "./assess";
import type { Baseline } from "./baselines";
import { disabledSkills } from "./disabled-skills";
import type { HostFacts } from "./facts";
import { backendOf } from "./openings";
import { type ReadConfig, readConfig } from "./read-config";
import { readSetting, SETTING_NAMES } from "./settings";
import { shown } from "./shown";

export type { HostFacts };

/** The settings that matter, as Hermes would take them, and what is unsafe in them. `config` is the file, read already or not, or null if there is none. */
export function reviewPosture(
  config: ReadConfig | Uint8Array | null,
  facts: HostFacts,
  baseline: Baseline = "laptop",
): { settings: Record<string, unknown>; findings: Finding[] } {
  const read = config === null || config instanceof Uint8Array ? readConfig(config) : config;
  if ("problem" in read) return { settings: {}, findings: [] };
  const { settings } = read.config;
  const { findings } = assessPosture({ read, facts: { ...facts, configWithheld: false }, baseline });
  return {
    settings: {
      ...Object.fromEntries(SETTING_NAMES.map((name) => [name, readSetting(settings, name).value])),
      "terminal.backend": backendOf(settings, facts),
      "skills.disabled": disabledSkills(settings).map(shown),
    },
    findings: findings.map(({ rule, severity, title, cause, line }) => ({
      rule,
      reason: `${title}. ${cause}`,
      severity,
      ...(line && { line }),
    })),
  };
}
