import fs from "node:fs";
import { basename } from "node:path";
import { LEDGER } from "./ledger";

/** Hermes writes its database and logs all the time, and its scheduler's lock every minute. */
const NOISE = /^\.|\.(?:db(?:-\w+)?|log|lock|pid)$/;
/** The kernel allows each user only so many watches. */
const MOST_WATCHES = 4096;

/** Only a hint that it is worth looking early: some file systems send no events, and watches can run out. */
export class Watcher {
  readonly #watches = new Map<string, fs.FSWatcher>();

  constructor(private readonly onChange: () => void) {}

  watchOnly(folders: string[]): void {
    const wanted = new Set(folders.toSorted((a, b) => a.length - b.length).slice(0, MOST_WATCHES));
    for (const folder of this.#watches.keys()) if (!wanted.has(folder)) this.#drop(folder);
    for (const folder of wanted) if (!this.#watches.has(folder)) this.#add(folder);
  }

  #add(folder: string): void {
    try {
      const watch = fs.watch(folder, { persistent: false }, (_event, name) => {
        // An event that names the folder itself may mean that it is gone, and one made in its place needs a new watch.
        if (name === basename(folder)) this.#drop(folder);
        else if (name && NOISE.test(name) && name !== basename(LEDGER)) return;
        this.onChange();
      });
      this.#watches.set(
        folder,
        watch.on("error", () => this.#drop(folder)),
      );
    } catch {
      // The next poll covers this folder.
    }
  }

  #drop(folder: string): void {
    this.#watches.get(folder)?.close();
    this.#watches.delete(folder);
  }
}
