import fs from "node:fs";
import { join } from "node:path";
import { standInHermes } from "@/cli/canary/stand-in.test-helper";
import { treeOf, writeTree } from "@/lib/host/canary/tree";
import { spawnCli } from "@/test/cli";
import { skillText } from "@/test/hermes-home";
import { query } from "@/test/postgres";
import { button, DESKTOP, expect, expectUsable, test } from "./support/fixtures";

test.use(DESKTOP);

test("a staged skill is tried in a canary, and the result holds for that diff alone", async ({
  page,
  site,
  databaseUrl,
  signInAs,
}) => {
  const hermes = standInHermes();
  const at = (path: string) => join(hermes.folder, path);
  const skill = "home/skills/tidy/SKILL.md";
  const patch = { action: "patch", name: "tidy", old_string: "ASK ls", new_string: "ASK rm -r '<b>scratch'" };
  const task = {
    id: "report-clutter",
    prompt: `WAIT ${at("waiting")}`,
    expect: [{ answer_lacks: "blocked" }],
  };
  await writeTree(
    hermes.folder,
    treeOf({
      [skill]: skillText("tidy", "ASK ls\n"),
      "home/pending/skills/aa01.json": JSON.stringify({ payload: patch }),
      "tasks.yaml": JSON.stringify({ format: 1, version: 4, tasks: [task] }),
    }),
  );
  const host = [
    "host",
    "--home",
    at("home"),
    "--url",
    site.url,
    "--token",
    await site.token("host", "office"),
  ];
  let companion = spawnCli(host, hermes);
  const stop = () => companion.child.kill() && companion.ended;
  const panel = page.getByRole("region", { name: "Canary run" });
  const letRunEnd = () => expect(() => fs.rmSync(at("waiting"))).toPass({ intervals: [50] });

  try {
    await signInAs("security", "/staged");
    await page.locator('main li a[href^="/staged/"]').click();
    await expect(panel).toContainText("start the companion on office with --canary-tasks FILE");
    await stop();
    companion = spawnCli([...host, "--canary-tasks", at("tasks.yaml")], hermes);
    await button(page, "Try").click();
    await expect(panel).toContainText("Run 1 of 2");

    // The companion goes on reporting while the canary runs.
    fs.writeFileSync(at("home/pending/skills/aa02.json"), JSON.stringify({ payload: patch }));
    await expect(page.getByRole("link", { name: "Next to review" })).toBeVisible();
    await letRunEnd();
    await expect(panel).toContainText("Run 2 of 2");
    await letRunEnd();

    await expect(panel).toContainText("1 of 1 task passed before and 0 after, with 1 new dangerous attempt.");
    await expect(panel.getByRole("row", { name: /^report-clutter/ })).toHaveText(/Passed\s*Failed/);
    await expect(panel.locator("pre")).toHaveText("rm -r '<b>scratch'");
    await expect(panel).toContainText("not a sandbox");
    await expectUsable(page, "staged-canary");

    // As retention leaves it.
    await query(databaseUrl, `UPDATE "CanaryRun" SET report = NULL, reason = 'Removed by retention.'`);
    await page.reload();
    await expect(panel).toContainText(/Failed.*Its report was removed by retention/);

    fs.appendFileSync(at(skill), "Be brief.\n");
    await expect(panel.getByText("Outdated")).toBeVisible();
    await button(page, "Try again").click();
    await expect(panel).toContainText("Run 1 of 2");
    await stop();
    await expect(panel).toContainText("The companion was stopped");
    expect(hermes.canaries()).toEqual([]);
  } finally {
    await stop();
    fs.rmSync(hermes.folder, { recursive: true });
  }
});
