import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export const skillText = (name: string, body = "Call back within 2 days.\n") =>
  `---\nname: ${name}\ndescription: Notes for ${name}\n---\n${body}`;

/** A scratch folder that is removed when the test ends, with the means to play Hermes in it. */
export function scratchHome(files: Record<string, string> = {}) {
  const path = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "countersign-home-")));
  onTestFinished(() => fs.rmSync(path, { recursive: true, force: true }));
  return filesIn(path, files);
}

/** The companion's folder, of which each test has its own. */
export const companionFiles = () => filesIn(process.env.COUNTERSIGN_COMPANION_DIR!, {});

function filesIn(path: string, files: Record<string, string>) {
  const at = (name: string) => join(path, name);
  const write = (name: string, content: string | Buffer) => {
    fs.mkdirSync(dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    path,
    at,
    write,
    read: (name: string) => fs.readFileSync(at(name), "utf8"),
    has: (name: string) => fs.existsSync(at(name)),
    stage(subsystem: "skills" | "memory", id: string, payload: object, profile = "") {
      const record = { id, subsystem, origin: "assistant_tool", created_at: Date.now() / 1000, payload };
      const name = join(profile, "pending", subsystem, `${id}.json`);
      write(`${name}.tmp`, JSON.stringify(record));
      fs.renameSync(at(`${name}.tmp`), at(name));
    },
    /** Every file's text and every folder, hidden ones too, below these folders. */
    tree(folders = ["skills", "pending"]) {
      const names = folders.flatMap((folder) =>
        fs.existsSync(at(folder))
          ? fs
              .readdirSync(at(folder), { recursive: true, encoding: "utf8" })
              .map((name) => join(folder, name))
          : [],
      );
      return Object.fromEntries(
        names.map((name) => [
          name,
          fs.statSync(at(name)).isFile() ? fs.readFileSync(at(name), "utf8") : null,
        ]),
      );
    },
  };
}

export type ScratchHome = ReturnType<typeof scratchHome>;

/** One record that changes a file, removes one with its folder, and makes two in new folders. */
export const BATCH = {
  files: {
    "skills/calls/SKILL.md": skillText("calls"),
    "skills/calls/references/old.md": "Old notes.\n",
  },
  payload: {
    action: "batch",
    operations: [
      { action: "patch", name: "calls", old_string: "2 days", new_string: "1 day" },
      { action: "remove_file", name: "calls", file_path: "references/old.md" },
      { action: "create", name: "viewings", content: skillText("viewings") },
      { action: "write_file", name: "viewings", file_path: "scripts/fmt.py", file_content: "print(1)\n" },
    ],
  },
  applied: {
    "skills/calls": null,
    "skills/calls/SKILL.md": skillText("calls", "Call back within 1 day.\n"),
    "skills/viewings": null,
    "skills/viewings/SKILL.md": skillText("viewings"),
    "skills/viewings/scripts": null,
    "skills/viewings/scripts/fmt.py": "print(1)\n",
    "pending/skills": null,
  },
};
