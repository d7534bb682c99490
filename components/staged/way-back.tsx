import type { ReactNode } from "react";
import type { RestorePlan } from "@/lib/features/versions/go-back";
import { Notice } from "../ui/notice";
import { FileDiff } from "./file-diff";

/** What a restore or a rollback would change, and what it cannot. */
export function WayBackPreview({ files, left }: Pick<RestorePlan, "files" | "left">): ReactNode {
  return (
    <>
      {left.length > 0 && (
        <Notice tone="warn">
          These may have changed too, and stay as they are now. The console keeps no dot file, link or file
          over 1 MiB, and nothing past retention.
          {left.map((path) => (
            <code key={path} className="block text-[13px]">
              {path}
            </code>
          ))}
        </Notice>
      )}
      {files.map((file) => (
        <FileDiff key={file.path} file={file} />
      ))}
    </>
  );
}
