import fs from "node:fs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { hostOf } from "@/test/host-requests";
import { scratchHome } from "@/test/scratch-home";
import { openHome } from "../hermes/home";
import { companionFolder, makeCompanionFolder } from "./folder";
import { canBeProject, noteProject, projectAt, readProjects } from "./projects";
import { register } from "./registry";

const words = (text: string) => text.trim().split(/\s+/);

describe("a project", () => {
  const surroundings = {
    home: "/home/ana",
    agentFolders: ["/srv/bot", "/home/ana/.openclaw"],
    ownFolders: ["/srv/companion", "/data/console"],
  };

  it.each(
    words(`/home/ana/site /home/ana/.config/nvim /home/ana/.dotfiles /home/ana/site/.claude/worktrees/fix
      /home/ana/.openclaw/workspace /home/ana/.openclaw/workspace-sales/notes /home/ana/.codex/worktrees/a1/site
      /srv/site /opt/app /tmp/try /app /usr/src/app /var/www/shop /mnt/c/Users/ana/site /private/var/folders/a/b/T/try`),
  )("can be %s", (folder) => expect(canBeProject(folder, surroundings)).toBe(true));

  it.each(
    words(`/ /home /home/ana /home/ben /Users/ben /root /tmp /private/tmp /srv /etc /etc/nginx /private/etc /usr/local/bin
      /var/lib/postgresql /var/www /proc/1 /Library/Keychains /mnt/c/Windows /mnt/c/Users/ana /home/ana/.ssh /home/ana/.ssh/old
      /home/ben/.ssh /home/ana/.aws /home/ana/.gnupg /home/ana/.config /home/ana/.config/gh /home/ana/.docker
      /home/ana/.local/share /home/ana/.password-store/work /home/ana/Library/Safari /home/ana/.mozilla/firefox
      /home/ana/.hermes /home/ana/.hermes/cron /home/ana/.claude/projects /home/ana/.openclaw /srv/bot /srv/bot/plugins
      /home/ana/.countersign/pg /home/ana/.countersign-companion/undone /srv/companion/snapshots /data/console`),
  )("is never %s", (folder) => expect(canBeProject(folder, surroundings)).toBe(false));

  it("is the git top level by its real path, or else the folder, and never a home that is in git", () => {
    const home = scratchHome({
      ".git/HEAD": "",
      "site/.git": "gitdir: x",
      "site/src/a": "",
      "notes/2026/a": "",
    });
    home.write("data/countersign.json", "");
    home.write("data/secret", "");
    fs.symlinkSync("site/src", home.at("link"));
    fs.symlinkSync(".", home.at("back"));
    const at = (cwd: string) => projectAt(cwd, { home: home.path, agentFolders: [], ownFolders: [] });
    expect(["site/src", "link", "notes/2026"].map(home.at).map(at)).toEqual(
      ["site", "site", "notes/2026"].map(home.at),
    );
    for (const cwd of ["", "back", "missing", "site/src/a", "data"])
      expect(at(home.at(cwd)), cwd).toBeUndefined();
    expect(at("site")).toBeUndefined();
  });

  it("is covered once it is announced, but for the folders of agents and consoles in it, for thirty days", async () => {
    const [home, work] = [scratchHome(), scratchHome({ a: "a", "bot/token": "t", "data/secret": "s" })];
    const agent = { kind: "codex", path: work.at("bot"), dataFolder: work.at("data") };
    register(makeCompanionFolder(companionFolder()), agent);
    const { survey } = hostOf(home.path, []);
    const statuses = () =>
      Promise.all(
        ["a", "bot/token", "data/secret"].map(async (name) => (await survey({ path: work.at(name) })).status),
      );
    expect(await statuses()).toEqual(["refused", "refused", "refused"]);
    noteProject(openHome(home.path), work.path);
    expect(await statuses()).toEqual(["done", "refused", "refused"]);

    const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 31 * 86_400_000);
    onTestFinished(() => later.mockRestore());
    expect(readProjects(openHome(home.path))).toEqual([]);
  });
});
