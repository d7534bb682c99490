// What can be said of a step that is not followed.
import { isKnown, setOf } from "../../shell/data";
import type { Step } from "../../shell/step";
import { quoted } from "../draft";

const SYSTEM_INSTALLERS = "apt apt-get dnf yum apk brew";
const INSTALLERS = setOf(`npm pnpm yarn bun pip pipx uv poetry conda gem cargo go ${SYSTEM_INSTALLERS}`);
const INSTALLS = /^(?:install|i|add|ci|get|update|upgrade|remove|uninstall|sync)$/;
const HAS_SUBCOMMANDS = setOf("git gh docker kubectl systemctl make");
const ACTS_ELSEWHERE = setOf(
  `ssh kubectl helm systemctl launchctl service crontab kill pkill killall shutdown reboot psql mysql mongosh redis-cli
  mail sendmail ${SYSTEM_INSTALLERS}`,
);
const RUNS_CODE = setOf("python node deno bun tsx ruby perl php sh bash zsh make just sqlite3");

const firstWord = ({ args }: Step): string => args.find(({ value }) => !value.startsWith("-"))?.value ?? "";

function nameOf(step: Step): string {
  const { program, name } = step;
  const first = firstWord(step);
  const isTwoWords =
    (INSTALLERS.has(program) || HAS_SUBCOMMANDS.has(program)) && /^[a-z-]{1,20}$/.test(first);
  return isKnown(name.value)
    ? quoted(isTwoWords ? `${name.text} ${first}` : name.text, "one of its steps")
    : "one of its steps";
}

/** What it is for lies outside any workspace, so a checkpoint would take back none of it. */
export function actsElsewhere(step: Step): boolean {
  const { program, args } = step;
  if (program === "curl")
    return !args.some(({ value }) => /^-[a-zA-Z]*[oO]|^--(?:output|remote-name)/.test(value));
  if (program === "docker") return !/^(?:run|exec|compose|cp)$/.test(firstWord(step));
  if (program === "gh") return !args.some(({ value }) => /^(?:checkout|clone|download|sync)$/.test(value));
  return program === "git" ? firstWord(step) === "push" : ACTS_ELSEWHERE.has(program);
}

export const runsCode = (step: Step): boolean =>
  RUNS_CODE.has(step.program) || step.name.value.startsWith(".") || firstWord(step) === "run";

/** Why an undo leaves some of this step's effect in place, whatever was kept of the workspace. */
export function whyBeyondWorkspace(step: Step): string | undefined {
  const [{ program }, first] = [step, firstWord(step)];
  if (INSTALLERS.has(program) && INSTALLS.test(first))
    return `The packages that ${nameOf(step)} changes are not put back.`;
  if (program === "git" && first === "push") return "A push cannot be taken back from those who fetch it.";
  if (/^(?:sudo|doas|su)$/.test(program))
    return "It acts as another user, whose files may be out of reach of an undo.";
  if (/^(?:ssh|scp|sftp)$/.test(program))
    return "What it does on another machine cannot be put back from here.";
  return undefined;
}

/** The start of a sentence. */
export const whyUnknown = (step: Step): string =>
  `What ${nameOf(step)} ${step.launches ? "runs and changes" : "changes"} is not known beforehand`;
