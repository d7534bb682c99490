// A script sets its trap first, and the variables that the trap uses later. So a trap is walked when its shell ends.
import { type Data, guessed } from "./data";
import type { Machine } from "./machine";
import type { Values } from "./scope";
import type { Frame } from "./step";

export interface Trap {
  action: Data;
  frame: Frame;
  /** The variables and the folder at the moment when it was set. */
  variables: Map<string, Values>;
  cwd: string;
}

export function setTrap(machine: Machine, action: Data, frame: Frame): void {
  const { variables, cwd } = machine.scope;
  machine.spend(variables.size / 16);
  machine.traps.push({ action, frame, variables: new Map(variables), cwd });
}

/** A trap may fire early, so it is also walked with the values and the folder that were replaced since it was set. */
export function walkTraps(machine: Machine, first = 0): void {
  const { scope, traps } = machine;
  while (traps.length > first) {
    const { action, frame, variables, cwd } = traps.splice(first, 1)[0]!;
    scope.isolated(() => {
      const changed = [...scope.variables].filter(([name, now]) => now !== variables.get(name));
      for (const [name, now] of changed)
        if (!name.endsWith(")")) scope.set(name, guessed(now ?? variables.get(name)!));
      scope.isolated(() => machine.script(action, frame));
      const replaced = changed.filter(([name]) => variables.get(name)?.[0]?.value);
      if (replaced.length === 0) return;
      for (const [name] of replaced) scope.set(name, variables.get(name));
      scope.cwd = cwd;
      machine.script(action, frame);
    });
  }
}

/** Walks `body`, and then the traps that it set. */
export function withTraps(machine: Machine, body: () => Data): Data {
  const first = machine.traps.length;
  const output = body();
  walkTraps(machine, first);
  return output;
}
