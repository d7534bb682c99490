import { z } from "zod";
import { normaliseLogin } from "../people/credentials";
import { inWords } from "../text/words";
import { compileGlob } from "./glob";
import type { ApproverRoute } from "./types";

export interface WrittenRoute {
  agents: string[];
  tools: string[];
  people: string[];
  groups: string[];
}

export function checkRoute({ agents, tools, people, groups }: WrittenRoute, context: z.RefinementCtx): void {
  if (agents.length + tools.length === 0)
    context.addIssue({
      code: "custom",
      message: `names no agents and no tools. For every action, write tools: ["*"].`,
    });
  if (people.length + groups.length === 0)
    context.addIssue({
      code: "custom",
      message: "names no people and no groups, so it would give actions to nobody.",
    });
}

function anyOf(globs: string[]): (name: string) => boolean {
  const matchers = globs.map((glob) => compileGlob(glob));
  return (name) => matchers.length === 0 || matchers.some((matches) => matches(name));
}

export function compileRoutes(routes: WrittenRoute[], members: Record<string, string[]>): ApproverRoute[] {
  const written = Object.entries(members);
  return routes.map((route) => {
    const [forAgent, forTool] = [anyOf(route.agents), anyOf(route.tools)];
    const groups = route.groups.map((group) => group.toLowerCase());
    const listed = written.flatMap(([group, logins]) => (groups.includes(group.toLowerCase()) ? logins : []));
    return {
      matches: (agent, tool) => forAgent(agent) && forTool(tool),
      logins: [...route.people, ...listed].map(normaliseLogin),
      groups,
      words: inWords([...route.groups, ...route.people], "or"),
    };
  });
}
