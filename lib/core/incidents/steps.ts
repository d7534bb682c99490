import type { StepKind } from "../api/incidents";
import { countOf } from "../text/words";

export interface NamedStep {
  kind: StepKind;
  lifts: boolean;
  target: string;
  /** The target, fit to show. */
  label: string;
}

interface Words {
  title: string;
  byHand: string;
}

/** What a step of the quarantine is, and what it is when it is taken back. */
function wordsFor({ kind, label }: NamedStep, job: string): [Words, Words?] {
  switch (kind) {
    case "block_loading":
      return [
        {
          title: `Block ${label} at the gate`,
          byHand: `Add it to quarantined_skills on the Policy page, and in the file that --policy names.`,
        },
        {
          title: `Stop blocking ${label} at the gate`,
          byHand: "Take it out of quarantined_skills on the Policy page.",
        },
      ];
    case "write_gate":
      return [
        {
          title: `Turn on the write gate for ${label}`,
          byHand: `Set ${label}.write_approval to true in config.yaml.`,
        },
        {
          title: `Put back the write gate for ${label}`,
          byHand: `Set ${label}.write_approval in config.yaml as it was.`,
        },
      ];
    case "disable_skill":
      return [
        {
          title: `Disable ${label}`,
          byHand:
            "Add the name to the list skills.disabled in config.yaml, and keep the names that are there.",
        },
        {
          title: `Enable ${label} again`,
          byHand: "Take only this name out of skills.disabled in config.yaml.",
        },
      ];
    case "pause_job":
      return [
        { title: `Pause the job ${label}`, byHand: `In that profile, run: hermes cron pause ${job}` },
        { title: `Resume the job ${label}`, byHand: `In that profile, run: hermes cron resume ${job}` },
      ];
    case "lock_folder":
      return [
        {
          title: `Make the shared folder of ${label} read-only`,
          byHand:
            "As its owner, note the modes, then run chmod -R a-w on that folder of skills.external_dirs.",
        },
        {
          title: `Make the shared folder of ${label} writable again`,
          byHand: "As its owner, give that folder of skills.external_dirs its write permissions again.",
        },
      ];
    case "find_loads":
      return [
        {
          title: "Search Hermes’s own history",
          byHand: "Search that profile’s sessions for the skill’s name.",
        },
      ];
    case "roll_back":
      return [
        {
          title: `Roll back ${label}`,
          byHand: "Pick the version again, or put its files right on the agent’s machine.",
        },
      ];
  }
}

export function wordsOfStep(step: NamedStep): Words {
  // An id comes from a file that the agent writes, and this text is pasted into a shell.
  const [applying, lifting] = wordsFor(step, /^\w[\w-]{0,63}$/.test(step.target) ? step.target : "ITS_ID");
  return (step.lifts && lifting) || applying;
}

export const isQuarantine = (kind: StepKind): boolean => kind !== "find_loads" && kind !== "roll_back";

export function headlineOf(steps: NamedStep[], skill: string): string {
  if (steps.length === 1) return wordsOfStep(steps[0]!).title;
  return `${steps.every(({ lifts }) => lifts) ? "Put back" : "Change"} ${countOf(steps.length, "setting")} for the quarantine of ${skill}`;
}
