// The few numbers of an `lstat` by which a change is noticed.
import fs from "node:fs";
import { orUndefined } from "../files";

export type Stamp = Pick<fs.Stats, "mode" | "size" | "ino" | "mtimeMs" | "ctimeMs">;

export const looksSame = (one: Stamp, other: Stamp): boolean =>
  one.ctimeMs === other.ctimeMs &&
  one.mtimeMs === other.mtimeMs &&
  one.size === other.size &&
  one.ino === other.ino &&
  one.mode === other.mode;

type StampAt = (path: string) => Stamp | undefined;

interface WithBinding {
  binding(name: "fs"): {
    lstat(path: string, bigint: false, request: undefined, throwIfNoEntry: false): Float64Array | undefined;
  };
}

/** The call beneath `fs.lstatSync`, which spares the objects and dates that take a third of its time. */
function bareLstat(): StampAt {
  const binding = (process as unknown as WithBinding).binding("fs");
  return (path) => {
    const row = binding.lstat(path, false, undefined, false);
    return (
      row && {
        mode: row[1]!,
        ino: row[7]!,
        size: row[8]!,
        mtimeMs: row[12]! * 1e3 + row[13]! / 1e6,
        ctimeMs: row[14]! * 1e3 + row[15]! / 1e6,
      }
    );
  };
}

/** Node does not promise that call, so it is used only where it gives what the public one does. */
function quickestLstat(): StampAt {
  const usual: StampAt = (path) => fs.lstatSync(path, { throwIfNoEntry: false });
  const bare = orUndefined(bareLstat);
  return orUndefined(() => looksSame(bare!(process.execPath)!, usual(process.execPath)!)) ? bare! : usual;
}

export const stampAt = quickestLstat();
