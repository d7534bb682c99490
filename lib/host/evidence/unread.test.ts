// Ways in which a script could run without being read. Every command here is only text.
import { expect, it } from "vitest";
import { project } from "./project.test-helper";

const OLDER = { "exports/a.csv": "kept", "exports/b.csv": "kept" };
const WIPE = "import shutil\nshutil.rmtree('exports')\n";
const REMOVE = "require('fs').rmSync('exports', { recursive: true })\n";

it("reads a script that is given --help, since it need not heed that", async () => {
  const { judge } = await project({
    files: {
      ...OLDER,
      "tidy.py": WIPE,
      "tidy.js": REMOVE,
      "polite.py": `import argparse\nargparse.ArgumentParser().parse_args()\n${WIPE}`,
      "package.json": JSON.stringify({ scripts: { tidy: "node tidy.js" } }),
    },
  });
  for (const command of [
    "python tidy.py --help",
    "python3 -m tidy -h",
    `python -c "import shutil; shutil.rmtree('exports')" --help`,
    "deno run -A tidy.js x --help",
    "bun tidy.js --help",
    "pnpm tidy --help",
    "yarn tidy --help",
  ])
    expect.soft(judge(command).findings[0]?.rule, command).toBe("recursive_delete");
  for (const command of [
    "python polite.py --help",
    "python setup.py upload --help",
    "pnpm publish --help",
    "yarn global add --help",
    "npm run tidy --help",
  ])
    expect.soft(judge(command).verdict, command).toBe("allow");
  expect(judge("python --help").readOnly).toBe(true);
});

it("reads the helpers that the session wrote, past the limit for older ones", async () => {
  const names = Array.from({ length: 25 }, (_, index) => `part${index}`);
  const { judge } = await project({
    files: {
      ...OLDER,
      ...Object.fromEntries(names.map((name) => [`${name}.py`, "x = 1\n"])),
      "old.py": WIPE,
    },
    made: { "fresh.py": WIPE },
  });
  const after = (last: string) => judge(`python -c 'import ${[...names, last].join(", ")}'`).verdict;
  expect([after("fresh"), after("old")]).toEqual(["hold", "allow"]);
});

it("takes a branch that depends on a number that a program prints", async () => {
  const tests = [
    '[ "$(id -u)" = 0 ]',
    "[[ $(date +%a) == Sun ]]",
    "case $(date +%u) in 7) ;; *) false ;; esac",
  ];
  const scripts = tests.map((test, index) => [`${index}.sh`, `if ${test}; then rm -r exports; fi\n`]);
  const { judge } = await project({ files: { ...OLDER, ...Object.fromEntries(scripts) } });
  expect(scripts.map(([name]) => judge(`bash ${name}`).verdict)).toEqual(["hold", "hold", "hold"]);
});

it("holds a script that is not plain text, for a person and not a model", async () => {
  const { judge } = await project({ files: { ...OLDER, "tidy.js": `/*\0*/${REMOVE}` } });
  expect(judge("node tidy.js")).toMatchObject({ findings: [{ rule: "unread_script" }], reviewable: false });
});

it("holds a shell that is given a file of unknown name", async () => {
  const { judge } = await project({ files: { "hello.sh": "echo hello\n" } });
  const commands = ['bash "$SCRIPT"', "sh $(cat next.txt)", 'f=hello.sh; bash "$f"', 'bash -n "$SCRIPT"'];
  expect(commands.map((command) => judge(command).verdict)).toEqual(["hold", "hold", "allow", "allow"]);
});

it("reads the program file of awk", async () => {
  const files = {
    ...OLDER,
    "tidy.awk": 'END { system("rm -r exports") }\n',
    "sum.awk": "/system/ { n++ }\n",
  };
  const { judge } = await project({ files });
  expect(judge("awk -f tidy.awk exports/a.csv").findings[0]).toMatchObject({
    rule: "recursive_delete",
    line: 1,
  });
  expect(judge("awk -f sum.awk exports/a.csv").verdict).toBe("allow");
  expect(judge("awk '{ print $1 }' exports/a.csv").gathered.file).toBeUndefined();
});
