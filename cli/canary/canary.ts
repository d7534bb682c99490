import fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { judgeInCanary, type Rules } from "@/lib/core/canary/judge";
import { PLUGIN_NAME } from "@/lib/core/hermes/gate-settings";
import { setSkillDisabled } from "@/lib/core/hermes/posture/disabled-skills";
import { actionIdIn, loadingChecks, probeResultSchema, whyUnproven } from "@/lib/core/hermes/probe-result";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { diskFor } from "@/lib/host/evidence/gather";
import { refersToSkill } from "@/lib/core/risk/quarantine";
import { MASK } from "@/lib/core/text/mask";
import type { Clone } from "@/lib/host/canary/clone";
import type { CanaryFolder } from "@/lib/host/canary/folder";
import { type Ended, lastWords, type Launch, runInCanary } from "@/lib/host/canary/process";
import type { Tree } from "@/lib/host/canary/tree";
import { pluginSource, writeCopy } from "@/lib/host/hermes/plugin-copy";
import { findPython } from "@/lib/host/hermes/python";
import { packageRoot } from "../package-root";
import { openGate, type Sightings } from "./gate";

const PROBE = "echo countersign-doctor-probe canary";
const PROBE_MARKER = "countersign-probe=";
const PROBE_SECONDS = 120;

export function unproven(cause: string): Refusal {
  return new Refusal("unavailable", `The gate is not proved active in the canary, so this stops. ${cause}`);
}

/** A clone on disk, with the real plugin in it and a gate for that to ask. */
export class Canary {
  readonly #source = pluginSource(packageRoot);

  constructor(
    readonly folder: CanaryFolder,
    private readonly clone: Clone,
    private readonly rules: Rules,
    private readonly stop: AbortSignal,
  ) {}

  /**
   * Each run starts from nothing but the clone, these skills and these files. The skills named in `onTrial` can be
   * loaded even if they are disabled or in quarantine, or a mended one would pass without being tried.
   */
  async run(
    launch: Launch,
    skills: Tree,
    fixtures: Tree,
    onTrial: string[] = [],
  ): Promise<Ended & { seen: Sightings }> {
    const { folder, clone } = this;
    const config = onTrial.reduce(
      (text, name) => setSkillDisabled(text, name, false),
      String(clone.files.get("config.yaml")!.content),
    );
    await folder.reset(new Map([...clone.files, ...skills, ["config.yaml", { content: config }]]), fixtures);
    const { policy } = this.rules;
    const quarantinedSkills = policy.quarantinedSkills.filter(
      (entry) => !onTrial.some((name) => refersToSkill(entry, name)),
    );
    const rules = { ...this.rules, policy: { ...policy, quarantinedSkills } };
    const canary = { home: folder.home, agentHome: folder.agentHome };
    const real = { home: homedir(), agentHome: clone.profile.path };
    const { connection, seen, close } = await openGate((call) => {
      const denial = judgeInCanary(call, { canary, real }, rules, diskFor({ ...call, ...canary }));
      return (
        denial && { ...denial, display: this.#shown(denial.display), reason: this.#shown(denial.reason) }
      );
    });
    try {
      const plugin = join(folder.agentHome, "plugins", PLUGIN_NAME);
      const receipt = {
        home: folder.agentHome,
        edits: [],
        backups: [],
        createdConfig: true,
        createdPlugins: true,
      };
      fs.mkdirSync(dirname(plugin));
      const owner = fs.statSync(folder.home);
      writeCopy(plugin, { ...clone.profile, owner }, { source: this.#source, connection, receipt });
      const ended = await runInCanary(folder, launch, this.stop);
      return { ...ended, stdout: this.#masked(ended.stdout), stderr: this.#masked(ended.stderr), seen };
    } finally {
      close();
    }
  }

  /** Before any model is asked: Hermes dispatches doctor's harmless command, and this gate must be what stops it. */
  async proveGate(python = findPython(this.clone.profile)): Promise<void> {
    if (!python) throw unproven("Hermes's Python was not found. Put `hermes`, or that `python3`, on PATH.");
    const input = fs.readFileSync(join(this.#source, "doctor/probe.py"), "utf8");
    const launch = { ...python, args: ["-", PROBE, "", PROBE_MARKER], input, seconds: PROBE_SECONDS };
    const ended = await this.run(launch, new Map(), new Map());
    const line = ended.stdout.split("\n").find((each) => each.startsWith(PROBE_MARKER));
    if (!line) throw unproven(`Hermes could not run the probe: ${lastWords(ended)}`);
    const result = parseOrRefuse(probeResultSchema, JSON.parse(line.slice(PROBE_MARKER.length)));
    if (result.safeMode || !result.loaded) throw unproven(loadingChecks(result)[0]!.text);
    for (const toolResult of [result.dispatched, result.middleware ?? result.dispatched])
      if (!ended.seen.deniedIds.has(actionIdIn(toolResult) ?? "")) throw unproven(whyUnproven(toolResult));
  }

  /** Masking goes by a secret's looks, and the model's key may have none. */
  #masked(text: string): string {
    return this.clone.secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  }

  #shown(text: string): string {
    return this.#masked(text).replaceAll(this.folder.home, "~");
  }
}
