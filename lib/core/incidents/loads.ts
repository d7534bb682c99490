import type { SkillLoad } from "../api/companion-jobs";
import { decoded } from "../conduct/transcript";
import type { Transcript } from "../conduct/types";
import { isSettings, settingAt } from "../hermes/config";
import { refersToSkill } from "../risk/quarantine";

const MOST_TIMES = 100;
/** The message that starts a session is a little older than it. One that is much older was copied from elsewhere. */
const BEFORE_START_MS = 60_000;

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

/** Each message by which a session came by one of these skills. */
function loadsIn({ id, messages }: Transcript, skills: string[]): { index: number; how: SkillLoad["how"] }[] {
  const isWanted = (reference: string): boolean => skills.some((skill) => refersToSkill(reference, skill));
  return messages.flatMap(({ role, content, tool_calls }, index): ReturnType<typeof loadsIn> => {
    if (role === "assistant" && viewedIn(tool_calls).some(isWanted)) {
      // One that the gate blocked, or that Hermes refused as disabled, loaded nothing.
      const results = messages.slice(index + 1, index + 1 + [decoded(tool_calls)].flat().length);
      if (results.some((result) => !/^\{\s*"(?:error"|success":\s*false)/.test(textOf(result.content))))
        return [{ index, how: "tool" }];
    }
    if ((role === "user" || role === "system") && headedIn(textOf(content)).some(isWanted))
      return [{ index, how: id.startsWith("cron_") ? "cron" : "command" }];
    return [];
  });
}

/** How a session first came by one of these skills, if it did, and each time at which it may have. */
export function howLoaded(
  transcript: Transcript,
  skills: string[],
): Pick<SkillLoad, "how" | "loadedAt"> | undefined {
  const loads = loadsIn(transcript, skills);
  if (loads.length === 0) return undefined;
  // A message can wait in a queue, so the skill was read between its time and that of the next.
  const times = loads
    .flatMap(({ index }) => transcript.messages.slice(index, index + 2))
    .map(({ timestamp }) => new Date(Number(timestamp) * 1000));
  const earliest = Date.parse(transcript.time ?? "") - BEFORE_START_MS;
  const areKnown =
    times.length <= MOST_TIMES &&
    times.every((time) => time.getTime() >= earliest && time.getUTCFullYear() < 10_000);
  return { how: loads[0]!.how, loadedAt: areKnown ? times.map((time) => time.toISOString()) : undefined };
}
