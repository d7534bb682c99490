import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { planConnect } from "@/lib/core/hermes/gate-settings";
import {
  defaultNames,
  type HermesHome,
  isInSafeMode,
  openHome,
  readConfigText,
  unconnectedProfiles,
} from "./home";
import { install } from "./install";
import { bundledSkillsFolder } from "./installation";
import { copyState, pluginSource, readConnection, readOwnConnection, readReceipt } from "./plugin-copy";
import { findPython } from "./python";
import { uninstall } from "./uninstall";

const CONFIG = "\uFEFF# mine\r\nmodel: x\r\n";
const source = pluginSource(process.cwd());
const connection = { url: "http://127.0.0.1:1", token: "token" };
let scratch: string;
let home: HermesHome;

function write(path: string, content: string | Buffer, mode = 0o644): string {
  const file = join(scratch, path);
  fs.mkdirSync(join(file, ".."), { recursive: true });
  fs.writeFileSync(file, content, { mode });
  return file;
}

function connect(original = readConfigText(home)) {
  const steps = planConnect({ after: original ?? "", records: readReceipt(home)?.edits ?? [] });
  return install(home, { source, connection, original, steps });
}

function everything() {
  return fs
    .readdirSync(scratch, { recursive: true, encoding: "utf8" })
    .sort()
    .map((name) => {
      const stats = fs.lstatSync(join(scratch, name));
      return [name, stats.mode, stats.uid, stats.isFile() && fs.readFileSync(join(scratch, name), "hex")];
    });
}

beforeEach(() => {
  scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "countersign-home-")));
  write("home/config.yaml", CONFIG, 0o640);
  home = openHome(join(scratch, "home"));
});

afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(scratch, { recursive: true });
});

describe("install and uninstall", () => {
  it("copies the plugin, keeps secrets private, and leaves no trace afterwards", () => {
    const before = everything();
    const backup = connect()!;
    expect(fs.readFileSync(backup, "utf8")).toBe(CONFIG);
    expect([copyState(home, source), readConnection(home)]).toEqual(["current", connection]);
    const modes = [home.config, backup, join(home.plugin, "settings.json")].map(
      (file) => fs.statSync(file).mode & 0o777,
    );
    expect(modes).toEqual([0o640, 0o600, 0o600]);
    expect(connect()).toBeUndefined();
    uninstall(home);
    expect(everything()).toEqual(before);
  });

  it("takes back the edits in a released receipt, and can still disconnect to the bytes from before them", () => {
    const stored = fs.readFileSync("test/stored/machines/0004_conduct_incidents/files.jsonl", "utf8");
    for (const { path, text } of stored
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))) {
      if (/^hermes\/(?:config\.yaml|plugins\/countersign\/receipt)/.test(path)) write(path, text);
    }
    home = openHome(join(scratch, "hermes"));
    const original = fs.readFileSync(`${home.config}.before-countersign`, "utf8");
    expect(readConfigText(home)).toMatch(/transport: countersign[^]*single_query_mode: approve/);
    connect();
    expect(readConfigText(home)).not.toMatch(/transport|single_query_mode|security|approvals/);
    expect(readConfigText(home)).toMatch(/- countersign\n {2}hook_callback_timeout: 330/);
    expect(uninstall(home)).toMatchObject({ after: original, keptBackups: [] });
  });

  it("makes a missing config, and removes it again", () => {
    fs.rmSync(home.config);
    connect();
    expect(readConfigText(home)).toContain("countersign");
    uninstall(home);
    expect(fs.readdirSync(home.path)).toEqual([]);
  });

  it("writes through a linked config, and replaces a linked plugin without touching its target", () => {
    fs.renameSync(home.config, write("dotfiles/hermes.yaml", ""));
    fs.symlinkSync(join(scratch, "dotfiles/hermes.yaml"), home.config);
    fs.mkdirSync(join(home.path, "plugins"));
    fs.symlinkSync(join(scratch, "dotfiles"), home.plugin);
    expect(copyState(home, source)).toBe("link");
    connect();
    expect([fs.lstatSync(home.config).isSymbolicLink(), copyState(home, source)]).toEqual([true, "current"]);
    expect(fs.readFileSync(join(scratch, "dotfiles/hermes.yaml"), "utf8")).toContain("countersign");
  });

  it.skipIf(process.getuid?.() !== 0)(
    "gives what root makes to the home's owner (skipped unless root)",
    () => {
      for (const path of [home.path, home.config]) fs.chownSync(path, 4321, 4321);
      home = openHome(home.path);
      connect();
      expect(new Set(everything().map(([, , uid]) => uid))).toEqual(new Set([4321]));
    },
  );

  it("leaves nothing half done when the config changed meanwhile", () => {
    for (const connectedBefore of [false, true]) {
      if (connectedBefore) connect();
      const before = everything();
      expect(() => connect("model: older\n")).toThrow(/changed meanwhile/);
      expect(everything()).toEqual(before);
    }
  });

  it("stays whole when the config has since been broken, and keeps a backup that differs", () => {
    const backup = connect();
    const text = readConfigText(home);
    fs.appendFileSync(home.config, "a: [\r\n");
    const before = everything();
    expect(() => uninstall(home)).toThrow(/config.yaml, line/);
    expect(everything()).toEqual(before);
    fs.writeFileSync(home.config, `${text}later: 1\r\n`);
    expect(uninstall(home)).toMatchObject({ after: `${CONFIG}later: 1\r\n`, keptBackups: [backup] });
  });

  it("notices an edited copy, and a clone that carries another profile's token", () => {
    connect();
    fs.appendFileSync(join(home.plugin, "gate.py"), "\n");
    expect(copyState(home, source)).toBe("outdated");
    fs.cpSync(home.path, join(scratch, "clone"), { recursive: true });
    expect([readOwnConnection(home), readOwnConnection(openHome(join(scratch, "clone")))]).toEqual([
      connection,
      undefined,
    ]);
  });
});

describe("a home", () => {
  it("refuses a config that Hermes could not read either", () => {
    write("home/config.yaml", Buffer.from("a: 1\nb: é\n", "latin1"));
    expect(() => readConfigText(home)).toThrow(/line 2: this is not UTF-8/);
    write("home/config.yaml", Buffer.from("\uFEFFa: 1\n", "utf16le"));
    expect(() => readConfigText(home)).toThrow(/line 1: this is not UTF-8/);
    write("home/config.yaml", "#".repeat(2 ** 21 + 1));
    expect(() => readConfigText(home)).toThrow(/limit of 2 MiB/);
  });

  it("is the active profile by default, and knows the others", () => {
    write("home/profiles/sales/config.yaml", "");
    write("home/active_profile", "sales\r\n");
    vi.stubEnv("HERMES_HOME", home.path);
    const sales = openHome();
    expect([unconnectedProfiles(sales), unconnectedProfiles(home)]).toEqual([[home.path], [sales.path]]);
    expect(defaultNames(sales)).toEqual({
      host: defaultNames(home).host,
      agent: expect.stringMatching(/^sales-.*-[\da-f]{6}$/),
    });
    connect();
    expect(unconnectedProfiles(sales)).toEqual([]);
  });

  it("finds safe mode in .env", () => {
    write("home/.env", "# HERMES_SAFE_MODE=1\nHERMES_SAFE_MODE=0\n");
    expect(isInSafeMode(home)).toBe(false);
    write("home/.env", 'KEY=1\r\nexport HERMES_SAFE_MODE="True"\r\n');
    expect(isInSafeMode(home)).toBe(true);
  });

  it("finds Hermes's Python through the installer's launcher", () => {
    write("my agent/hermes_cli/__init__.py", "");
    const python = write("my agent/env/bin/python", '#!/bin/sh\nexec python3 "$@"\n', 0o755);
    const entry = write("my agent/hermes", "#!/usr/bin/env python3\n");
    write("bin/hermes", `#!/usr/bin/env bash\nunset PYTHONPATH\nexec "${python}" "${entry}" "$@"\n`, 0o755);
    vi.stubEnv("PATH", `${join(scratch, "bin")}:${process.env.PATH}`);
    expect(findPython(home)).toEqual({ program: python, sources: [join(scratch, "my agent")] });
    expect(() => findPython(home, join(scratch, "none"))).toThrow(/not a Python that can import Hermes/);
  });

  it("finds the managed Python and the skills of a newer installation", () => {
    const checkout = join(scratch, "agent");
    write("agent/hermes_cli/__init__.py", "");
    write("agent/skills/notes/SKILL.md", "");
    const python = write(
      "tools/cpython/bin/python3",
      `#!/bin/sh\nPATH='${process.env.PATH}' exec python3 "$@"\n`,
      0o755,
    );
    const inner = write(
      "agent/.hermes/bin/hermes",
      `#!/bin/sh\nexec ${python} -I -c 'import hermes_bootstrap' "$@"\n`,
    );
    write("bin/hermes", `#!/bin/sh\nexec ${inner} "$@"\n`, 0o755);
    vi.stubEnv("PATH", join(scratch, "bin"));
    expect(findPython(home)).toEqual({ program: python, sources: [checkout] });
    expect(bundledSkillsFolder(home)).toBe(join(checkout, "skills"));
  });
});
