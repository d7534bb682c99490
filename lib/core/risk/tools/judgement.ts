import type { Edit } from "../../text/edits";
import type { Contact, Hit, Place } from "../judgement";
import type { Script } from "../script";
import { HOLD_SCORE, type Interpreter, type ToolArgs } from "../types";

export const UNKNOWN_TOOL_RULE = "unknown_tool";

export interface ToolCall {
  tool: string;
  args: ToolArgs;
  place: Place;
  /** The address that the session's browser is on. */
  page?: string;
  interpreter?: Interpreter;
}

/** A hit whose range, if it has one, is in the raw text of a top-level argument. */
export interface ToolHit extends Hit {
  argument?: string;
}

export interface Reach extends Contact {
  argument?: string;
  /** The words before the host in a reason, such as "It types on". */
  how?: string;
}

export interface Masking {
  /** Masks chosen by whoever judged these arguments, in place of those for ordinary text. */
  chosen?: Readonly<Record<string, Edit[]>>;
  /** The values that those masks hide, whose copies in other arguments are masked too. */
  secrets?: string[];
  /** The files that the call writes, where its `path` alone does not say. */
  files?: string[];
  /** Whether an argument, at any depth, holds what is typed into a page or a screen. */
  isTyped?: (name: string, value: string) => boolean;
  /** The one argument that is the whole display. */
  only?: string;
}

/** What the shipped rules make of a call, before the policy has its say. */
export interface ToolJudgement {
  /** The score when no hit gives a higher one. */
  baseScore: number;
  hits: ToolHit[];
  readOnly: boolean;
  /** It is given the masked arguments, so it cannot repeat a secret. */
  headline: (maskedArgs: ToolArgs) => string;
  changedPaths?: string[];
  reaches?: Reach[];
  script?: Script & { argument: string };
  masking?: Masking;
  reviewable?: boolean;
  /** One of Hermes's own tools. */
  builtIn?: boolean;
  /** An argument is missing or of the wrong type. */
  malformed?: boolean;
}

export type ToolJudge = (call: ToolCall) => ToolJudgement;

type Headline = ToolJudgement["headline"];

export function reading(headline: Headline, hits: ToolHit[] = []): ToolJudgement {
  return { baseScore: 0, hits, readOnly: true, headline };
}

export function changing(headline: Headline, hits: ToolHit[] = []): ToolJudgement {
  return { baseScore: 2, hits, readOnly: false, headline };
}

export function unknownAction(tool: string): ToolHit {
  const reason = `This action of ${tool} is not one that the shipped rules know.`;
  return { rule: "unknown_action", reason, score: HOLD_SCORE, argument: "action" };
}

export const OUTGOING_MESSAGE: ToolHit = {
  rule: "outgoing_message",
  reason: "It sends a message to other people.",
  score: 6,
  irreversible: "A sent message cannot be recalled.",
};
