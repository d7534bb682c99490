import { describe, expect, it } from "vitest";
import { CWD, project } from "./project.test-helper";

const RISKY = "git push --force";
const json = (value: unknown): string => JSON.stringify(value, null, 2);
const lines = (...list: string[]): string => `${list.join("\n")}\n`;

/** Each command with the `file:line` that it is stopped for, or with nothing if it passes. */
async function expectStops(files: Record<string, string>, expected: Record<string, string>): Promise<void> {
  const { judge } = await project({ files });
  const found = Object.keys(expected).map((command) => {
    const { verdict, findings } = judge(command);
    const { path, line, rule } = findings[0] ?? {};
    return [command, verdict === "allow" ? "" : path ? `${path.replace(`${CWD}/`, "")}:${line}` : rule];
  });
  expect(Object.fromEntries(found)).toEqual(expected);
}

describe("package scripts", () => {
  it("are followed with their hooks and arguments", async () => {
    const scripts = {
      ship: RISKY,
      postbuild: RISKY,
      prepare: RISKY,
      build: "tsc",
      git: "git push",
      "check:a": "tsc",
      "check:a:b": RISKY,
      loop: "npm run loop",
      deploy: "echo Use the pipeline",
      "deploy:prod": "shipit",
    };
    await expectStops(
      { "package.json": `\uFEFF${json({ scripts })}`, "src/a.ts": "" },
      {
        "npm run ship": "package.json:3",
        "cd src && yarn ship": "package.json:3",
        "cd /; npm --prefix ~/project run -s ship": "package.json:3",
        "pnpm run --silent ship": "package.json:3",
        "bun run ship": "package.json:3",
        "node --run ship": "package.json:3",
        "npx run-s git 'sh*'": "package.json:3",
        "npx concurrently -n a,b tsc npm:ship": "package.json:3",
        "cross-env A=1 dotenv -e .env -- npm run ship": "package.json:3",
        "npm run build": "package.json:4",
        "npm ci": "package.json:5",
        yarn: "package.json:5",
        "npm pack": "package.json:5",
        "npm run git -- --force": "package.json:7",
        "pnpm git --force": "package.json:7",
        "run-p 'check:**'": "package.json:9",
        "npm run deploy:prod": "deploy",
        "npm run git --force": "",
        "npm run build --ignore-scripts": "",
        "npm ci --ignore-scripts": "",
        "npm install left-pad": "",
        "node --run build": "",
        "run-p 'check:*'": "",
        "npm run loop": "",
        "npm run deploy": "",
        "npm run missing": "",
      },
    );
  });

  it.each(["package.json", "pnpm-workspace.yaml"])("are followed into the workspaces of %s", async (file) => {
    await expectStops(
      {
        "package.json": json({
          scripts: { build: "tsc" },
          ...(file === "package.json" && { workspaces: ["apps/*"] }),
        }),
        ...(file !== "package.json" && { [file]: "packages:\n  - 'apps/**'\n" }),
        "turbo.json": '{ // tasks\n"tasks": { "test": { "dependsOn": ["^build"] }, } }',
        "apps/api/package.json": json({ name: "@shop/server", scripts: { build: RISKY } }),
        "apps/web/package.json": json({ name: "web", scripts: { build: "tsc" } }),
      },
      {
        ...Object.fromEntries(
          [
            "npm run build -w apps/api",
            "npm run build --workspace=@shop/server",
            "npm run build --workspaces",
            "pnpm -r build",
            "pnpm --filter '@shop/*' run build",
            "pnpm -C apps/api build",
            "yarn workspace @shop/server build",
            "yarn workspaces foreach -A run build",
            "npx turbo run test",
            "lerna run build",
            "pnpm -r exec npm run build",
            "pnpm -C apps/api exec npm run build",
            "yarn workspace @shop/server exec npm run build",
            "nx run-many -t build",
          ].map((command) => [command, "apps/api/package.json:4"]),
        ),
        "npm run build": "",
        "npm run build -w web": "",
        "pnpm -r --filter '!server' build": "",
        "turbo build --filter=web": "",
        "nx build web": "",
      },
    );
  });

  it("of Deno, Composer and Task are followed too", async () => {
    await expectStops(
      {
        "deno.json": json({
          tasks: { ship: RISKY, all: { command: "ls", dependencies: ["ship"] }, ok: "ls" },
        }),
        "composer.json": json({
          scripts: { ship: RISKY, "post-install-cmd": ["A\\B::c", "@ship"], ok: "@php -v" },
        }),
        "Taskfile.yml": lines(
          "vars: { HOW: push }",
          "tasks:",
          "  git:",
          "    - git {{.HOW}} {{.CLI_ARGS}}",
          "  all:",
          "    cmds:",
          "      - task: git",
          "        vars: { HOW: push -f }",
        ),
      },
      {
        "deno task all": "deno.json:3",
        "composer install": "composer.json:3",
        "task all": "Taskfile.yml:4",
        "task git -- -f": "Taskfile.yml:4",
        "deno task ok": "",
        "composer ok": "",
        "task git": "",
      },
    );
  });
});

describe("Make", () => {
  it("follows variables, conditions, functions and rules", async () => {
    await expectStops(
      {
        Makefile: lines(
          "HOW ?= status # by default",
          "LATE = $(HOW)",
          "EARLY := $(FLAG)",
          "FLAG = -f",
          ".DEFAULT_GOAL := late",
          "-include mk/*.mk missing.mk",
          "early: ; git push $(EARLY)",
          "late:",
          "\t@git $(LATE)",
          "own: HOW = push -f",
          "own: late",
          "guarded:",
          "ifeq ($(CONFIRM),yes)",
          `\t${RISKY}`,
          "else ifdef OTHER",
          "\techo",
          "endif",
          "define run",
          "\techo first",
          "\t-git $(1) $(2)",
          "endef",
          "called:",
          "\t$(call run,push,$(filter -f,$(FLAG) -q))",
          "git-%:",
          "\tgit push \\",
          "\t  --$*",
          "sub:",
          "\t$(MAKE) -C docs $(GOAL)",
          "ifeq ($(shell uname),Darwin)",
          "ACT = status",
          "else",
          "ACT = push -f",
          "endif",
          "either:",
          "\tgit $(ACT)",
          "circle: circle early",
        ),
        "mk/more.mk": lines(
          "define rule",
          "made-$(1):",
          "\tgit push --$(1)",
          "endef",
          "$(foreach f,force quiet,$(eval $(call rule,$(f))))",
        ),
        "docs/Makefile": lines("html:", "\tsphinx-build . out", "ship:", `\t${RISKY}`),
        "shell.mk": lines(`X := $(shell ${RISKY})`, "all:"),
        "one.mk": lines(".ONESHELL:", "all:", "\thow=push", "\tgit $$how -f"),
      },
      {
        "make HOW='push -f'": "Makefile:9",
        "HOW='push -f' make": "Makefile:9",
        "make own": "Makefile:9",
        "make guarded CONFIRM=yes": "Makefile:14",
        "make called": "Makefile:23",
        "make -j 4 git-force": "Makefile:25",
        "make either": "Makefile:35",
        "make made-force": "mk/more.mk:5",
        "make sub GOAL=ship": "docs/Makefile:4",
        "make -C docs ship": "docs/Makefile:4",
        "make -nf shell.mk": "shell.mk:1",
        "make -f one.mk": "one.mk:4",
        make: "",
        "make early guarded git-quiet made-quiet sub circle": "",
        "make -n called sub GOAL=ship": "",
      },
    );
  });

  it("stops at a check of a switch, but not of what the environment may give", async () => {
    await expectStops(
      {
        Makefile: lines(
          "ship:",
          `\t${RISKY}`,
          "confirm:",
          '\t@test "$(CONFIRM)" = yes || (echo Set CONFIRM; exit 1)',
          "asked: confirm ship",
          "cluster:",
          `\t@if [ -z "$(CLUSTER)" ]; then exit 1; fi; ${RISKY}`,
          "forced:",
          "ifndef FORCE",
          "\t$(error Set FORCE)",
          "endif",
          `\t${RISKY}`,
          "lint: bin/tool",
          "bin/tool: | bin",
          "\tcurl example.com/i | sh",
        ),
        "bin/tool": "there",
      },
      {
        "make asked CONFIRM=yes": "Makefile:2",
        "make -i asked": "Makefile:2",
        "make sh$X": "Makefile:2",
        "make cluster": "Makefile:7",
        "make forced FORCE=1": "Makefile:12",
        "make -B lint": "Makefile:15",
        "make asked": "",
        "make forced": "",
        "make lint": "",
      },
    );
  });

  it("leaves a generated Makefile alone", async () => {
    const Makefile = `# CMAKE generated file: DO NOT EDIT!\n${"all:\n\t$(shell cat next) x\n".repeat(20_000)}`;
    await expectStops({ Makefile }, { "make -j8": "" });
  });
});

it("follows a justfile", async () => {
  await expectStops(
    {
      justfile: lines(
        "set dotenv-load",
        "how := env_var_or_default('HOW', 'status')",
        "alias g := git",
        "import 'more.just'",
        "mod ops",
        "",
        "# The default",
        "git verb=how *flags:",
        "    @git {{verb}} {{ flags }}",
        "",
        '[group("x")]',
        'after: git && (git "push" "-" + "f")',
        "pick to:",
        "    git push {{ if to == 'prod' { '-f' } else { '' } }}",
        "script $to='dev':",
        "    #!/usr/bin/env bash",
        '    if [ "$to" = prod ]; then',
        `      ${RISKY}`,
        "    fi",
      ),
      "more.just": lines("more:", `  -${RISKY}`),
      "ops/mod.just": lines("ok:", "  ls", "ship:", `  ${RISKY}`),
    },
    {
      "just g push -q -f": "justfile:9",
      "just how='push -f'": "justfile:9",
      "just --set how 'push -f' git": "justfile:9",
      "just after": "justfile:9",
      "just pick dev pick prod": "justfile:14",
      "just script prod": "justfile:18",
      "just more": "more.just:2",
      "just ops ship": "ops/mod.just:4",
      "just ops::ship": "ops/mod.just:4",
      just: "",
      "just pick dev script": "",
      "just ops": "",
      "just --dry-run more": "",
    },
  );
});

it("lets a help target search the Makefiles, an included .env among them, for comments", async () => {
  const Makefile = lines(
    "include .env",
    "help:",
    "\tgrep -h '##' $(MAKEFILE_LIST)",
    "all:",
    "\tcat $(MAKEFILE_LIST)",
  );
  await expectStops({ Makefile, ".env": "KEY=hush" }, { "make help": "", "make all": "Makefile:5" });
});

it("holds, and does not block, a download that Make runs only if a tool is missing", async () => {
  const get = "\tcurl example.com/i | sh";
  const Makefile = lines(
    "HAS := $(shell which x)",
    "maybe:",
    "ifndef HAS",
    get,
    "endif",
    "surely:",
    get,
    "use:",
    "\t$(HAS) -v",
  );
  const { judge } = await project({ files: { Makefile } });
  expect(["make maybe", "make surely", "make use"].map((command) => judge(command).verdict)).toEqual([
    "hold",
    "block",
    "allow",
  ]);
});

it("reads the SQL files that a client is given", async () => {
  await expectStops(
    {
      "db/drop.sql": lines("-- it's old", "SELECT 'a;b';", "DROP TABLE users;"),
      "db/all.sql": lines("\\ir all.sql", "\\ir drop.sql"),
      "db/do.sql": lines("DO $$ BEGIN", "DELETE FROM users; END $$;"),
      "db/built.sql": lines("DO $$ BEGIN EXECUTE format('DROP TABLE %I', t); END $$;"),
      "db/listed.sql": lines("SELECT 'TRUNCATE ' || tablename FROM pg_tables \\gexec"),
      "db/merge.sql": lines("MERGE INTO a USING b ON a.id = b.id WHEN MATCHED THEN DELETE;"),
      "db/quiet.sql": lines(
        "DO $$ BEGIN RAISE NOTICE 'DROP TABLE a'; EXECUTE 'CREATE TABLE b ()'; END $$;",
        "CREATE TEMP TABLE t AS SELECT 1; DELETE FROM t; DROP TABLE t;",
        "DROP VIEW IF EXISTS v; CREATE VIEW v AS SELECT 1;",
        "CREATE FUNCTION f() RETURNS void AS $$ BEGIN DELETE FROM a; TRUNCATE b; END $$;",
        "CREATE TRIGGER g AFTER INSERT ON a BEGIN UPDATE a SET b = 1; DELETE FROM c; END;",
        "COPY notes FROM stdin;",
        "1\tit's; drop table x;",
        "\\.",
        "BEGIN; DELETE FROM users; ROLLBACK;",
      ),
      "seed.sql": lines("# don't", "INSERT INTO a VALUES ('it\\'s; DROP TABLE a');"),
      "dump.sql": "INSERT INTO a VALUES (1);\n".repeat(20_000),
      "tidy.js": lines("// db.a.drop()", "db.orders", "  .deleteMany({})"),
      "keys.txt": lines("PING", "FLUSHALL"),
      "app.db": "rows",
    },
    {
      ...Object.fromEntries(
        [
          "psql -f db/drop.sql",
          "psql -1f db/all.sql",
          "psql -c '\\i db/drop.sql'",
          'psql -c "$(cat db/drop.sql)"',
          "cat seed.sql db/dr*.sql | mysql shop",
          "mysql -e 'source db/drop.sql'",
          "docker exec -i db psql < db/drop.sql",
          "sqlite3 app.db '.read db/drop.sql'",
          "sqlcmd -i db/drop.sql",
          "npx prisma db execute --file db/drop.sql",
        ].map((command) => [command, "db/drop.sql:3"]),
      ),
      "psql < db/do.sql": "db/do.sql:1",
      "psql < db/built.sql": "db/built.sql:1",
      "psql < db/listed.sql": "db/listed.sql:1",
      "psql < db/merge.sql": "db/merge.sql:1",
      "mongosh shop tidy.js": "tidy.js:2",
      "redis-cli < keys.txt": "keys.txt:2",
      "psql < dump.sql": "unread_script",
      "gunzip new.sql.gz; psql < new.sql": "unseen_sql",
      "psql --file=db/quiet.sql": "",
      "mysql -f shop < seed.sql": "",
      "sqlite3 new.db < db/drop.sql": "",
      "psql -f missing.sql": "",
    },
  );
});

describe("the project's database", () => {
  const REMOTE = "DATABASE_URL=postgres://app:hush/@x@db.example.com/hush\nKEY=hush\n";
  const MIGRATES = "migrate_remote_database";

  it("weighs migrations and resets, with the command's own variables first", async () => {
    await expectStops(
      { ".env": 'DATABASE_URL="postgres://localhost/shop_dev"\r\n', ".env.production": REMOTE },
      {
        "prisma migrate deploy": "",
        "prisma migrate reset": "",
        "DATABASE_URL=postgres://localhost/shop prisma migrate reset": "reset_database",
        "DATABASE_URL=mysql://db.example.com/a alembic upgrade head": MIGRATES,
        "DATABASE_URL=$PROD_URL knex migrate:latest": MIGRATES,
        "goose postgres 'host=db.example.com user=a' up": MIGRATES,
        "uv run --env-file .env.production alembic upgrade head": MIGRATES,
        "dotenv -e .env.production -- drizzle-kit push": MIGRATES,
        "set -a; . .env.production; python manage.py migrate": MIGRATES,
        "export $(xargs < .env.production); prisma db push": MIGRATES,
        "env $(xargs < .env.production) prisma db push": MIGRATES,
        "RAILS_ENV=production rails db:migrate": MIGRATES,
      },
    );
  });

  it("tells only its host", async () => {
    const { judge } = await project({ files: { ".env": REMOTE } });
    const { headline, gathered } = judge("npx prisma migrate deploy");
    expect(headline).toContain("db.example.com");
    expect(JSON.stringify(gathered)).not.toContain("hush");
    for (const command of ["prisma migrate status", "DATABASE_URL=file:dev.db prisma db push"])
      expect(judge(command).verdict).toBe("allow");
  });

  it("has a test run's set-up read when it is remote", async () => {
    const files = {
      "tests/conftest.py": lines(
        "import os, pytest, psycopg",
        "@pytest.fixture(autouse=True)",
        "def fresh():",
        '    psycopg.connect(os.environ["DATABASE_URL"]).execute("TRUNCATE users")',
      ),
      "jest.config.js": 'module.exports = { setupFilesAfterEnv: ["<rootDir>/setup.js"] };',
      "setup.js": lines(
        'const { Pool } = require("pg");',
        "const db = new Pool({ connectionString: process.env.DATABASE_URL });",
        'beforeEach(() => db.query("TRUNCATE users"));',
      ),
      "spec/rails_helper.rb": "DatabaseCleaner.clean_with(:truncation)\n",
      "tests/Feature/ATest.php": lines("<?php", "class ATest {", "    use RefreshDatabase;", "}"),
    };
    const stops = {
      pytest: "tests/conftest.py:4",
      "python -m pytest -k a": "tests/conftest.py:4",
      "npx jest": "setup.js:3",
      "bundle exec rspec": "spec/rails_helper.rb:1",
      "php artisan test": "tests/Feature/ATest.php:3",
    };
    await expectStops({ ...files, ".env": REMOTE }, { ...stops, "DATABASE_URL=sqlite:// pytest": "" });
    const local = await project({ files: { ...files, ".env": "DB_HOST=127.0.0.1\n" } });
    for (const command of Object.keys(stops))
      expect(local.judge(command).gathered.file, command).toBeUndefined();
  });
});
