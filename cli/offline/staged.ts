import { once } from "node:events";
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf } from "@/lib/core/errors";
import { isGrave, itemLines, reportItem, type ReportedItem } from "@/lib/core/staged/report";
import { visibleEdits } from "@/lib/core/text/escape";
import { applyEdits } from "@/lib/core/text/edits";
import { countOf } from "@/lib/core/text/words";
import { readPreviews } from "@/lib/host/staged/read-previews";
import { inertLine } from "../terminal";

interface Profile {
  name: string;
  path: string;
}

function profilesUnder(home: string): Profile[] {
  let path: string;
  try {
    path = fs.realpathSync(home);
    fs.readdirSync(path);
  } catch (error) {
    throw new Error(`There is no Hermes home that can be read at ${home} (${codeOf(error)}).`, {
      cause: error,
    });
  }
  const folder = join(path, "profiles");
  const hasMore = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory();
  const named = (hasMore ? fs.readdirSync(folder).sort() : [])
    .map((name) => ({ name, path: join(folder, name) }))
    .filter((profile) => fs.existsSync(`${profile.path}/`));
  return [{ name: basename(dirname(path)) === "profiles" ? basename(path) : "default", path }, ...named];
}

/** The same JSON value, with nothing in it that a terminal would act on. */
function inertJson(value: unknown): string {
  const json = JSON.stringify(value);
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return applyEdits(
    json,
    visibleEdits(json).map(({ start, end }) => ({
      start,
      end,
      text: json.slice(start, end).replace(/[^]/g, escape),
    })),
  );
}

/** A backlog's diffs can be more than one string may hold, so each item is written as it is made. */
async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

function summary(counts: Map<ReportedItem["status"], number>, flagged: number): string {
  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  if (total === 0) return "Nothing is staged.";
  const statuses = [...counts].map(([status, count]) => `${count} ${status.replace("_", " ")}`).join(", ");
  const grave = flagged > 0 ? ` ${flagged} with a high or critical finding.` : "";
  return `${countOf(total, "staged write")}: ${statuses}.${grave}`;
}

export async function staged(home: string, { json }: { json?: boolean }): Promise<void> {
  const profiles = profilesUnder(home);
  const counts = new Map<ReportedItem["status"], number>();
  const problems: string[] = [];
  let flagged = 0;

  if (json) await print('{"items":[');
  for (const { name, path } of profiles) {
    const read = readPreviews(path);
    problems.push(...read.problems.map((problem) => `${name}: ${problem}`));
    for (const { preview } of read.items) {
      const item = reportItem(preview, name);
      await print(
        json ? (counts.size > 0 ? "," : "") + inertJson(item) : `${itemLines(item).join("\n")}\n\n`,
      );
      counts.set(item.status, (counts.get(item.status) ?? 0) + 1);
      if (item.findings.some(isGrave)) flagged++;
    }
  }
  await print(json ? `],"problems":${inertJson(problems)}}\n` : `${summary(counts, flagged)}\n`);
  for (const problem of problems) console.error(inertLine(problem));
  const allReady = [...counts.keys()].every((status) => status === "ready");
  if (!allReady || flagged > 0 || problems.length > 0) process.exitCode = 1;
}
