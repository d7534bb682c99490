// Each event is a new process, so a released call leaves an empty file whose name says which action it was.
import fs from "node:fs";
import { join } from "node:path";
import type { HookCall } from "@/lib/core/agents/agent";
import { canonicalJson } from "@/lib/core/json/canonical";
import { sha256 } from "@/lib/core/sha256";
import { succeeds } from "../files";

const KEPT_MS = 24 * 60 * 60 * 1000;
const NAME = /^v1\.(\d+)\.(\w+)\.(\w+)\.(\w+)\.(approved|released)\.([\w-]+)$/;

interface Marks {
  /** Of the session and the tool. */
  kind: string;
  callId: string;
  args: string;
}

interface OpenCall extends Marks {
  file: string;
  releasedAt: Date;
  isApproved: boolean;
  actionId: string;
}

function marksOf({ session, tool, callId, args }: HookCall): Marks {
  const hash = (value: unknown): string => sha256(canonicalJson(value)).slice(0, 32);
  return { kind: hash([session ?? "", tool]), callId: hash(callId ?? ""), args: hash(args) };
}

export function noteOpenCall(folder: string, call: HookCall, actionId: string, isApproved: boolean): void {
  const { kind, callId, args } = marksOf(call);
  const name = ["v1", Date.now(), kind, callId, args, isApproved ? "approved" : "released", actionId].join(
    ".",
  );
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  fs.writeFileSync(join(folder, name), "", { mode: 0o600 });
}

/** Newest first, since an older twin is one that the agent's own permissions refused. Drops those of a day ago. */
function openCalls(folder: string, ofKind: string): OpenCall[] {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder).sort().reverse() : [];
  return names.flatMap((name) => {
    const [, at, kind, callId = "", args = "", how, actionId = ""] = NAME.exec(name) ?? [];
    const file = join(folder, name);
    if (Number(at) < Date.now() - KEPT_MS) fs.rmSync(file, { force: true });
    else if (kind === ofKind)
      return [
        {
          file,
          releasedAt: new Date(Number(at)),
          kind,
          callId,
          args,
          isApproved: how === "approved",
          actionId,
        },
      ];
    return [];
  });
}

/** The release of a call that has ended. With no call id it goes by the arguments, or by being the only one. */
export function takeOpenCall(
  folder: string,
  call: HookCall,
): Pick<OpenCall, "actionId" | "releasedAt"> | undefined {
  const { kind, callId, args } = marksOf(call);
  const open = openCalls(folder, kind).filter((each) => each.callId === callId);
  const candidates = open.length === 1 ? open : open.filter((each) => each.args === args);
  // Another hook may get there first.
  return candidates.find(({ file }) => succeeds(() => fs.unlinkSync(file)));
}

/** True once for a call that a person approved. */
export function spendApproval(folder: string, call: HookCall): boolean {
  const { kind, args } = marksOf(call);
  const { file, isApproved } = openCalls(folder, kind).find((each) => each.args === args) ?? {};
  if (!file || !isApproved) return false;
  return succeeds(() => fs.renameSync(file, file.replace(/approved(?=\.[\w-]+$)/, "released")));
}
