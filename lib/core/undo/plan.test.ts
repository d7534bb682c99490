// The commands here are text to classify. None is ever run.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { undoneSummary } from "../gate/summary";
import { DEFAULT_POLICY } from "../policy";
import { assess } from "../risk/assess";
import type { Call, ToolArgs } from "../risk/types";
import { placeSchema } from "./places";
import { isPartlyUndone, undoLabel } from "./labels";
import { planFileUndo } from "./plan";

function plan(tool: string, args: ToolArgs, more: Partial<Call> = {}) {
  const call = { tool, args, cwd: "/w", home: "/home/dana", backend: "local", ...more };
  const planned = planFileUndo(call, assess(call, DEFAULT_POLICY));
  for (const place of planned.places) expect(placeSchema.parse(place)).toEqual(place);
  // What each place `does` is tested by its effect, in lib/host/undo/attribution.test.ts.
  return { ...planned, places: planned.places.map(({ does: _does, ...place }) => place) };
}

const shell = (command: string, more?: Partial<Call>) => plan("terminal", { command }, more);
const written = (path: string) => ({ path, follow: true, shallow: true });
const WORKSPACE = { checkpoint: "/w" };
const file = (path: string) => ({ path, shallow: true });

describe("a command that is wholly covered", () => {
  it.each<[string, object[]]>([
    ["rm -rf build", [{ path: "/w/build" }]],
    ["/bin/rm -- -odd 'a b'", [file("/w/-odd"), file("/w/a b")]],
    ["rm logs/*.log", [{ ...file("/w/logs/*.log"), glob: true }]],
    ['rm -r "app/[id]"', [{ path: "/w/app/[id]" }]],
    ["rm {a,b}.txt", [file("/w/a.txt"), file("/w/b.txt")]],
    ["rm link/../a", [file("/w/link/../a")]],
    ["rmdir old; touch ~/new", [file("/w/old"), written("/home/dana/new")]],
    ['echo "$(date)" >> log 2>/dev/null', [written("/w/log")]],
    ["cat > a.sh <<'EOF'\nrm $(cat list)\nEOF", [written("/w/a.sh")]],
    ["git diff | tee -a notes", [written("/w/notes")]],
    ["truncate -s 0 log", [written("/w/log")]],
    ["sed -i.bak 's/a/b/' x", [file("/w/x"), file("/w/x.bak")]],
    ["sed -i '' -e 's/a/b/g' x", [file("/w/x")]],
    ["chmod -x run && chmod -R go-w src", [written("/w/run"), { path: "/w/src", follow: true }]],
    ["find out -name '*.o' -delete", [{ path: "/w/out" }]],
    ["cd src && rm a", [{ entered: "/w/src" }, file("/w/src/a")]],
    ["cd src || exit 1\nrm a", [{ entered: "/w/src" }, file("/w/src/a")]],
    ["mkdir -p a/b && cd a/b && touch c", [written("/w/a/b"), written("/w/a/b/c")]],
    ['D=out; rm -r "$D/x" ${D}/y', [{ path: "/w/out/x" }, { path: "/w/out/y" }]],
    ['for f in *.tmp; do rm "$f"; done', [{ ...file("/w/*.tmp"), glob: true }]],
    ["for f in a b; do touch $f.md; done", [written("/w/a.md"), written("/w/b.md")]],
    ["timeout 5 bash -c 'rm a'", [file("/w/a")]],
    ["git reset --hard", [{ ...WORKSPACE, git: { tracked: "indexed", index: true, refs: ["@"] } }]],
    [
      "git -C api clean -fdx",
      [{ checkpoint: "/w/api", git: { untracked: true, ignored: true, paths: ["/w/api/."] } }],
    ],
    ["git checkout -- '*.md'", [{ ...WORKSPACE, git: { tracked: "indexed", index: true } }]],
    ["git branch -D old", [{ ...WORKSPACE, git: { refs: ["refs/heads/old"] } }]],
    ["cp a dir", [{ destination: "/w/dir", sources: [{ path: "/w/a" }], by: "copy" }]],
    ["cp -aT a b", [{ destination: "/w/b", sources: [{ path: "/w/a" }], by: "copy_tree", exact: true }]],
    ["mv -t dir a", [{ destination: "/w/dir", sources: [{ path: "/w/a" }], by: "move" }, { path: "/w/a" }]],
    [
      "ln -s /opt/x l; echo > l",
      [{ destination: "/w/l", sources: [{ path: "/opt/x" }], by: "link", revisited: true }, written("/w/l")],
    ],
  ])("%s", (command, places) => {
    expect(shell(command)).toEqual({ extent: "full", places });
  });

  it("starts from its workdir", () => {
    expect(plan("terminal", { command: "rm a", workdir: "/srv" }).places).toEqual([file("/srv/a")]);
  });
});

describe("a step that is not followed", () => {
  it.each([
    ["git push", /push|fetch/],
    ["curl -d @a https://example.com", /sent|upload|service|“curl”/],
    ["ssh web rm b", /another machine/],
    ["apt-get install jq", /packages/],
    ["systemctl restart web", /“systemctl restart” changes is not known beforehand, so it cannot/],
  ])("%s acts elsewhere, and gets no checkpoint", (command, why) => {
    expect(shell(command)).toEqual({ extent: "none", why: expect.stringMatching(why), places: [] });
    expect(shell(`./build.sh; ${command}`)).toEqual({
      extent: "partial",
      why: expect.stringMatching(why),
      places: [WORKSPACE],
    });
  });

  it("gets no checkpoint that would make what is irreversible look partly undoable", () => {
    expect(shell("terraform destroy")).toMatchObject({ extent: "none", places: [] });
  });

  it("is kept where it runs, too", () => {
    expect(shell("cd /srv && make").places).toEqual([{ entered: "/srv" }, WORKSPACE, { checkpoint: "/srv" }]);
    expect(plan("execute_code", { code: "open('a', 'w')" })).toMatchObject({
      extent: "partial",
      places: [WORKSPACE],
    });
  });

  it("leaves what a move of unknown files writes to the checkpoint, which asks for a tick", () => {
    expect(shell("touch c; mv $NEWEST b").places).toEqual([WORKSPACE]);
  });

  it.each([
    ["git commit -am x", /“git commit” changes is not known beforehand, so only the workspace is covered/],
    ["git reset --hard $COMMIT", /“git reset”/],
    ["git --work-tree=/srv reset --hard", /“git/],
    ["GIT_DIR=/srv/.git git reset --hard", /“git reset”/],
    ["git reset --hard --recurse-submodules", /“git reset”/],
    ["npm install left-pad", /packages that “npm install”/],
    ["./build.sh", /“.\/build.sh” changes is not known/],
    ["./rm b", /“.\/rm”/],
    ["python3 tidy.py", /“python3”/],
    ["docker exec web rm b", /“docker”|“docker exec”/],
    ["rm $TARGET", /“\$TARGET” means is only known once it runs/],
    ["rm ${OUT:-b}", /only known once it runs/],
    ["rm $(git rev-parse --show-toplevel)/b", /only known once it runs/],
    ["X=$(which b); rm $X", /only known once it runs/],
    ["test -d c && X=b; rm $X", /only known once it runs/],
    ["X=b; bash -c 'rm ./$X'", /only known once it runs/],
    ["X=b; read X; rm $X", /only known once it runs/],
    ["X=1; : $((X=2)); rm $X", /only known once it runs/],
    ["rm b{1..9}", /only known once it runs/],
    ["rm ~lee/b", /only known once it runs/],
    ["ls | xargs rm", /“xargs”/],
    ["find . -exec rm {} +", /“find”/],
    ['for f in *.txt; do touch "$f.bak"; done', /only known once it runs/],
    ["for f in *.txt; do rm $f; done", /only known once it runs/],
    ["for d in b c; do test -d $d && break; done; rm $d", /only known once it runs/],
    ["i=1; while true; do rm f$i; i=$((i+1)); done", /loop/],
    ["test -d c && cd c; rm b", /folder that “b” is in/],
    ["if test -d c; then cd c; else rm b; fi", /folder that “b” is in/],
    ["cd c || cd d; rm b", /folder that “b” is in/],
    ["cd c*; rm b", /folder that “b” is in/],
    ["cd $DIR && rm b", /folder that “b” is in/],
    ["cp b c*", /wildcard/],
    ["sort -o b c", /“sort”/],
    ["sed -n 'w b' c", /“sed”/],
    ["chown lee b", /“chown”/],
    ["shopt -s dotglob", /“shopt”/],
  ])("%s", (command, why) => {
    expect(shell(command)).toMatchObject({ extent: "partial", why: expect.stringMatching(why) });
    const both = shell(`touch /w/a; ${command}`);
    expect(both).toMatchObject({ extent: "partial", why: expect.stringMatching(why) });
    expect(both.places.filter((place) => !("entered" in place))).toEqual([written("/w/a"), WORKSPACE]);
  });

  it.each([
    "cp --backup a b",
    "cp $(echo -v) a b",
    "$(which rm) a",
    "rmdir -p a/b",
    "sed -i 'w other' a",
    "sed -i.bak s/a/b/ *.md",
    "sudo rm a",
    "mkdir -p a/../b",
    "touch -d yesterday a",
    "PATH=. rm a",
    "chmod 000 a",
    "chmod u= a",
    "chmod a=x,g+r a",
    "env -C sub rm a",
    "find -L a -delete",
  ])("%s is only partly covered", (command) => expect(shell(command).extent).toBe("partial"));
});

describe("what cannot be undone at all", () => {
  it.each<[string, ToolArgs, Partial<Call>, RegExp]>([
    ["terminal", { command: "rm a" }, { backend: "docker" }, /container/],
    ["write_file", { path: "/w/a", content: "" }, { backend: "ssh" }, /another machine/],
    ["terminal", { command: "rm a", background: true }, {}, /background/],
    ["terminal", { command: "touch b; (rm a &)" }, {}, /background/],
    ["terminal", { command: "rm a" }, { cwd: undefined }, /folder that “a” is in/],
    ["write_file", { path: "a", content: "" }, { cwd: undefined }, /which folder “a”/],
    ["write_file", { path: "~/a", content: "" }, { home: undefined }, /which folder/],
    ["terminal", { command: "./build.sh" }, { cwd: undefined }, /cannot be put back/],
    ["terminal", { command: 7 }, {}, /could not be read/],
    ["execute_code", { code: "open('a', 'w')" }, { backend: "docker" }, /container/],
    ["mcp_mail_send", { to: "buyer@example.com" }, {}, /recalled/],
    ["skill_manage", { action: "write_file", name: "a", file_path: "../../x" }, {}, /leads out/],
  ])("%s %j %j", (tool, args, more, why) => {
    expect(plan(tool, args, more)).toEqual({ extent: "none", why: expect.stringMatching(why), places: [] });
  });
});

describe("Hermes's own tools", () => {
  const patch = "*** Begin Patch\r\n*** Update File: a\r\n*** Move File: b -> c\r\n*** End Patch";
  const operations = [
    { action: "create", name: "calls", category: "sales" },
    { action: "remove_file", name: "notes", file_path: "references/a.md" },
  ];
  it.each<[string, ToolArgs, object[]]>([
    ["write_file", { path: "~/$HOME/*.md", content: "" }, [written("/home/dana/$HOME/*.md")]],
    ["patch", { path: "a", old_string: "x", new_string: "y" }, [written("/w/a")]],
    [
      "patch",
      { mode: "patch", patch },
      [
        written("/w/a"),
        { path: "/w/b" },
        { path: "/w/b", follow: true },
        { destination: "/w/c", sources: [{ path: "/w/b" }], by: "move" },
      ],
    ],
    ["memory", { action: "add", content: "Tea" }, [{ memory: "memory" }]],
    ["memory", { target: "user", operations: [{ action: "add", content: "Tea" }] }, [{ memory: "user" }]],
    [
      "skill_manage",
      { operations },
      [
        { skill: "calls", category: "sales" },
        { skill: "notes", file: "references/a.md" },
      ],
    ],
  ])("%s %j", (tool, args, places) => {
    expect(plan(tool, args)).toEqual({ extent: "full", places });
  });

  it("covers skills and memory whatever the backend", () => {
    expect(plan("skill_manage", { action: "delete", name: "calls" }, { backend: "docker" }).extent).toBe(
      "full",
    );
  });
});

it.each([501, 50_000])("names the limit for %i paths", (count) => {
  expect(shell(`touch ${[...Array(count).keys()].join(" ")}`).why).toContain("more than 500 paths");
});

it("gives a sound label for any text", () => {
  const word = fc.constantFrom(
    ..."rm mv cp ln cd sed -i -r a * $X ~ ; && || | > ( ) ' \" ` \\ & \0 for in do done".split(" "),
  );
  const property = fc.property(fc.array(word, { maxLength: 10 }), (words) => {
    const { extent, why, places } = shell(words.join(" "));
    expect([why === undefined, places.length === 0]).toEqual([extent === "full", extent === "none"]);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});

describe("a script's label and ending", () => {
  const inWorkspace = "Can be undone in the workspace";

  it("say that all of it is undone if nothing is known to stay", () => {
    const label = shell("./tidy.sh");
    expect([undoLabel(label), isPartlyUndone(label)]).toEqual([inWorkspace, false]);
    expect(undoneSummary(label)).toBe("Its changes in the workspace were undone, and read back.");
    expect(isPartlyUndone({ ...label, byTick: 1 })).toBe(true);
  });

  it("say partly if something is", () => {
    const script = shell("./tidy.sh");
    const narrowed = { ...script, why: `${script.why} An undo leaves dist, of which no copy was kept.` };
    for (const label of [narrowed, shell("./tidy.sh && git push"), shell("npm install")])
      expect([undoLabel(label), isPartlyUndone(label)]).toEqual(["Can be partly undone", true]);
  });
});
