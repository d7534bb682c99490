import { type Answer, type Evidence, type Gathered, OVER_LIMIT, type Topic } from "./topics";

/** Answers from what was gathered on the agent's machine. A question that was not asked there fails. */
export function replay({ workspace, ...gathered }: Gathered): Evidence {
  const answers = new Map<string, unknown>();
  for (const [topic, entries] of Object.entries(gathered))
    for (const [about, answer] of entries) answers.set(`${topic} ${about}`, answer);
  return {
    workspace,
    ask: <T extends Topic>(topic: T, about: string): Answer<T> =>
      (answers.get(`${topic} ${about}`) as Answer<T> | undefined) ?? OVER_LIMIT,
  };
}
