// The posture checks speak of Hermes. This is what they say of an agent that is gated by a command hook.
import type { HookAgent } from "@/lib/core/agents/agent";
import type { Bypass } from "./bypasses";

interface Wording {
  cause?: string;
  manual?: { step: string; command?: string };
}

export function hookWording(
  { id, title, settings }: HookAgent,
  rule: string,
  unprovedSince: string | undefined,
): Wording {
  const command = `countersign doctor ${id}`;
  switch (rule) {
    case "gate_silent":
      return {
        ...(unprovedSince && { cause: `No real call has come through it since ${unprovedSince}.` }),
        manual: {
          step: `Restart ${title} and ask it to list a folder. If no call shows here, run this on its machine.`,
          command,
        },
      };
    case "other_hooks":
      return {
        manual: {
          step: `Take them out of its ${[settings.name, ...(settings.moreHooksIn ?? [])].join(" or ")}, then run this on its machine.`,
          command,
        },
      };
    case "reads_console_keys":
      return {
        manual: {
          step: "Run the console as another OS user, with a data folder of mode 0700, or on another machine. Then run this.",
          command,
        },
      };
    default:
      return {};
  }
}

export function hookBypass({ title, caveat }: HookAgent): Bypass {
  return { where: "agent", title: `${title} can act without asking the hook`, cause: caveat };
}
