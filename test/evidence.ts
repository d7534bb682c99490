import { Downloads } from "@/lib/host/evidence/downloads";
import { gather, toSend } from "@/lib/host/evidence/gather";
import { shell } from "./calls";
import { scratchHome } from "./scratch-home";

/** A real folder, and proposals that carry what a companion would find in it. Commands are only ever classified. */
export function watchedFolder(files: Record<string, string> = {}) {
  const folder = scratchHome(files);
  const past = { downloads: new Downloads(), since: undefined as number | undefined };
  function looked(command: string, more: object = {}) {
    const call = shell(command, { cwd: folder.path, ...more });
    return { ...call, ...toSend(gather(call as never, past)!.gathered, call as never) };
  }
  return { ...folder, past, looked };
}
