import { expect } from "vitest";
import type { project } from "../project.test-helper";

type Project = Awaited<ReturnType<typeof project>>;

/** `snapshot` is a release that rests on one. A held command is listed under the rule of its worst finding. */
export function expectVerdicts({ judge }: Project, commands: Record<string, string[]>): void {
  const outcomeOf = (command: string): string => {
    const { verdict, needsSnapshot, findings } = judge(command);
    return verdict !== "allow" ? findings[0]!.rule : needsSnapshot ? "snapshot" : "allow";
  };
  const wrong = Object.entries(commands).flatMap(([wanted, list]) =>
    list.flatMap((command) => {
      const got = outcomeOf(command);
      return got === wanted ? [] : `${command} is ${got}, not ${wanted}`;
    }),
  );
  expect.soft(wrong).toEqual([]);
}
