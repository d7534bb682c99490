import type { ActionCard } from "@/lib/actions/card";
import { undoWords } from "@/lib/core/channels/undo-extent";
import { citedLines } from "@/lib/core/risk/cited";
import { oneLine } from "@/lib/core/text/escape";
import type { Message } from "../channel";

/** What public/service-worker.js shows. It holds no nonce, so it can decide nothing. */
export interface Notice {
  title: string;
  body: string;
  url: string;
  /** A notice replaces an earlier one with the same tag. */
  tag: string;
  quiet: boolean;
}

// In code points. At four bytes each, the longest notice is still within RFC 8291's 3,993.
const LONGEST = { headline: 160, agent: 60, summary: 300, cited: 160 };
const NAMED_IN_A_BURST = 3;

const headline = (card: ActionCard): string => oneLine(card.headline, LONGEST.headline);

export function noticeOf(message: Message): Notice {
  const plain = { url: message.link, tag: message.id, quiet: false };
  switch (message.kind) {
    case "request": {
      const { card } = message;
      const [cited] = citedLines(card.findings, card.cwd);
      const line = cited ? `${oneLine(`${cited.place}: ${cited.text}`, LONGEST.cited)}\n` : "";
      const body = `${line}${undoWords(card)} · Fingerprint ${card.fingerprint}\nFrom ${oneLine(card.agent, LONGEST.agent)}`;
      return { ...plain, title: headline(card), body, tag: card.id };
    }
    case "update": {
      const { card, summary } = message;
      const body = oneLine(summary, LONGEST.summary);
      return { ...plain, title: headline(card), body, tag: card.id, quiet: true };
    }
    case "burst": {
      const { cards } = message;
      const lines = cards.slice(0, NAMED_IN_A_BURST).map(headline);
      if (cards.length > lines.length) lines.push(`and ${cards.length - lines.length} more`);
      return { ...plain, title: `${cards.length} actions are waiting for you`, body: lines.join("\n") };
    }
    case "test":
      return {
        ...plain,
        title: "Countersign can reach you here",
        body: "This is a test. Nothing is waiting.",
      };
  }
}
