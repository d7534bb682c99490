// The real companion against the real console.
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import type { ApiClient } from "@/test/api";
import { runCli } from "@/test/cli";
import { endOf, heldWrites, startCompanion, until, withConsole } from "@/test/companion";
import type { TestConsole } from "@/test/console";
import { scratchHome, skillText } from "@/test/scratch-home";
import { Bounds } from "@/lib/host/companion/bounds";
import { Companion } from "@/lib/host/companion/companion";
import { SnapshotStore } from "@/lib/host/store/store";
import { companionFolder, makeCompanionFolder } from "@/lib/host/companion/folder";
import { makeStateFolder } from "@/lib/host/companion/state";
import { openHome } from "@/lib/host/hermes/home";
import { ConsoleClient } from "../console-client";
import { batches, REQUEST_BYTES } from "@/lib/host/companion/connection";

let server: TestConsole;
let reviewer: ApiClient;
withConsole((started) => ({ server, reviewer } = started));

/** A home with one skill, whose name tells its writes from those of other tests. */
function homeWith(name: string, text = skillText(name)) {
  const file = `skills/${name}/SKILL.md`;
  const home = scratchHome({ [file]: text });
  return {
    ...home,
    file,
    patch: (id: string, to: string) =>
      home.stage("skills", id, { action: "patch", name, old_string: "2 days", new_string: to }),
    start: () => startCompanion(home.path, ["--data", server.data]),
    held: async (count = 1) => (await heldWrites(reviewer, name, count)).map(({ id }) => id),
  };
}

async function approve(id = "") {
  expect((await reviewer.decide(id, "approve")).status).toBe(200);
  return endOf(reviewer, id);
}

describe("staged writes", () => {
  it("applies an approved one byte for byte, and removes a rejected one", async () => {
    const text = `\uFEFF${skillText("bytes", "Rückruf: 2 days 🙂\n").replaceAll("\n", "\r\n")}`;
    const home = homeWith("bytes", text);
    const companion = home.start();
    await companion.said("Connected");
    home.patch("0000000a", "a year");
    await reviewer.decide((await home.held())[0]!, "reject");
    await until(() => !home.has("pending/skills/0000000a.json"));
    expect(home.read(home.file)).toBe(text);

    home.patch("0000000b", "1 day");
    expect(await approve((await home.held())[0])).toBe("settled");
    expect(home.read(home.file)).toBe(text.replace("2 days", "1 day"));
    expect([await companion.stop(), companion.printed.stderr]).toEqual([0, ""]);
    expect(home.has("countersign-host/lock")).toBe(false);
  });

  it("staged-stale: an approval waits for an offline host, and a file edited meanwhile is not written", async () => {
    const home = homeWith("edited");
    home.patch("0000000a", "1 day");
    const first = home.start();
    const [id = ""] = await home.held();
    await first.stop();
    await reviewer.decide(id, "approve");
    fs.appendFileSync(home.at(home.file), "Someone's line.\n");
    const edited = home.read(home.file);
    expect(await reviewer.state(id)).toBe("approved");

    home.start();
    expect(["failed", "cancelled"]).toContain(await endOf(reviewer, id));
    expect(home.read(home.file)).toBe(edited);
    expect(await approve((await home.held())[0])).toBe("settled");
    expect(home.read(home.file)).toBe(edited.replace("2 days", "1 day"));
  });

  it("staged-failed-apply: of two approved patches to the same words, the second is never shown as applied", async () => {
    const home = homeWith("twice");
    home.patch("0000000a", "1 day");
    home.patch("0000000b", "4 hours");
    const first = home.start();
    const ids = await home.held(2);
    await first.stop();
    for (const id of ids) await reviewer.decide(id, "approve");
    home.start();
    expect(await endOf(reviewer, ids[0]!)).toBe("settled");
    await until(async () => !["approved", "released"].includes(await reviewer.state(ids[1]!)));
    expect(await reviewer.state(ids[1]!)).not.toBe("settled");
    expect(home.read(home.file)).toMatch(/within (?:1 day|4 hours)\./);
    expect(fs.readdirSync(home.at("pending/skills"))).toHaveLength(1);
  });

  it("ends the review of a profile's writes when the profile is removed", async () => {
    const home = homeWith("staying");
    home.write("profiles/old/skills/leaving/SKILL.md", skillText("leaving"));
    home.stage("skills", "0000000a", { action: "delete", name: "leaving" }, "profiles/old");
    home.start();
    const [write] = await heldWrites(reviewer, "leaving");
    fs.rmSync(home.at("profiles/old"), { recursive: true });
    expect(await endOf(reviewer, write!.id)).toBe("cancelled");
  });

  it("finds a profile made later, and sends more than fits in one request", async () => {
    const home = homeWith("first");
    await home.start().said("Connected");
    const large = (letter: string) => `${letter}${"東".repeat(97)}\n`.repeat(1000);
    const operations = [..."abcdef"].map((letter) => ({
      action: "write_file",
      name: "later",
      file_path: `references/${letter}.md`,
      file_content: large(letter),
    }));
    home.write("profiles/sales/skills/later/SKILL.md", skillText("later"));
    home.stage("skills", "0000000a", { action: "batch", operations }, "profiles/sales");
    const [write] = await heldWrites(reviewer, "later");
    expect([write?.agent, await approve(write?.id)]).toEqual([expect.stringMatching(/^sales-/), "settled"]);
    expect(home.read("profiles/sales/skills/later/references/c.md") === large("c")).toBe(true);
  });

  it("leaves alone the jobs of another home on the same machine", async () => {
    const [away, here] = [homeWith("away"), homeWith("nearby")];
    for (const home of [away, here]) home.patch("0000000a", "1 day");
    const first = away.start();
    const [id = ""] = await away.held();
    await first.stop();
    await reviewer.decide(id, "approve");
    here.start();
    expect([await approve((await here.held())[0]), await reviewer.state(id)]).toEqual([
      "settled",
      "approved",
    ]);
    away.start();
    expect(await endOf(reviewer, id)).toBe("settled");
  });

  it("carries on after a restart of the console, with one line for the outage", async () => {
    const home = homeWith("outage");
    const companion = home.start();
    await companion.said("Connected");
    await server.kill();
    home.patch("0000000a", "1 day");
    await server.restart();
    expect(await approve((await home.held())[0])).toBe("settled");
    expect(companion.printed.stdout.match(/Trying again/g)).toHaveLength(1);
  });
});

describe("countersign host", () => {
  it("runs once a home, and keeps a file's name inert in its log", async () => {
    const home = homeWith("alone");
    fs.symlinkSync("SKILL.md", home.at("skills/alone/\u001b[2J\nlink"));
    const first = home.start();
    await first.said("is a link");
    for (const raw of ["\u001b", "\nlink"]) expect(first.printed.stdout).not.toContain(raw);
    const second = home.start();
    expect([await second.ended, second.printed.stderr]).toEqual([
      2,
      expect.stringContaining("already running"),
    ]);
  });

  it("names what is wrong with how it was started", async () => {
    const home = scratchHome({ "config.yaml": "", "profiles/sales/config.yaml": "" });
    const agent = await server.token("agent", "not-a-host");
    for (const [flags, cause] of [
      [[], "has no settings"],
      [["--url", server.url], "needs a host's token"],
      [["--url", server.url, "--token", agent], "does not accept"],
      [["--data", server.data, "--allow", home.at("missing")], "is not a folder"],
      [["--data", server.data, "--home", home.at("profiles/sales")], "serves them all"],
    ] as const) {
      const { code, stderr } = await runCli(["host", "--home", home.path, ...flags]);
      expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
    }
  });

  it("is told to upgrade if it is of another release, in the way that it prints", async () => {
    const client = new ConsoleClient(server.url, await server.token("host", "outdated"));
    const message = expect.stringContaining("Upgrade Countersign on this machine");
    await expect(client.request("GET", "/host/jobs?wait=0")).rejects.toMatchObject({
      code: "forbidden",
      message,
    });

    const home = scratchHome({ "config.yaml": "" });
    makeStateFolder(openHome(home.path));
    const request = (method: string, path: string, body: unknown) =>
      client.request(method, path.replace(/release=.*/, "release=0.0.1"), body);
    const companion = new Companion({
      bounds: new Bounds(home.path),
      home: openHome(home.path),
      store: new SnapshotStore(makeCompanionFolder(companionFolder())),
      openClient: async () => ({ url: client.url, request }),
      log: () => {},
      setTrouble: () => {},
    });
    await expect(companion.run(AbortSignal.timeout(30_000))).rejects.toMatchObject({ message });
  });
});

it("batches by count and by size", () => {
  const half = "x".repeat(REQUEST_BYTES / 2);
  expect([...batches([1, 2, 3], 2)]).toEqual([[1, 2], [3]]);
  expect([...batches([half, "y", half], 100)].map(({ length }) => length)).toEqual([2, 1]);
});
