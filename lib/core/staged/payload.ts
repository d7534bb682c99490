import { isSettings, type Settings } from "../hermes/config";
import { invalid, Obstacle } from "./obstacle";

/** Undefined when the field is absent or null. */
export function textAt(fields: Settings, name: string): string | undefined {
  const value = fields[name];
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "string") throw invalid(`The record's ${name} is not text.`);
  if (!value.isWellFormed()) throw invalid(`The record's ${name} holds half of a character.`);
  return value;
}

export function missing(name: string): Obstacle {
  return invalid(`The record has no ${name}.`);
}

/** The newer shape has `operations` and no action. */
export function isBatch({ action, operations }: Settings): boolean {
  return action === "batch" || (!action && operations !== undefined && operations !== null);
}

export function operationsOf(payload: Settings, limit: number): Settings[] {
  if (!isBatch(payload)) return [payload];
  const { operations } = payload;
  if (!Array.isArray(operations) || operations.length === 0) throw invalid("The batch has no operations.");
  if (operations.length > limit) {
    throw invalid(`The batch has ${operations.length} operations, over the limit of ${limit}.`);
  }
  if (!operations.every(isSettings)) throw invalid("An operation of the batch is not an object.");
  return operations;
}

/** Does each step in turn, and says which of several met an obstacle. */
export function inTurn<QueuedWrite, Result>(
  steps: readonly QueuedWrite[],
  act: (step: QueuedWrite) => Result,
): Result[] {
  return steps.map((step, index) => {
    try {
      return act(step);
    } catch (error) {
      if (!(error instanceof Obstacle) || steps.length === 1) throw error;
      throw new Obstacle(error.status, `Operation ${index + 1}: ${error.message}`, error.need);
    }
  });
}
