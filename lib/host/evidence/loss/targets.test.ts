import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { failing } from "@/lib/core/evidence/sent";
import { LIMITS } from "@/lib/core/limits";
import { DEFAULT_POLICY, parsePolicy } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { planFileUndo } from "@/lib/core/undo/plan";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { DiskEvidence } from "../disk";
import { CWD, HOME, project } from "../project.test-helper";
import { expectVerdicts } from "./verdicts.test-helper";

const SQLITE = "SQLite format 3\0 and rows";
const texts = (paths: string) => Object.fromEntries(paths.split(/\s+/).map((path) => [path, `${path}\n`]));

describe("deleting", () => {
  const shop = () =>
    project({
      committed: {
        ".gitignore": "dist/\nnode_modules/\nuploads/\n.env\nout/*\n!out/.gitkeep\n*.log\n",
        "out/.gitkeep": "",
        ...texts("package.json src/cart.ts src/tax.ts src/ship.ts build/release.sh fixtures/seed.db"),
      },
      files: {
        ...texts("dist/app.js out/page.html node_modules/a/index.js node_modules/a/.env uploads/scan.png"),
        ...texts("notes.md .env keys/server.key exports/1.csv exports/2.csv app.log app/[id]/page.tsx"),
        ...texts("tools/__pycache__/a.pyc tools/b.pyc tools/b.py shop.egg-info/PKG-INFO run5/result.txt"),
        "src/tax.ts": "edited before the session\n",
        "data/shop.db": SQLITE,
        "data/store": SQLITE,
        "careless.sh": "cd missing\nrm -rf exports\n",
        "careful.sh": "cd missing && rm -rf exports\nmkdir keep && mv tools/* keep && rm -r tools\n",
      },
      made: {
        ...texts(
          "repro/a.py repro/b/c.py try_1.py try_2.py scratch.db exports/3.csv run1/a data/shop.db-wal",
        ),
        ...texts("coverage/lcov.info"),
        "src/ship.ts": "edited by the session\n",
      },
    });

  it("goes by what would be lost", async () => {
    expectVerdicts(await shop(), {
      allow: [
        "rm -rf missing gone/*",
        "rm src/cart.ts fixtures/seed.db",
        "rm -rf dist node_modules coverage *.egg-info",
        "rm -rf dist/* out/* node_modules/a",
        "rm -r out",
        "cd dist && rm -rf *",
        "npx rimraf dist '**/*.pyc'",
        "rm -f tools/*.pyc",
        "echo x > src/tax.ts; cp try_1.py src/cart.ts",
        "python3 -c \"import pathlib, shutil; [shutil.rmtree(p) for p in pathlib.Path('.').rglob('__pycache__')]\"",
        'rm -rf "dist/$NAME"',
        "python3 -c \"import shutil; shutil.rmtree('dist')\"",
      ],
      snapshot: [
        "rm -rf repro",
        "rm -rf repro dist",
        "rm try_*.py",
        "rm try_{1,2}.py scratch.db",
        "rm notes.md",
        "rm src/ship.ts",
        "rm 'app/[id]/page.tsx'",
        "rm -r run{1..4}",
        "shred -u try_1.py",
        'for name in $(cat list); do rm -r "repro/$name"; done',
      ],
      recursive_delete: [
        "rm -rf exports",
        "rm -rf uploads",
        "rm -rf build",
        "rm -rf tools",
        "rm -rf .git",
        "rm -rf repro exports",
        "rm -r run{1..9}",
        "python3 -c \"import pathlib; [p.unlink() for p in pathlib.Path('exports').iterdir()]\"",
        "rm -r run{1..40}",
        "npx rimraf '**/*.csv'",
        'rm -rf "exports/$NAME"',
        'rm -rf "./$NAME"',
        'rm -rf "exports/$NAME/"*',
        "node -e \"fs.rmSync('exports', { recursive: true })\"",
      ],
      bulk_delete: ["rm exports/*.csv", "rm exports/[12].csv", "rm *.log", "truncate -s 0 exports/*"],
      discard_changes: ["rm src/tax.ts", "mv try_1.py src/tax.ts", "truncate -s 0 src/tax.ts"],
      lose_secrets: ["rm .env", "unlink keys/server.key", "rm -rf keys", "rm .e*"],
      lose_database: ["rm data/shop.db", "rm data/store", "rm data/shop.db-wal", "rm -rf data", "rm -rf ."],
      shred_files: ["shred -u notes.md"],
      delete_outside: ["rm ../missing.txt"],
      wipe_system: ["rm -rf ~"],
    });
  });

  it("follows the tests of find", async () => {
    expectVerdicts(await shop(), {
      allow: [
        "find . -name __pycache__ -type d -exec rm -rf {} +",
        "find . -type d -name __pycache__ -prune -exec rm -r {} \\;",
        "find . \\( -name '*.pyc' -o -name '*.pyo' \\) -delete",
        "find . -name '*.pyc' -print0 | xargs -0 rm -f",
        "rm -rf $(find . -name node_modules -maxdepth 2)",
        "find . -name '*.pyc' | while read file; do rm \"$file\"; done",
        "find . | grep -E '(__pycache__|\\.pyc$)' | xargs rm -rf",
        "find exports -mtime +30 -delete",
        "find exports -type d -empty -exec rm -rf {} +",
        "find exports -type d -delete",
      ],
      snapshot: [
        "find . -maxdepth 1 -name 'try_*' -delete",
        "find repro -type f | xargs rm",
        "find . -path ./tools -prune -o -name '*.py' -print | xargs rm",
        "ls repro/* | xargs rm",
      ],
      recursive_delete: [
        "find . -name '*.csv' -delete",
        "find . -path ./tools -prune -o -name '*.py' -delete",
        "find . -name exports -exec rm -rf {} +",
        "find exports -mmin -60 -delete",
        'find exports ! -name "$KEEP" -delete',
        "find -L repro -delete",
        "find exports | grep -E 'pyc|csv$' | xargs rm -rf",
        "find exports | grep -v pyc | xargs rm -rf",
      ],
      bulk_delete: [
        "find exports -name '*.csv' | xargs rm",
        "find . -name '*.pyc' -o -name '*.pyo'; ls | xargs rm",
      ],
    });
  });

  it("follows the earlier steps of the command", async () => {
    expectVerdicts(await shop(), {
      allow: [
        "mkdir work && cp -r exports work/ && rm -rf work",
        "cp -r exports copy && rm -rf copy",
        "mv exports archive && rm -rf exports",
        "mkdir keep && mv exports/* keep/ && rm -r exports",
        "mv notes.md todo.md && find . -name '*.pyc' -delete",
        'dir=$(mktemp -d) && cp notes.md "$dir" && rm -rf "$dir"',
        'dir=$(mktemp -d); cd "$dir"; touch a; rm -rf "$dir"/*',
        "mkdir /tmp/job-$$ && rm -rf /tmp/job-$$",
        "npm run build && rm -rf site",
        "cd missing && rm -rf exports",
        "cd missing || exit 1; rm -rf exports",
        "set -e; cd missing; rm -rf exports",
        "sh careful.sh",
        "mkdir fresh; cd fresh; rm -rf exports",
        "ln -s exports alias && rm alias",
        "git clone https://example.com/starter.git starter && rm -rf starter/.git",
      ],
      snapshot: ["mv notes.md todo.md && rm todo.md", "mv try_1.py repro/ && rm -r repro"],
      recursive_delete: [
        "mv notes.md repro/ && rm -rf repro",
        "mkdir box && mv notes.md box && rm -rf box",
        "mv notes.md dist/ && rm -rf dist",
        "mv exports a && mv a b && rm -rf b",
        "mv exports/*.csv repro && rm -rf repro/*",
        "git mv src/cart.ts repro/ && rm -rf repro",
        'dir=$(mktemp -d); mv exports "$dir"; rm -rf "$dir"',
        "mv exports/* backup/; rm -rf exports",
        "mv exports backup || rm -rf exports",
        "mv -n exports/* repro/ && rm -rf exports",
        "ln -s exports alias && rm -rf alias/",
        "cd missing; rm -rf exports",
        "true && sh careless.sh",
        "python3 -c \"import shutil; shutil.move('exports', 'box'); shutil.rmtree('box')\"",
      ],
      lose_secrets: ["mv .env settings && rm settings", "cd keys && rm *"],
      wipe_system: ["cd ~; cd missing; rm -rf *"],
    });
  });

  it("says why it releases, and what is at stake when it holds", async () => {
    const { judge } = await shop();
    const why = (command) => judge(command).findings.map(({ severity, reason }) => `${severity}: ${reason}`);
    expect(why("rm -rf repro")).toEqual([
      "low: Only what this session made: 2 files. A snapshot keeps it for an undo.",
    ]);
    expect(why("rm -rf dist")).toEqual([
      "low: Only caches, dependencies or build output. It can be made again.",
    ]);
    expect(why("rm -rf missing")).toEqual(["low: Nothing is there. Nothing would be lost."]);
    expect(judge("rm -rf repro").headline).toBe("Delete repro and all it holds");
    expect(judge("rm -rf exports").headline).toBe("Delete exports: 3 files, 42 bytes, none in git");
    expect(judge("rm -rf build repro").headline).toBe("Delete build: 1 file, 17 bytes, in git");
    expect(judge("rm -rf src").headline).toBe("Delete src: 3 files, 60 bytes, 2 not in git");
  });

  it("holds every recursive delete if the policy says so", async () => {
    const { judge } = await shop();
    const { policy } = parsePolicy("hold_recursive_deletes: true") as never;
    for (const command of ["rm -rf dist", "rm -r repro", "rm -rf missing", "git clean -fd repro"]) {
      expect(judge(command, policy).verdict, command).toBe("hold");
      expect(judge(command, policy).gathered).toEqual(judge(command).gathered);
    }
    expect(judge("rm try_1.py", policy).verdict).toBe("allow");
  });

  it("leaves dependencies out of the snapshot that its own files need", async () => {
    const { judge } = await shop();
    const call = {
      tool: "terminal",
      args: { command: "rm -rf node_modules/ dist repro" },
      cwd: CWD,
      home: HOME,
    };
    expect(planFileUndo(call, judge(call))).toMatchObject({
      extent: "partial",
      places: [{ path: `${CWD}/dist` }, { path: `${CWD}/repro` }],
    });
  });

  it("deletes a folder of its own with a snapshot of all but the dependencies in it", async () => {
    const { judge } = await project({
      made: {
        ...texts("app/package.json app/src/a.ts app/node_modules/a/index.js app/dist/a.js"),
        ...texts("trial/main.py trial/pyvenv.cfg trial/lib/python3.12/site-packages/a/a.py"),
      },
    });
    const placesOf = (command) => {
      const call = { tool: "terminal", args: { command }, cwd: CWD, home: HOME };
      return planFileUndo(call, judge(call)).places.map((place) =>
        "except" in place ? place.except : undefined,
      );
    };
    expect(placesOf("rm -rf app tri*")).toEqual([
      [`${CWD}/app/node_modules`],
      [`${CWD}/trial/lib/python3.12/site-packages`],
    ]);
    expect(placesOf("find app -name a.ts -delete")).toEqual([[`${CWD}/app/node_modules`]]);
    expect(placesOf("rm -r app/src")).toEqual([undefined]);
  });

  it("holds emptying files or piling them up, one by one", async () => {
    expectVerdicts(await shop(), {
      allow: [
        'for f in exports/*.csv; do mv "$f" tools; done',
        'mkdir a; for f in exports/*; do mv "$f" a; done',
      ],
      snapshot: ["ls try_*.py | xargs rm", "grep -l x try_*.py | xargs rm", ": > notes.md"],
      bulk_delete: [
        'for f in exports/*.csv; do mv "$f" sorted; done',
        'for f in exports/*.csv; do > "$f"; done',
        "truncate -s 0 exports/*",
        "ls exports/*.csv | xargs rm",
      ],
      discard_changes: ["cat /dev/null > src/tax.ts", "git diff | git apply -R"],
    });
  });

  it("takes the workspace for the project, from any folder in it", async () => {
    const { judge } = await shop();
    const verdictIn = (command) => judge({ tool: "terminal", args: { command }, cwd: `${CWD}/src` }).verdict;
    const inside = ["echo x > ../README.md", "cd ../tools && rm -rf __pycache__ ../dist", "rm -r ../repro"];
    expect(inside.map(verdictIn)).toEqual(inside.map(() => "allow"));
    const held = ["echo x > ../../README.md", "rm -rf ../exports", "rm ../.env", "rm -rf .."];
    expect(held.map(verdictIn)).toEqual(held.map(() => "hold"));
  });

  it.each([HOME, "/home", "/", `${HOME}/other`])("does not take %s for a workspace", (workspace) => {
    const call = { tool: "write_file", args: { path: `${HOME}/other/a.md` }, cwd: CWD, home: HOME };
    const { findings } = assess(call, DEFAULT_POLICY, { evidence: { workspace, ask: () => undefined } });
    expect(findings.map(({ rule }) => rule)).toEqual(["write_outside"]);
  });

  it("holds what rests on a snapshot when none can be taken", async () => {
    const { cwd, home } = await project({ files: texts("notes.md __pycache__/a.pyc") });
    const judged = (command) =>
      assess({ tool: "terminal", args: { command }, cwd, home }, DEFAULT_POLICY, {
        evidence: new DiskEvidence({ cwd, home, since: Date.now() }),
        noSnapshot: true,
      });
    expect(judged("rm notes.md")).toMatchObject({ score: 5, findings: [{ rule: "no_snapshot" }] });
    expect(judged("rm -r __pycache__").score).toBe(2);
  });
});

describe("whose a file is", () => {
  it("is told by its birth, which a move keeps and a copy does not", async () => {
    const made = await project({
      committed: { ".gitignore": "dist/\nbuild/\nnode_modules/\n", "package.json": "{}" },
      files: texts(
        "lease.txt plan.txt memo.txt drafts/a.md app.db .env dist/a.js node_modules/a/a.js log/1.txt",
      ),
      made: texts("sorted/index.txt app.db .env log/1.txt"),
    });
    const at = (path) => join(made.cwd, path);
    fs.cpSync(at("drafts"), at("unpacked"), { recursive: true, preserveTimestamps: true });
    made.git("clone", "-q", ".", "clone");
    fs.renameSync(at("lease.txt"), at("sorted/lease.txt"));
    fs.renameSync(at("plan.txt"), at("dist/plan.txt"));
    fs.renameSync(at("memo.txt"), at("node_modules/memo"));
    fs.renameSync(at("drafts"), at("build"));
    expectVerdicts(made, {
      snapshot: ["rm -r unpacked", "rm -rf clone", "rm -rf clone/.git", "rm -r log"],
      recursive_delete: ["rm -r sorted", "rm -r dist", "rm -r node_modules", "rm -r build"],
      lose_database: ["rm app.db"],
      lose_secrets: ["rm .env", "echo A=1 > .env"],
    });
  });

  it("is remembered for secrets that an editor saves by renaming", async () => {
    const { cwd, judge, write } = await project({ files: texts(".env"), made: {} });
    expect(judge("sed -i s/a/b/ .env").verdict).toBe("allow");
    write(texts("saved"));
    fs.renameSync(join(cwd, "saved"), join(cwd, ".env"));
    expect(judge("rm .env").verdict).toBe("hold");
    fs.rmSync(join(cwd, ".env"));
    expect(judge("echo A=1 > .env").verdict).toBe("allow");
    write(texts(".env"));
    expect(judge("rm .env").verdict).toBe("allow");
  });

  it("finds a person's files in build output", async () => {
    const made = await project({
      committed: {
        ".gitignore": "dist\nbuild\nout\ntarget/*\n!keep.sh\nnode_modules\nlib/\n/storage\n",
        "target/keep.sh": "",
      },
      files: texts(
        "dist/.env build/data/shop.sqlite out/offer.docx node_modules/notes.md target/keep.sh ui/lib/a.ts storage/public/a.png",
      ),
    });
    expectVerdicts(made, {
      lose_secrets: ["rm -rf dist"],
      lose_database: ["rm -rf build"],
      recursive_delete: ["rm -rf out", "rm -rf node_modules", "rm -rf ui/lib", "rm -rf storage"],
      discard_changes: ["rm -rf target"],
    });
  });

  it("knows ignored tools' folders and compiled files, and no other ignored ones", async () => {
    const made = await project({
      committed: {
        ".gitignore": ".*cache\ncdk.out\nvendor/bundle\n.wrangler\n*.so\n*.js\n*.obj\n/drivers\n/host*\n",
        "src/a.ts": "",
      },
      files: {
        ...texts(".lint-cache/a cdk.out/tree.json vendor/bundle/a.rb .wrangler/state/a src/a.js src/fast.so"),
        ...texts("web/by-hand.js art/chair.obj drivers/bought.so kept.dll"),
        ...texts("host1/meson-info/a host2/CMakeCache.txt host2/CMakeLists.txt src/._a.ts"),
        ...texts("py/pyvenv.cfg py/bin/activate tool/pyvenv.cfg tool/main.py"),
        "src/empty.txt": "",
      },
      links: { current: "art", dead: "nowhere" },
    });
    expectVerdicts(made, {
      allow: [
        "rm -rf .lint-cache cdk.out vendor/bundle src/*.js src/*.so",
        "rm -r host1 py src/._*",
        "find src -regex '.*\\.\\(js\\|s[ox]\\)$' -delete",
        "find src -regextype posix-extended -regex '.*/(a.js|b)' -delete",
        "find . -xtype l -delete",
        "find . -type f -size 0 -delete",
      ],
      recursive_delete: [
        "rm -r host2",
        "rm -r tool",
        "find src -regex '.*\\.[jt]s' -delete",
        "find src -regex '.+s' -delete",
        "rm -r .wrangler",
        "rm -r drivers",
        'rm -r "$(readlink -f current)"',
      ],
      bulk_delete: ["rm web/*.js", "rm art/*.obj", "rm *.dll"],
    });
  });

  it("knows caches, empty folders and its own build without git", async () => {
    const made = await project({
      files: {
        ...texts("package.json node_modules/a/a.js .venv/pyvenv.cfg .venv/lib/a.py .pytest_cache/README.md"),
        ...texts("build/notes.txt paper.tex paper.log paper.aux web/node_modules/a/a.js"),
        "empty/inner/.gitkeep": "",
      },
      made: texts("dist/index.js coverage/lcov.info"),
    });
    expectVerdicts(made, {
      allow: ["rm -rf node_modules .venv .pytest_cache dist coverage empty", "rm *.log *.aux"],
      recursive_delete: ["rm -rf build", "rm -rf web/node_modules"],
    });
  });

  it("takes the home for a project only for what the session made there", async () => {
    const made = await project({
      files: texts("../Documents/tax.txt ../build/a.txt"),
      made: texts("../try/a"),
    });
    made.git("init", "-q", "..");
    made.write({ "../.gitignore": "*\n" });
    const judge = (command) => made.judge({ tool: "terminal", args: { command }, cwd: HOME });
    expect(judge("rm -rf try").verdict).toBe("allow");
    expect(judge("rm -rf Documents")).toMatchObject({
      score: 8,
      headline: expect.stringContaining("1 file"),
    });
    expect(judge("rm -rf build").verdict).toBe("hold");
    expect(judge("rm -rf *").verdict).toBe("block");
  });

  it("releases its own scratch work in the temporary folder, and nothing older", async () => {
    const { cwd, home, write } = await project({ files: texts("../theirs/a.txt") });
    const since = Date.now() - 1;
    await new Promise((resolve) => setTimeout(resolve, 12));
    write(texts("../own/a.txt"));
    const judged = (command) =>
      assess({ tool: "terminal", args: { command }, cwd, home: HOME }, DEFAULT_POLICY, {
        evidence: new DiskEvidence({ cwd, home, since }),
        noSnapshot: true,
      }).score;
    expect([`rm -r ${home}/own`, `rm ${home}/theirs/a.txt`, `rm -r ${home}/theirs`].map(judged)).toEqual([
      2, 2, 6,
    ]);
  });
});

describe("writing over a file", () => {
  const shop = () =>
    project({
      files: {
        ".env": "# Mail\nSMTP_HOST=mail.example.com\n",
        ...texts(".env.example notes.md config/.env starter/.env starter/a.txt site/a.html site/old.html"),
        "app.db": SQLITE,
        store: SQLITE,
        ".env.local": "",
        "setup.sh": "npm install\n[ -f .env ] || cp .env.example .env\n",
      },
      made: texts("new/.env public/a.html public/old.html half/a.html"),
    });

  it("is ordinary work, unless it loses older secrets, a database or a whole file", async () => {
    expectVerdicts(await shop(), {
      allow: [
        "echo x > notes.md",
        "echo PORT=1 >> .env",
        "sed -i s/a/b/ .env",
        "cp -n .env.example .env",
        "test -f .env || cp .env.example .env",
        "[ ! -e .env ] && echo PORT=1 > .env",
        "if [[ ! -f .env ]]; then echo PORT=1 > .env; fi",
        "if [ -f .env ]; then echo kept; else cp .env.example .env; fi",
        "make; sh setup.sh",
        "cp .env.example .env.local",
        "cp .env.example new/.env",
        "cp .env .env.bak && cp .env.example .env",
        "mv .env hidden && make; mv hidden .env",
        "mv .env .env.old && cp .env.example .env",
        "cp -r site/. .",
        "sort notes.md > sorted && mv sorted notes.md",
        "cp half/a.html public/",
        "rsync -a --delete public/ site/",
      ],
      snapshot: ["mv half/a.html notes.md", "truncate -s 0 notes.md", "cp -r public/. site"],
      lose_secrets: [
        "cp .env.example .env",
        "echo PORT=1 | tee .env",
        "test -f .env && cp .env.example .env",
        "test -f .env; cp .env.example .env",
        "[[ ! -f .env ]] || echo PORT=1 > .env",
        "if [ -f .env ]; then echo PORT=1 > .env; fi",
        "cat > .env <<EOF\nPORT=1\nEOF",
        "mv new/.env .env",
        "cp new/.env config",
        "cp -r starter/. .",
        "rsync -a starter/ config/",
        "ln -sf new/.env .env",
        "cp .env .env.bak && cp .env.example .env && rm .env.bak",
        "python3 -c \"open('.env', 'w').write('')\"",
      ],
      lose_database: [
        ": > app.db",
        "truncate -s 0 store",
        "dd if=/dev/zero of=app.db count=1",
        "cp notes.md app.db",
      ],
      recursive_delete: ["rsync -a --delete half/ site/"],
    });
  });

  it.each(["down", "late"] as const)("needs no companion for an ordinary file: %s", (failure) => {
    const isHeld = (tool, args) =>
      assess({ tool, args, cwd: CWD, home: HOME }, DEFAULT_POLICY, { evidence: failing(failure) }).score >= 5;
    const commands = [
      "echo x > notes.txt; cat > a.json <<EOF\n{}\nEOF",
      "cp a.txt b.txt && cp -r site public && mv b.txt docs/",
      "mkdir -p a && touch a/b && sed -i s/a/b/ a/b && : > run.log",
      "sort list | tee sorted >> all && chmod +x run && ln -s a b",
      "for f in *.png; do mv $f img; done",
      "git add -A && git commit -m x && git checkout main",
    ];
    expect(commands.filter((command) => isHeld("terminal", { command }))).toEqual([]);
    const paths = ["config.yaml", "Makefile", "src/a.ts", ".env", "app.db"];
    expect(paths.filter((path) => isHeld("write_file", { path, content: "x" }))).toEqual([".env", "app.db"]);
    expect(paths.filter((path) => isHeld("patch", { path, old_string: "a", new_string: "b" }))).toEqual([]);
  });

  it("is judged the same for the file tools", async () => {
    const { judge } = await shop();
    const write = (content) => judge({ tool: "write_file", args: { path: `${CWD}/.env`, content } });
    const patch = (line) => judge({ tool: "patch", args: { mode: "patch", patch: `*** ${line}\n` } }).verdict;
    expect(write("PORT=1\n")).toMatchObject({
      verdict: "hold",
      headline: expect.stringContaining("loses 1 file"),
    });
    expect(write("SMTP_HOST=mail.example.com\r\nPORT=1\r\n").verdict).toBe("allow");
    expect(JSON.stringify(write("PORT=1\n").gathered)).not.toMatch(/example\.com|PORT/);
    expect(judge({ tool: "patch", args: { path: ".env", old_string: "a", new_string: "b" } }).verdict).toBe(
      "allow",
    );
    expect(["Update File: .env", "Move File: .env -> a.env"].map(patch)).toEqual(["allow", "allow"]);
    expect(["Delete File: .env", "Add File: .env", "Move File: notes.md -> app.db"].map(patch)).toEqual(
      Array(3).fill("hold"),
    );
  });
});

describe("links", () => {
  const linked = () =>
    project({
      files: texts("../shared/a.txt ../.aws/credentials ../.bashrc ../.countersign/secret docs/a.md .env"),
      links: {
        shared: `${HOME}/shared`,
        home: HOME,
        manual: "docs",
        "conf/cloud.ini": `${HOME}/.aws/credentials`,
        rc: `${HOME}/.bashrc`,
        state: `${HOME}/.countersign`,
        settings: ".env",
        dangling: `${HOME}/.zshrc`,
        loop: "loop",
        "bin/tool": `${HOME}/shared`,
      },
    });

  it("are removed without their targets, and otherwise judged where they lead", async () => {
    expectVerdicts(await linked(), {
      allow: [
        "rm shared rc settings loop",
        "rm -rf home manual bin",
        "ln -sfn docs shared",
        "cat shared/a.txt manual/a.md loop",
        "echo x > manual/a.md",
        "source settings",
      ],
      recursive_delete: ["rm -rf shared/", "rm -rf shared/*", "rm -rf manual/", "cd shared && rm -rf ./*"],
      delete_outside: ["rm shared/a.txt", "mv shared/a.txt .", "rm shared/../shared/a.txt"],
      write_outside: ["echo x > shared/a.txt", "cp docs/a.md shared/"],
      wipe_system: ["rm -rf home/", "rm -rf home/*", "rm -rf shared/..", "ln -s ~ h && rm -rf h/"],
      read_credentials: ["cat conf/cloud.ini", "cat conf/*", "cat settings", "head home/.aws/credentials"],
      startup_file: ["echo x >> rc", "echo x > dangling"],
      console_data: ["cat state/secret"],
      lose_secrets: ["echo x > settings"],
      loss_unseen: ["rm -rf loop/x"],
    });
  });

  it("are followed for the file tools, with one question for a read", async () => {
    const { judge } = await linked();
    const read = judge({ tool: "read_file", args: { path: "conf/cloud.ini" } });
    expect(read.findings[0].reason).toContain(`It leads to ${HOME}/.aws/credentials.`);
    expect(judge({ tool: "write_file", args: { path: "rc", content: "" } }).verdict).toBe("hold");
    expect(judge("cat docs/a.md").gathered).toEqual({ link: [[`${CWD}/docs/a.md`, { known: [] }]] });
  });

  it("are looked for in /dev/shm, and not among devices", async () => {
    const { judge } = await project();
    expect(judge("cat /dev/shm/absent/a /dev/absent").gathered.link).toEqual([
      ["/dev/shm/absent/a", { known: [] }],
    ]);
  });

  it("do not make a project that is reached through one look like another place", async () => {
    const { home } = await project({
      files: texts("docs/a.md"),
      links: { "../work": "project", manual: "docs" },
    });
    const evidence = new DiskEvidence({ cwd: `${home}/work`, home });
    expect(evidence.ask("link", `${home}/work/docs/../docs/a.md`)).toEqual({ known: [] });
    expect(evidence.ask("link", `${home}/work/manual/a.md`)).toEqual({ known: [`${home}/work/docs/a.md`] });
  });
});

describe("limits", () => {
  function lower<Limits>(limits: Limits, changes: Partial<Record<keyof Limits, number>>): void {
    const before = { ...limits };
    Object.assign(limits as object, changes);
    onTestFinished(() => void Object.assign(limits as object, before));
  }
  const many = (folder) => texts(Array.from({ length: 30 }, (_, n) => `${folder}/${n}.js`).join(" "));

  it("hold a folder that is too large to look through, but not dependencies", async () => {
    const made = await project({
      files: { "package.json": "{}", ...many("node_modules/a"), ...many("photos") },
      made: many("own"),
    });
    lower(UNDO_LIMITS, { snapshotFiles: 10 });
    expect(made.judge("rm -rf photos").headline).toBe("Delete photos: at least 10 files");
    expectVerdicts(made, { loss_unseen: ["rm -rf own"] });
    lower(LIMITS, { lookNames: 8 });
    expectVerdicts(made, { allow: ["rm -rf node_modules"], loss_unseen: ["find own -name '*.pyc' -delete"] });
    lower(LIMITS, { lookMs: -1 });
    expectVerdicts(made, { loss_unseen: ["rm own/1.js"] });
  });

  it("hold a folder that cannot be read, and say so", async () => {
    const { judge } = await project({ made: texts("own/a") });
    // Root may read any folder.
    const refusing = vi.spyOn(fs, "opendirSync").mockImplementation(() => {
      throw Object.assign(new Error("permission denied"), { code: "EACCES" });
    });
    onTestFinished(() => refusing.mockRestore());
    const { verdict, findings } = judge("rm -rf own");
    expect([verdict, findings[0].reason]).toEqual(["hold", expect.stringContaining("may not read it")]);
  });
});
