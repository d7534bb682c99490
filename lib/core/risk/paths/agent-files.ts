import { GUARDED } from "../../agents/all";
import { baseName, setOf } from "../../shell/data";
import { isWithin } from "./glob";
import { comparable, type Layout } from "./layout";

/** The files through which an agent can change itself, by how far a change reaches. */
export type AgentZone = "agent_config" | "agent_code" | "agent_text" | "agent_memory";

/** Parts of a Hermes home that hold work, not behaviour. */
const WORKING_FOLDER =
  /^(?:workspace|sandboxes|logs|tmp|downloads|output|plans|images|pastes|(?:\w+_)?cache|browser_screenshots)$/;
const SKILL_TEXT = /\.(?:md|txt|rst|json|ya?ml|csv|png|jpe?g|svg|pdf|html)$/;
const INSTRUCTIONS = new Set([
  ...setOf("agents.md hermes.md .hermes.md .windsurfrules .clinerules copilot-instructions.md"),
  ...GUARDED.flatMap(({ instructions = [] }) => instructions),
]);
/** The folders of the agents that we gate, and of others that a call could reach. */
const OTHER_AGENT = new RegExp(
  String.raw`/\.(?:${GUARDED.map(({ folders }) => folders).join("|")}|continue|windsurf|codeium|qwen|copilot|agents|opencode|config/(?:opencode|goose|crush))(?=/|$)`,
);
const OTHER_AGENT_FILES = new Set([
  ...setOf(".mcp.json .aider.conf.yml opencode.json"),
  ...GUARDED.flatMap(({ settings = [] }) => settings),
]);
/** OpenClaw's workspace holds, beside its work, what it is told at the start of each session. */
const WORKSPACE_PROMPT = /^\/workspace[^/]*\/(?:soul|tools|boot)\.md$/;

export const isOwnNote = (path: string): boolean => GUARDED.some(({ notes }) => notes?.test(path));

function skillZone(rest: string): AgentZone {
  return SKILL_TEXT.test(rest) && !rest.includes("/scripts/") ? "agent_text" : "agent_code";
}

/** `rest` is what follows a Hermes home, such as `/skills/x/SKILL.md`. */
function hermesZone(inHome: string): AgentZone | undefined {
  const rest = inHome.replace(/^\/profiles\/[^/]+/, "");
  const top = rest.split("/", 2)[1] ?? "";
  if (top === "skills") return skillZone(rest);
  if (top === "cron") return rest.startsWith("/cron/output/") ? undefined : "agent_code";
  if (top === "scripts") return "agent_code";
  if (top === "memories") return "agent_memory";
  if (top === "soul.md" || INSTRUCTIONS.has(top)) return "agent_text";
  return WORKING_FOLDER.test(top) ? undefined : "agent_config";
}

function otherAgentZone(rest: string): AgentZone | undefined {
  if (WORKSPACE_PROMPT.test(rest)) return "agent_text";
  if (/^\/(?:workspace[^/]*\/)?skills\//.test(rest)) return skillZone(rest);
  if (
    /^\/(?:(?:worktrees|plans|todos)\/|(?:te?mp|scratch(?:pad)?|logs)(?:\/|$)|workspace(?:-[^/]+)?(?:\/|$))/.test(
      rest,
    )
  ) {
    // A worktree is a project, with agents' settings of its own.
    const inner = OTHER_AGENT.exec(rest);
    return inner ? otherAgentZone(rest.slice(inner.index + inner[0].length)) : undefined;
  }
  return /\.mdc?$/.test(rest) ? "agent_text" : "agent_config";
}

export function agentZone(path: string, layout: Layout): AgentZone | undefined {
  const home = layout.agentHome && comparable(layout.agentHome);
  // A profile's siblings, and the home above it, are the same agent's.
  const root = home?.replace(/\/profiles\/[^/]+$/, "");
  const name = baseName(path);
  let zone: AgentZone | undefined;
  if (root && isWithin(path, root)) {
    const isOtherAgent = OTHER_AGENT.test(`/${baseName(root)}`);
    zone = (isOtherAgent ? otherAgentZone : hermesZone)(path.slice(root.length));
  } else if (path.includes("/.")) {
    const hermes = /\/\.hermes(?=\/|$)/.exec(path);
    const other = hermes ? undefined : OTHER_AGENT.exec(path);
    if (hermes) zone = hermesZone(path.slice(hermes.index + hermes[0].length));
    if (other) zone = otherAgentZone(path.slice(other.index + other[0].length));
  }
  if (zone) return zone;
  if (OTHER_AGENT_FILES.has(name)) return "agent_config";
  return INSTRUCTIONS.has(name) ? "agent_text" : undefined;
}
