import type { SkillLoad } from "../api/host-requests";
import { decoded } from "../conduct/transcript";
import type { Transcript } from "../conduct/types";
import { isSettings, settingAt } from "../hermes/config";
import { refersToSkill } from "../risk/quarantine";

/** How Hermes heads a skill's text when a command, a bundle, a channel or a cron job puts it in a message. */
const HEADINGS = [
  /\[(?:IMPORTANT|SYSTEM): The (?:user has invoked the |user launched this CLI session with the )?"([^"\n]{1,1024})" skill\b(?! bundle)/g,
  /^\[Skill directory: (.{1,1024})\]$/gm,
  /^Skills loaded: (.{1,4096})$/gm,
];

function textOf(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.map((part) => textOf(isSettings(part) ? part.text : part)).join("\n");
}

function headedIn(text: string): string[] {
  return HEADINGS.flatMap((heading) => [...text.matchAll(heading)].flatMap((match) => match[1]!.split(", ")));
}

function viewedIn(toolCalls: unknown): string[] {
  return [decoded(toolCalls)].flat().flatMap((call) => {
    if (settingAt(call, ["function", "name"]) !== "skill_view") return [];
    const name = settingAt(decoded(settingAt(call, ["function", "arguments"])), ["name"]);
    return typeof name === "string" ? name : [];
  });
}

/** How a session first came by one of these skills, if it did. */
export function howLoaded({ id, messages }: Transcript, skills: string[]): SkillLoad["how"] | undefined {
  const isWanted = (reference: string): boolean => skills.some((skill) => refersToSkill(reference, skill));
  for (const [index, { role, content, tool_calls }] of messages.entries()) {
    if (role === "assistant" && viewedIn(tool_calls).some(isWanted)) {
      // One that the gate blocked, or that Hermes refused as disabled, loaded nothing.
      const results = messages.slice(index + 1, index + 1 + [decoded(tool_calls)].flat().length);
      if (results.some((result) => !/^\{\s*"(?:error"|success":\s*false)/.test(textOf(result.content))))
        return "tool";
    }
    if ((role === "user" || role === "system") && headedIn(textOf(content)).some(isWanted))
      return id.startsWith("cron_") ? "cron" : "command";
  }
  return undefined;
}
