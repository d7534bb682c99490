import { settingAt } from "../config";
import { always } from "./baselines";
import { byEdits, type Concern, type Subject } from "./check";
import { MOST_FACTS } from "./facts";
import { BLOCKING_EVENT, isUnsigned, type ShellHook, shellHooks, webhooks } from "./hooks";
import { putValue } from "./nodes";
import { readSetting } from "./settings";

const LONGEST_HOOK = 300;
const CALLBACK_TIMEOUT = ["plugins", "hook_callback_timeout"];
const DEFAULT_CALLBACK_SECONDS = 30;

const TOO_MANY: Concern = {
  rule: "hooks_unchecked",
  weights: always("high"),
  title: `Only the first ${MOST_FACTS} shell hooks are watched`,
  cause: "Whether the others have consent, and whether their scripts change, is not seen.",
  at: ["hooks"],
  fix: { step: `Merge or remove hooks in config.yaml until there are ${MOST_FACTS} at most.` },
};

function checkConsent({ settings, facts }: Subject, hook: ShellHook): Concern[] {
  const accepted =
    readSetting(settings, "hooks_auto_accept").value || facts.switches?.includes("HERMES_ACCEPT_HOOKS");
  if (accepted || facts.hooks?.find(({ id }) => id === hook.id)?.consented !== false) return [];
  return [
    {
      rule: "hook_consent",
      weights: always(hook.event === BLOCKING_EVENT ? "high" : "low"),
      title: `The ${hook.name} never runs`,
      cause:
        "shell-hooks-allowlist.json has no consent for this exact command, so Hermes skips it. fail_closed does nothing for a hook that is not loaded.",
      fix: {
        step: "Start Hermes once in a terminal and accept the hook when it asks, or take the hook out of config.yaml. This shows which hooks have consent.",
        command: "hermes hooks list",
      },
    },
  ];
}

function checkBlocking(
  { settings }: Subject,
  { event, path, name, failsClosed, timeout }: ShellHook,
): Concern[] {
  if (event !== BLOCKING_EVENT) return [];
  const written = settingAt(settings, CALLBACK_TIMEOUT);
  const outer = typeof written === "number" ? written : DEFAULT_CALLBACK_SECONDS;
  const wait = Math.min(timeout, LONGEST_HOOK);
  const [isCapped, isCut] = [timeout > LONGEST_HOOK, outer > 0 && outer < wait];
  const concerns: Concern[] = [];
  if (!failsClosed) {
    concerns.push({
      rule: "hook_fails_open",
      weights: ["medium", "high", "high"],
      title: `The ${name} fails open`,
      cause: "Its fail_closed is not true, so a call goes on when the hook times out or cannot start.",
      fix: { edit: (source) => putValue(source, [...path, "fail_closed"], true) },
    });
  }
  if (isCapped || isCut) {
    const longer = byEdits({ op: "set", path: CALLBACK_TIMEOUT, value: wait + DEFAULT_CALLBACK_SECONDS });
    concerns.push({
      rule: "hook_timeout",
      weights: always(isCapped ? "medium" : "low"),
      title: `The ${name} gets less time than it asks for`,
      cause: [
        `Its timeout is ${timeout} s.`,
        isCapped && `Hermes caps the wait at ${LONGEST_HOOK} s.`,
        isCut && `In newer versions, plugins.hook_callback_timeout may cut it to ${outer} s.`,
      ]
        .filter(Boolean)
        .join(" "),
      fix: {
        edit(source) {
          const capped = isCapped ? putValue(source, [...path, "timeout"], wait) : source;
          return isCut ? longer.edit(capped) : capped;
        },
      },
    });
  }
  return concerns;
}

export function checkHooks(subject: Subject): Concern[] {
  const ofHooks = shellHooks(subject.settings).flatMap((hook) =>
    [...checkConsent(subject, hook), ...checkBlocking(subject, hook)].map((concern) => ({
      ...concern,
      about: hook.name + hook.path.at(-1),
      at: hook.path,
    })),
  );
  const unsigned = webhooks(subject.settings)
    .filter((webhook) => isUnsigned(webhook, subject.facts))
    .map(({ name, path, variable }): Concern => ({
      rule: "webhook_unsigned",
      about: path.join("."),
      weights: ["medium", "medium", "high"],
      title: `The ${name} is unsigned`,
      cause: `${variable ? "The variable that its secret_env names has no value in .env" : "It has no secret_env"}, so the receiver cannot tell Hermes’s deliveries from forged ones.`,
      at: path,
      fix: {
        step: variable
          ? "Set that variable in the profile’s .env to a secret that the receiver also has, then restart Hermes. This makes one."
          : "Put a secret that the receiver also has in the profile’s .env, name its variable in this webhook’s secret_env, then restart Hermes. This makes one.",
        command: "openssl rand -hex 32",
      },
    }));
  return [...(shellHooks(subject.settings).length > MOST_FACTS ? [TOO_MANY] : []), ...ofHooks, ...unsigned];
}
