import type { Boundary, Policy } from "../policy";
import type { Range } from "./judgement";
import type { ToolHit, ToolJudgement } from "./tools/judgement";

function crossing({ name }: Boundary, how: string, argument?: string, range?: Range): ToolHit {
  const reason = `${how}, which is inside the firm boundary “${name}”. No approver can release it.`;
  return { rule: "boundary", reason, score: 10, floor: true, argument, range };
}

/** The firm boundaries that a call crosses, by its tool's name or by where it reaches. */
export function boundaryHits(tool: string, judged: ToolJudgement, { boundaries }: Policy): ToolHit[] {
  const hits: ToolHit[] = [];
  const named = boundaries.find(
    (boundary) =>
      !(boundary.allowReads && judged.readOnly) &&
      !(boundary.shipped && judged.builtIn) &&
      boundary.coversTool(tool),
  );
  if (named) hits.push(crossing(named, `It uses the tool ${tool}`));
  for (const { host, sends, how, argument, range } of judged.reaches ?? []) {
    const crossed = boundaries.find(
      (boundary) => (sends || !boundary.allowReads) && boundary.coversHost(host),
    );
    if (crossed)
      hits.push(
        crossing(crossed, `${how ?? (sends ? "It sends to" : "It contacts")} ${host}`, argument, range),
      );
  }
  return hits;
}

/** The deny globs that match the whole command, or one of the commands that it would run. */
export function denyHits({ script }: ToolJudgement, { deny }: Policy): ToolHit[] {
  if (!script) return [];
  return deny.flatMap(({ glob, matches }) => {
    const part = script.judgement.parts.find(({ text }) => matches(text));
    if (!part && !(script.language === "shell" && matches(script.text.trim()))) return [];
    const reason = `The policy's deny rule “${glob}” matches it.`;
    return [{ rule: "deny", reason, score: 10, floor: true, argument: script.argument, range: part?.range }];
  });
}
