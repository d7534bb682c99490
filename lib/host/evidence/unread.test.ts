// Ways in which a script could run without being read. Every command here is only text.
import { createHash } from "node:crypto";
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

const TIDY = "#!/bin/sh\nrm -r exports\n";

/** `expected` lists commands under the rule that holds them, or under `allow`. */
function expectRules(
  { judge }: Awaited<ReturnType<typeof project>>,
  expected: Record<string, string[]>,
): void {
  for (const [rule, commands] of Object.entries(expected))
    for (const command of commands) {
      const { verdict, findings } = judge(command);
      expect.soft(verdict === "hold" ? findings[0]?.rule : verdict, command).toBe(rule);
    }
}

it("holds a script that the same command unpacks or checks out", async () => {
  const made = await project({ committed: { "n.sh": "echo hello\n", "src/a.py": "x = 1\n" } });
  expectRules(made, {
    unread_script: [
      "tar xf a.tar && ./new.sh",
      "tar -xzf a.tgz -C vendor && cd vendor && chmod +x setup && ./setup",
      "tar xf a.tar n.sh && sh n.sh",
      "unzip a.zip && sh x.sh",
      "unzip a.zip -d app && cmake . && python app/main.py",
      "git checkout other -- n.sh && sh n.sh",
      "git restore -s other src && python src/a.py",
    ],
    allow: [
      "cmake -B build && cmake --build build && ./build/app",
      "tar xf a.tar && gcc x.c && ./a.out",
      "tar xf a.tar && sh n.sh",
      "tar tf a.tar && sh x.sh",
      "tar xf a.tar && echo ls > x.sh && sh x.sh",
      "unzip a.zip && tsc && node dist/main.js",
      "unzip a.zip && python -m venv .venv && . .venv/bin/activate && .venv/bin/pytest",
      "unzip a.zip && python -m pytest",
      "unzip a.zip && bun install",
      "git pull && npm test",
      "git checkout main && sh n.sh",
      "git checkout other -- src && sh n.sh",
    ],
  });
  expect(JSON.stringify(made.judge("unzip a.zip && sh x.sh").findings)).toContain("a call of its own");
});

it("holds the scripts that find picks, and reads the program file of sed", async () => {
  const files = {
    ...OLDER,
    "jobs/tidy.sh": TIDY,
    "tidy.sed": "s/a/b/\n/total/e rm -r exports\n",
    "plain.sed": "# e rm -r exports\n1i\\\ne rm -r exports\ns/one/e two/g\n",
  };
  expectRules(await project({ files }), {
    unread_script: ["find . -name '*.sh' -exec bash {} \\;", "find jobs -name '*.py' | xargs -n1 python"],
    recursive_delete: ["sed -f tidy.sed exports/a.csv"],
    allow: [
      "find . -name '*.sh' -exec bash -n {} \\;",
      "find . -name '*.js' -exec node --check {} \\;",
      "find . -name '*.py' -exec python -m py_compile {} +",
      "find . -name '*.sh' -exec sh -c 'wc -l \"$1\"' _ {} \\;",
      "sed -f plain.sed exports/a.csv",
    ],
  });
});

it("tells git's own help from a -h that it hands on", async () => {
  expectRules(await project({ committed: { "a.py": "1\n" }, files: { ...OLDER, "a.py": "22\n" } }), {
    recursive_delete: ["git submodule foreach 'rm -r exports' -h", "git -c alias.x='!rm -r exports' x -h"],
    allow: ["git checkout -p --help", "git reset --hard -h", "git submodule foreach -h"],
  });
});

it("reads a script that the session wrote among installed programs", async () => {
  const digest = createHash("sha256").update(`${TIDY}\n`).digest("base64url");
  const made = {
    "env/bin/tidy": TIDY,
    ".venv/bin/tidy": `#!/usr/bin/env python\n${WIPE}`,
    "node_modules/.bin/tidy": TIDY,
    ".venv/bin/pytest":
      "#!/p/.venv/bin/python\nimport sys\nfrom pytest import main\nif __name__ == '__main__':\n    sys.exit(main())\n",
    ".venv/bin/shipped": `${TIDY}\n`,
    ".venv/lib/python3.12/site-packages/a-1.dist-info/RECORD": `../../../bin/shipped,sha256=${digest},25\n`,
    "node_modules/.bin/shim":
      '#!/bin/sh\nbasedir=$(dirname "$0")\nif [ -x "$basedir/node" ]; then\n  exec "$prog" "$@"\nfi\n',
  };
  expectRules(await project({ files: { ...OLDER, "env/bin/older": TIDY }, made }), {
    recursive_delete: ["env/bin/tidy", ".venv/bin/tidy", "python .venv/bin/tidy", "./node_modules/.bin/tidy"],
    allow: [".venv/bin/pytest -q", ".venv/bin/shipped", "node_modules/.bin/shim", "env/bin/older"],
  });
});

it("holds git's archive unpacked over older edits", async () => {
  expectRules(
    await project({ committed: { "a.py": "1\n", "docs/b.md": "1\n" }, files: { "a.py": "22\n" } }),
    {
      discard_changes: ["git archive HEAD | tar -x", "git archive --format tar HEAD a.py | tar xf - -C ."],
      allow: [
        "git archive HEAD docs | tar -x",
        "git archive HEAD | tar -x -C /tmp/copy",
        "git archive --prefix=copy/ HEAD | tar -x",
        "git archive HEAD | tar -t",
      ],
    },
  );
});
