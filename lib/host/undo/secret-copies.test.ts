import { describe, expect, it } from "vitest";
import { project } from "@/test/checkpointed";
import { scratchHome } from "@/test/scratch-home";

const ENV = "MODE=development\nSEED=apple\nSIGNER=plum-river-42\nDB_PASSWORD=swordfish\n";

describe("no text is sent of a script's copy of a credential file", () => {
  it.each([
    ["with a line more", "{ cat .env; echo more; } > out.txt", "plum"],
    ["of one line", "grep SEED .env > out.txt", "apple"],
    ["without its names", "cut -d= -f2 .env > out.txt", "plum"],
    ["within a sentence", '. ./.env; echo "Log in with $DB_PASSWORD today" >> notes.md', "swordfish"],
    ["in another format", 'sed \'s/\\(.*\\)=\\(.*\\)/"\\1": "\\2",/\' .env > out.json; rm .env', "plum"],
    ["that is encoded", "base64 .env > out.txt", Buffer.from(ENV).toString("base64").slice(0, 20)],
  ])("%s", async (_name, runs, secret) => {
    const { script } = project({ ".env": ENV, "notes.md": "notes\n" });
    const { left } = await script(runs);
    expect(left.differences.total).toBeGreaterThan(0);
    expect(JSON.stringify(left)).not.toContain(secret);
  });

  it.each([
    [".env", "SIGNER=plum-river-42\n", "plum"],
    [".netrc", "machine example.com login dana password plum42river\n", "plum"],
    [".pgpass", "db.example.com:5432:shop:dana:plum42river\n", "plum"],
    ["token", "q7Zk2mVx9Tb4Lw8Rn3Yc\n", "q7Zk"],
    ["credentials.json", '{"signer": "q7Zk2mVx9Tb4Lw8Rn3Yc"}\n', "q7Zk"],
  ])("from outside the workspace, nor of later changes to it: %s", async (name, text, secret) => {
    const [{ script, call }, outside] = [project({ "notes.md": "notes\n" }), scratchHome({ [name]: text })];
    const first = await script(`cat ${outside.at(name)} >> notes.md`);
    const [second, third] = [await script("echo more >> notes.md"), await call("rm notes.md")];
    const sent = [first.left, second.left, third.left, await third.undo("all", { keepSeconds: 900 })];
    expect(sent.map(({ differences }) => differences.total)).toEqual([1, 1, 1, 1]);
    expect(JSON.stringify(sent)).not.toContain(secret);
  });
});

it("still sends the text of ordinary files beside a credential file", async () => {
  const made = {
    "a.py": 'MODE = "development"\ntotal = sum_of(rows[1:], base=10)\nname = getUserByIdAndName\n',
    "b.csv": "id,name,price\n1,Lamp,19.90\n2,Desk2Go,120\n",
    "c.sh": "#!/bin/sh\nPORT=8080\nTARGET=dist\nOUT=./build/app\nnpm run build\n",
    "d.json": '{\n  "name": "shop",\n  "version": "1.22.3",\n  "built": "2026-01-02T03:04:05Z"\n}\n',
    "e.md": "# Notes\n\nSee https://example.com/docs/getting-started for development.\n",
    "f.yaml": "image: postgres:16-alpine\nversion: ^4.17.21\nat: 2026-01-02 03:04:05\n",
  };
  const { work, script } = project({ ".env": ENV });
  const { left } = await script(() => Object.entries(made).forEach(([name, text]) => work.write(name, text)));
  expect(left.differences.items.map(({ after }) => after.text)).toEqual(Object.values(made));
});
