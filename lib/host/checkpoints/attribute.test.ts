// Random changes to random trees, by a script and by a person at once.
import fs from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { aMoment, project } from "@/test/checkpointed";
import { orUndefined } from "../files";

const path = fc
  .array(fc.constantFrom("a", "b", "é"), { minLength: 1, maxLength: 3 })
  .map((names) => names.join("/"));
const change = fc.record({
  verb: fc.constantFrom("write", "write", "delete", "delete", "folder", "link", "mode", "move"),
  path,
  other: path,
  text: fc.string({ maxLength: 4 }),
});
const edits = fc.array(
  fc.record({ folder: fc.constantFrom("", "a/", "b/", "a/b/"), name: fc.constantFrom("p", "q") }),
  { maxLength: 3 },
);
type Change = typeof change extends fc.Arbitrary<infer Value> ? Value : never;

/** What cannot be done to the tree as it is does not happen. */
function make(at: (name: string) => string, { verb, path, other, text }: Change): void {
  orUndefined(() => {
    if (verb === "delete") return fs.rmSync(at(path), { recursive: true });
    if (verb === "mode") return fs.chmodSync(at(path), 0o700);
    if (verb === "move") return fs.renameSync(at(path), at(other));
    fs.mkdirSync(verb === "folder" ? at(path) : dirname(at(path)), { recursive: true });
    if (verb === "link") fs.symlinkSync("/nowhere/at/all", at(path));
    if (verb === "write") fs.writeFileSync(at(path), text);
  });
}

it("restores the action's part, and never the person's", async () => {
  const property = fc.asyncProperty(
    fc.array(change, { minLength: 4, maxLength: 12 }),
    fc.array(change, { minLength: 1, maxLength: 5 }),
    fc.tuple(edits, edits, edits),
    fc.boolean(),
    async (tree, action, [earlier, meanwhile, later], ticksItsOwn) => {
      const { work, release, files } = project({ "a/b/a": "first", "b/a": "second", theirs: "old" });
      let count = 0;
      const personWrites = (list: typeof earlier): string[] =>
        list.flatMap(
          ({ folder, name }) =>
            orUndefined(
              () => (fs.writeFileSync(work.at(folder + name), `person ${count++}`), folder + name),
            ) ?? [],
        );
      for (const each of tree) make(work.at, each);
      personWrites(earlier);
      const before = files();
      const { readBack, undo } = await release();
      for (const each of action) make(work.at, each);
      const acted = files();
      const theirs = personWrites(meanwhile);
      const endedAt = new Date().toISOString();
      await readBack({ endedAt });
      await aMoment();
      theirs.push(...personWrites(later));
      fs.rmSync(work.at("theirs"));
      const now = files();

      const changed = Object.keys({ ...before, ...acted }).filter((name) => before[name] !== acted[name]);
      const isTheirs = (name: string): boolean => theirs.some((each) => `${each}/`.startsWith(`${name}/`));
      const ticked = changed.filter((name) => ticksItsOwn && !isTheirs(name));
      const { status } = await undo(ticked.map((name) => work.at(Buffer.from(name, "latin1").toString())));
      const after = files();
      for (const name of [...theirs, "theirs"]) expect(after[name], name).toBe(now[name]);
      if (status !== "done") {
        expect(after).toEqual(now);
        // Only a person's work on the same path stops it.
        if (status === "conflict") expect(changed.some((name) => theirs.includes(name))).toBe(true);
      }
      for (const name of status === "conflict" ? [] : Object.keys({ ...before, ...now })) {
        if (isTheirs(name) || name === "theirs") continue;
        const above = name.split("/").map((_, depth, names) => names.slice(0, depth).join("/"));
        const isInTheWay = above.some(
          (folder) => acted[folder] && !acted[folder].startsWith("40") && !ticked.includes(folder),
        );
        const comesBack = !isInTheWay && (ticked.includes(name) || !(name in acted));
        expect(after[name], name).toBe(comesBack ? before[name] : now[name]);
      }
    },
  );
  await fc.assert(property, { seed: 19, numRuns: 80 });
}, 60_000);
