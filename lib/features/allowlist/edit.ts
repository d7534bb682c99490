import { z } from "zod";
import { wireAction } from "@/lib/actions/wire";
import type { WireAction } from "@/lib/core/api/actions";
import { narrowSchema } from "@/lib/core/api/allowlist";
import { lineHunks } from "@/lib/core/files/hunks";
import { viewFile } from "@/lib/core/files/view";
import { entriesOf, LISTS, repairList, replaceEntry, requireNarrower } from "@/lib/core/hermes/allowlist";
import { maskSplitSecrets } from "@/lib/core/hermes/config-mask";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { oneLine } from "@/lib/core/text/escape";
import { recordEvent } from "@/lib/services/audit/record";
import { type Actor, requireAbility } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import { changeFiles } from "../changes/change-files";
import { reportedConfig } from "./config";
import { CONFIG_FILE, entryDigest, findEntry } from "./entry";

const editSchema = z.discriminatedUnion("op", [
  z.object({ op: z.literal("revoke"), id: z.string() }),
  narrowSchema.extend({ op: z.literal("narrow"), id: z.string() }),
  z.object({ op: z.literal("repair"), profileId: z.uuid(), list: z.enum(["allowlist", "deny"]) }),
]);
export type ListEdit = z.input<typeof editSchema>;

/** What each edit is called in History. A repair goes by its list. */
export const TOOLS = {
  revoke: "revoke_allowlist_entry",
  narrow: "narrow_allowlist_entry",
  allowlist: "repair_allowlist",
  deny: "repair_deny_list",
};

const EVENTS = {
  revoke: "allowlist.revoked",
  narrow: "allowlist.narrowed",
  repair: "allowlist.repaired",
} as const;

interface Plan {
  profileId: string;
  headline: string;
  contentId: string;
  before: string;
  after: string;
}

/** Masked, and blank except round the change. */
export interface EditPreview {
  before: string;
  after: string;
  /** Names the file that the diff is of. */
  version: string;
}

async function plan(edit: ListEdit): Promise<Plan> {
  const row = edit.op === "repair" ? undefined : await findEntry(db(), edit.id);
  const profileId = edit.op === "repair" ? edit.profileId : row!.profileId;
  const profile = await db().profile.findUnique({ where: { id: profileId }, select: { agent: true } });
  if (!profile) throw new Refusal("not_found", "There is no such profile.");
  const file = await reportedConfig(db(), profileId);
  if (typeof file === "string") throw new Refusal("conflict", `${file} Nothing was changed.`);
  if (file.contentId === null) throw new Refusal("conflict", "This profile no longer has a config.yaml.");

  const base = { profileId, contentId: file.contentId, before: file.source };
  const of = `of ${profile.agent.name}`;
  if (edit.op === "repair") {
    const path = LISTS[edit.list];
    return { ...base, headline: `Repair ${path.join(".")} ${of}`, after: repairList(file.source, path) };
  }
  const raw = entriesOf(file.config).find((entry) => entryDigest(entry) === row!.digest);
  if (raw === undefined) throw new Refusal("conflict", "This entry is no longer in the file.");
  const replacements = edit.op === "narrow" ? edit.to : [];
  requireNarrower(raw, replacements);
  return {
    ...base,
    headline: `${edit.op === "narrow" ? "Narrow" : "Revoke"} “${oneLine(row!.entry, 80)}” in the allowlist ${of}`,
    after: replaceEntry(file.source, raw, replacements),
  };
}

export async function previewListEdit(actor: Actor, input: unknown): Promise<EditPreview> {
  requireAbility(actor, "secure");
  const { contentId, before, after } = await plan(parseOrRefuse(editSchema, input));
  const bytesOf = (text: string): Buffer => Buffer.from(maskSplitSecrets(text));
  const view = viewFile({ path: CONFIG_FILE, before: bytesOf(before), after: bytesOf(after) });
  const near = lineHunks(view.before!, view.after!).flat();
  const narrowed = (side: "before" | "after"): string => {
    const lines: string[] = [];
    for (const line of near) if (line[side]) lines[line[side] - 1] = line.text;
    return Array.from(lines, (text = "") => `${text}\n`).join("");
  };
  return { before: narrowed("before"), after: narrowed("after"), version: contentId };
}

/** Asks the host to make the edit. With `version`, only to the file whose diff was shown. */
export async function editConfigList(actor: Actor, input: unknown, version?: string): Promise<WireAction> {
  requireAbility(actor, "secure");
  const edit = parseOrRefuse(editSchema, input);
  const { profileId, headline, contentId, after } = await plan(edit);
  if (version !== undefined && version !== contentId)
    throw new Refusal(
      "conflict",
      "config.yaml changed after its diff was shown. Nothing was written: look again.",
    );
  const tool = TOOLS[edit.op === "repair" ? edit.list : edit.op];
  const entryId = edit.op === "repair" ? undefined : edit.id;

  const actionId = await transaction(async (tx) => {
    const files = [{ path: CONFIG_FILE, before: contentId, after: Buffer.from(after) }];
    const changeId = await changeFiles(tx, actor, { profileId, tool, headline, files });
    if (entryId) await tx.allowlistEntry.update({ where: { id: entryId }, data: { changeId } });
    await recordEvent(tx, {
      type: EVENTS[edit.op],
      actor,
      facts: { profile: profileId, entry: entryId, change: changeId },
    });
    return changeId;
  });
  return wireAction(actionId);
}
