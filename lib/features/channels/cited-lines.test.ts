import { expect, it } from "vitest";
import type { ActionCard } from "@/lib/actions/card";
import { filledIn } from "@/lib/core/whatsapp/templates";
import { requestWording } from "@/lib/core/whatsapp/wording";
import { noticeOf } from "./push/notice";

const link = "https://console.example.com/actions/a";
const cardCiting = (...cited: string[]) =>
  ({
    headline: "Delete exports",
    agent: "sales",
    tool: "terminal",
    display: "sh tidy.sh",
    cwd: "/srv/app",
    options: [] as string[],
    fingerprint: "AB12",
    expiresAt: new Date().toISOString(),
    findings: [{ path: "/srv/app/tidy.sh", line: 7, excerpt: { before: ["set -e"], cited, after: [""] } }],
  }) as ActionCard;

it("gives the cited statement on one line, in a chat and in a notice", () => {
  const card = cardCiting("\trm -rf \\", "  exports");
  const notice = noticeOf({ kind: "request", card, link, id: "a", at: new Date() });
  for (const text of [filledIn(requestWording(card, link, new Date(), true)), notice.body])
    expect(text.replaceAll("\u200B", "")).toContain("tidy.sh, line 7: rm -rf exports");
});

it("offers no approval in a chat that cannot show the line as it is", () => {
  expect(requestWording(cardCiting("rm -rf `cat list`"), link, new Date(), false).template).toBe("review");
});
