import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { packageRoot } from "@/cli/package-root";
import { build } from "@/scripts/build/parts.js";
import { scratchFolder } from "./launcher";

// Not root, so that PostgreSQL runs as the one user that the namespace has.
const AS_ORDINARY_USER = ["unshare", "--map-user=1000", "--map-group=1000"];

/**
 * A real file system of this size for the current test, or undefined where none may be mounted. It is in a user and
 * mount namespace of its own, so it needs no privilege and goes with the test however that ends.
 */
export async function smallDisk(megabytes: number) {
  const folder = scratchFolder();
  const script = `mount -t tmpfs -o size=${megabytes}m tmpfs "$0" && ${AS_ORDINARY_USER.join(" ")} nsenter -V && exec cat`;
  const holder = spawn("unshare", ["--map-root-user", "--mount", "sh", "-c", script, folder]);
  onTestFinished(() => void holder.stdin.destroy());
  const mounted = await Promise.race([
    once(holder.stdout, "data").then(() => true),
    once(holder, "exit").then(() => false),
  ]).catch(() => false);
  if (!mounted) return undefined;

  // The user in there would not wait for a build by this one.
  await build(["cli", "web"]);
  const inside = `/proc/${holder.pid}/root${folder}`;
  // The mount hides this link from those in the namespace, so one path serves both sides.
  symlinkSync(join(inside, "data"), join(folder, "data"));
  const enter = ["nsenter", `--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
  return {
    data: join(folder, "data"),
    /** For `spawnCli`. */
    through: [...enter, `--wd=${packageRoot}`, ...AS_ORDINARY_USER],
    fill() {
      try {
        for (;;) appendFileSync(join(inside, "filler"), Buffer.alloc(2 ** 22));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
      }
    },
    makeRoom: () => rmSync(join(inside, "filler")),
  };
}
