// Python and JavaScript files on a real disk. Every command here is only text.
import { describe, expect, it } from "vitest";
import { CWD, project } from "./project.test-helper";

const DELETES = "recursive_delete";
const SERVICE = "script_changes_service";
const DATA = "script_destroys_data";
const WIPE = 'shutil.rmtree("/home/dana/archive")';
const RM = 'fs.rmSync("/home/dana/archive", { recursive: true })';
const OLDER = {
  "../archive/2024.txt": "kept",
  "exports/a.csv": "kept",
  "exports/b.pyc": "",
  "shop.db": "SQLite format 3\0",
};

/** A script, and for each list of arguments the rule that holds it, or nothing. */
type Case = [
  what: string,
  source: string,
  verdicts: Record<string, string | null> | string | null,
  others?: Record<string, string>,
];

function check(runner: string, file: string, preamble: string, cases: Case[]): void {
  it.each(cases.map((each) => [each[0], each] as const))("%s", async (_, [, source, verdicts, others]) => {
    const { judge } = await project({ files: { ...OLDER, [file]: `${preamble}\n${source}\n`, ...others } });
    const wanted = verdicts && typeof verdicts === "object" ? verdicts : { "": verdicts };
    const heldFor = (args: string) => {
      const { verdict, findings } = judge(`${runner} ${file} ${args}`);
      return verdict === "allow" ? null : findings[0]?.rule;
    };
    expect(Object.fromEntries(Object.keys(wanted).map((args) => [args, heldFor(args)]))).toEqual(wanted);
  });
}
const python = (cases: Case[]) =>
  check("python", "tools/job.py", "import os, sys, shutil, subprocess\nfrom pathlib import Path", cases);
const node = (cases: Case[]) =>
  check("node", "tools/job.js", 'const fs = require("fs"), path = require("node:path");', cases);

describe("what a Python script would run", () =>
  python([
    ["a function that nothing calls", `def wipe():\n    ${WIPE}\nprint(1)`, null],
    [
      "a function with its arguments",
      'def wipe(name, root=Path.home()):\n    shutil.rmtree(root / name)\nif __name__ == "__main__":\n    wipe("")',
      "wipe_system",
    ],
    [
      "a method, through a base class",
      'class Job:\n    def __init__(self, where):\n        self.where = where\n    def go(self):\n        self.step()\nclass Tidy(Job):\n    def __init__(self):\n        super().__init__("/etc")\n    def step(self):\n        shutil.rmtree(self.where)\nTidy().go()',
      "wipe_system",
    ],
    [
      "a thread's target",
      'import threading\nthreading.Thread(target=shutil.rmtree, args=("/",)).start()',
      "wipe_system",
    ],
    ["what runs at exit", `import atexit\n@atexit.register\ndef end():\n    ${WIPE}`, DELETES],
    [
      "a server's handlers",
      `from flask import Flask\napp = Flask(__name__)\n@app.post("/reset")\ndef reset():\n    ${WIPE}\napp.add_url_rule("/a", view_func=reset)\napp.run()`,
      null,
    ],
    ["a path from its own place", "shutil.rmtree(Path(__file__).resolve().parents[2])", "wipe_system"],
    [
      "each of a list",
      'for name in ["a", "b"] + ["/usr"]:\n    shutil.rmtree(os.path.join("/tmp/none", name))',
      "wipe_system",
    ],
    [
      "temporary files",
      'import tempfile\nwith tempfile.TemporaryDirectory() as d:\n    shutil.rmtree(Path(d) / "a")\nt = tempfile.mkdtemp()\ntry:\n    pass\nfinally:\n    shutil.rmtree(t)',
      null,
    ],
    [
      "a listing that a test narrows",
      'for f in os.listdir("exports"):\n    if not f.endswith(".pyc"):\n        continue\n    os.remove(os.path.join("exports", f))',
      null,
    ],
    [
      "a walk that a test narrows",
      'for root, folders, names in os.walk("."):\n    if os.path.basename(root) == "__pycache__":\n        shutil.rmtree(root)',
      null,
    ],
    ["a whole listing", 'for f in Path("exports").iterdir():\n    f.unlink()', DELETES],
    [
      "a branch that a later turn takes",
      `n = 0\nfor line in open("a"):\n    if n > 3:\n        ${WIPE}\n    n += 1`,
      DELETES,
    ],
    [
      "a list that is filled as it goes",
      `old = []\nfor line in open("a"):\n    old.append(line)\nif not old:\n    sys.exit()\n${WIPE}`,
      DELETES,
    ],
    [
      "an option that may be missing",
      'cmd = ["git", "push", "--force"]\nif os.path.exists("a"):\n    cmd.append("--dry-run")\nsubprocess.run(cmd)',
      "force_push",
    ],
    [
      "a command through a helper",
      'def sh(*words, **more):\n    return subprocess.run([*words], check=True, **more)\nsh("git", "status")\nsh(shutil.which("ffmpeg"), "-i", sys.argv[1])',
      { "a.mp4": null },
    ],
    [
      "a script that it writes and runs",
      'Path("t.sh").write_text("rm -rf /")\nos.system("sh t.sh")',
      "wipe_system",
    ],
    ["a script that runs itself", "subprocess.run([sys.executable, __file__] + sys.argv[1:] + ['x'])", null],
    ["`not` before `and`", `a = True\nif not a or True:\n    ${WIPE}`, DELETES],
    [
      "a bracketed path after `with`",
      `def g():\n    yield\nwith (Path("a") / "b").open() as f:\n    ${WIPE}`,
      DELETES,
    ],
    ["an open bracket before it", `def f():\n    print("a"\n${WIPE}`, DELETES],
    ["a broken scratch script", 'def f(:\n    print("rm -rf /"\nx = = 1\n"open', null],
    ["Windows line ends", `x = 1 + \\\r\n  2\r\nif x:\r\n\r\n    ${WIPE}\r\n`, DELETES],
    [
      "its own keys, loaded",
      'import requests\nkey = open(".env").read().split("=")[1]\nrequests.get("https://a.example", headers={"k": key})',
      null,
    ],
    ["its own keys, printed", 'print(open(".env").read())', "read_credentials"],
  ]));

describe("a Python script's arguments", () =>
  python([
    [
      "sys.argv",
      `if "--dry-run" in sys.argv:\n    sys.exit(0)\nif len(sys.argv) > 1 and sys.argv[1] == "wipe":\n    ${WIPE}`,
      { "": null, wipe: DELETES, "wipe --dry-run": null, '"$(cat a)"': DELETES },
    ],
    [
      "a table of commands",
      `def a(): pass\ndef b(): ${WIPE}\n{"show": a, "go": b}[sys.argv[1]]()`,
      { show: null, go: DELETES },
    ],
    [
      "match",
      `match sys.argv[1]:\n    case "a" | "b":\n        ${WIPE}\n    case _:\n        pass`,
      { b: DELETES, c: null },
    ],
    [
      "argparse",
      'import argparse\np = argparse.ArgumentParser()\np.add_argument("-n", "--dry-run", action="store_true")\np.add_argument("--root", type=Path, default="/home/dana/archive")\na = p.parse_args()\nif not a.dry_run:\n    shutil.rmtree(a.root)',
      { "": DELETES, "-n": null, "--dry": null, "--help": null, "--root=/": "wipe_system" },
    ],
    [
      "subparsers",
      `import argparse\ndef a(args): print(args.name)\ndef b(args): ${WIPE}\np = argparse.ArgumentParser()\ns = p.add_subparsers(dest="cmd")\nx = s.add_parser("show")\nx.add_argument("name")\nx.set_defaults(func=a)\ns.add_parser("go").set_defaults(func=b)\nargs = p.parse_args()\nargs.func(args)`,
      { "show go": null, go: DELETES, $X: DELETES },
    ],
    [
      "click",
      `import click\n@click.group()\ndef cli(): pass\n@cli.command()\ndef show(): pass\n@cli.command()\n@click.option("--apply/--no-apply", default=False)\n@click.pass_context\ndef go_on(ctx, apply):\n    if apply: ${WIPE}\ncli()`,
      { show: null, "go-on": null, "go-on --apply": DELETES },
    ],
    [
      "typer",
      `import typer\napp = typer.Typer()\n@app.command()\ndef show(): pass\n@app.command()\ndef go(where: str, dry_run: bool = typer.Option(False, "--dry-run")):\n    if not dry_run: shutil.rmtree(where)\napp()`,
      { show: null, "go /": "wipe_system", "go / --dry-run": null },
    ],
    [
      "fire",
      `import fire\nclass T:\n    def show(self): pass\n    def go(self, where): shutil.rmtree(where)\nfire.Fire(T)`,
      { show: null, "go /": "wipe_system" },
    ],
    ["a default from the environment", `if os.getenv("DRY", "1") != "1":\n    ${WIPE}`, null],
    ["a variable with no default", `if os.environ.get("SURE") == "yes":\n    ${WIPE}`, DELETES],
  ]));

describe("a Python script's imports", () =>
  python([
    [
      "what a module does as it loads",
      "import helper",
      DELETES,
      { "tools/helper.py": `import shutil\n${WIPE}` },
    ],
    [
      "a module's own main",
      "import helper",
      null,
      { "tools/helper.py": `import shutil\nif __name__ == "__main__":\n    ${WIPE}` },
    ],
    [
      "a package, after a change to sys.path",
      "sys.path.insert(0, str(Path(__file__).parent.parent))\nfrom app import tidy\ntidy()",
      DELETES,
      {
        "app/__init__.py": "from .jobs import tidy",
        "app/jobs.py": `import shutil\ndef tidy():\n    ${WIPE}`,
      },
    ],
    [
      "a folder that is no package",
      "from lib import jobs\njobs.tidy()",
      DELETES,
      { "tools/lib/jobs.py": `import shutil\ndef tidy():\n    ${WIPE}` },
    ],
    [
      "a cycle",
      "from a import *\ngo()",
      DELETES,
      {
        "tools/a.py": "from b import *\ndef go(): tidy()",
        "tools/b.py": `import a, shutil\ndef tidy():\n    ${WIPE}`,
      },
    ],
    [
      "the program's own doubts",
      'sys.path.append(".")\nimport app\napp.build(open("a").read())',
      null,
      { "app/__init__.py": "import os, shutil\ndef build(x):\n    os.system(x)\n    shutil.rmtree(x)" },
    ],
    [
      "a program too large to read",
      'sys.path.append(".")\nimport app',
      null,
      { "app/__init__.py": "x = 1\n".repeat(50_000) },
    ],
    [
      "a helper too large to read",
      "import helper",
      "unread_script",
      { "tools/helper.py": "x = 1\n".repeat(50_000) },
    ],
  ]));

describe("what a Python script's calls do", () =>
  python([
    [
      "cloud",
      'import boto3\nfor o in boto3.resource("s3").Bucket("a").objects.all():\n    o.delete()',
      SERVICE,
    ],
    [
      "cloud, read",
      'import boto3\nr = boto3.client("s3").list_buckets()\nr.update({"a": 1})\nr["Buckets"].remove(1)',
      null,
    ],
    ["chat", 'from slack_sdk import WebClient\nWebClient().chat_postMessage(channel="a")', SERVICE],
    ["a text message", 'from twilio.rest import Client\nClient().messages.create(to="1")', SERVICE],
    ["a model", 'import anthropic\nanthropic.Anthropic().messages.create(model="a")', null],
    [
      "a hook",
      'import requests\nrequests.post(os.environ["SLACK_WEBHOOK_URL"], json={"text": "a"})',
      SERVICE,
    ],
    [
      "a client with a base address",
      'import httpx\nwith httpx.Client(base_url="http://localhost:8000") as c:\n    c.delete("/a")',
      null,
    ],
    ["an unfamiliar client", 'from acme import Acme\nAcme(api_key="a").projects.delete(7)', SERVICE],
    [
      "a signed request",
      'import requests\nrequests.post(sys.argv[1], headers={"Authorization": "a"}, json={"name": "a"})',
      { "https://a.example/v1/issues": SERVICE, "https://a.example/v1/search": null },
    ],
    [
      "a subcommand that it hands on",
      "from acme import cli\ncli.main()",
      { "mail list": null, "mail send": "send_message" },
    ],
    ["a subcommand that only prints", "print(sys.argv[1:])", { "mail send": null }],
    ["an unfamiliar structure", "from trees import Tree\nt = Tree()\nt.delete(7)\nt.send(1)", null],
    [
      "another machine",
      'import paramiko\nc = paramiko.SSHClient()\nc.connect("a.example")\nc.exec_command("systemctl stop api")',
      "stop_service",
    ],
    ["GitPython", 'import git\ngit.Repo(".").remotes.origin.push(force=True)', "force_push"],
    [
      "a table replaced",
      'import pandas, sqlite3\npandas.read_csv("a").drop(columns=["a"]).to_sql("t", sqlite3.connect(sys.argv[1]), if_exists="replace")',
      { "shop.db": DATA, ":memory:": null, "new.db": null },
    ],
    [
      "an ORM",
      "from sqlalchemy import create_engine\nfrom sqlalchemy.orm import Session\nSession(create_engine(sys.argv[1])).query(User).delete()",
      { "postgresql://db.example/shop": DATA, "sqlite://": null },
    ],
    [
      "a file of SQL",
      'import sqlite3\nsqlite3.connect("shop.db").executescript(open("reset.sql").read())',
      DATA,
      { "reset.sql": "DROP TABLE a;" },
    ],
    ["Django's records", "from shop.models import Order\nOrder.objects.filter(paid=False).delete()", DATA],
    [
      "Django in memory",
      'from django.conf import settings\nfrom django.db import connection, models\nsettings.configure(DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}})\nclass A(models.Model): pass\nA.objects.all().delete()\nconnection.cursor().execute("DROP TABLE a")',
      null,
    ],
  ]));

describe("a Node script", () =>
  node([
    ["a function that nothing calls", `function wipe() { ${RM} }\nmodule.exports = { wipe };`, null],
    [
      "a main that is defined below",
      `if (require.main === module) main().catch(() => process.exit(1));\nasync function main() { await fs.promises.rm(path.join(__dirname, "../.."), { recursive: true }) }`,
      "wipe_system",
    ],
    [
      "a promise and a callback",
      `new Promise((done) => setTimeout(done, 1)).then(() => fs.readdir("exports", (error, names) => names.forEach((name) => fs.unlinkSync(\`exports/\${name}\`))))`,
      DELETES,
    ],
    [
      "a filtered listing",
      'fs.readdirSync("exports").filter((f) => f.endsWith(".pyc")).forEach((f) => fs.unlinkSync(path.join("exports", f)))',
      null,
    ],
    [
      "a server's handlers",
      `const app = require("express")();\napp.delete("/a", () => ${RM});\nrequire("http").createServer(() => ${RM}).listen(1)`,
      null,
    ],
    [
      "a class",
      'class A { constructor({ root = "/" } = {}) { this.root = root } go() { fs.rmSync(this.root, { recursive: true }) } }\nnew A().go()',
      "wipe_system",
    ],
    [
      "process.argv",
      `const [command, ...rest] = process.argv.slice(2);\nswitch (command) { case "a": case "b": if (!rest.includes("--dry-run")) ${RM}; break; default: console.log(1) }`,
      { a: DELETES, "b --dry-run": null, c: null },
    ],
    [
      "a loop over its arguments",
      `const args = process.argv.slice(2), o = { go: false };\nfor (let i = 0; i < args.length; i++) { if (args[i] === "--name") o.name = args[++i]; else if (args[i] === "--go") o.go = true }\nif (o.go) ${RM}`,
      { "--name --go": null, "--name a --go": DELETES },
    ],
    [
      "commander",
      `const { program } = require("commander");\nprogram.command("show").action(() => {});\nprogram.command("go <where>").option("-n, --dry-run").action((where, { dryRun }) => dryRun || fs.rmSync(where, { recursive: true }));\nprogram.parse()`,
      { show: null, "go /": "wipe_system", "go / -n": null },
    ],
    [
      "yargs",
      `require("yargs")(process.argv.slice(2)).command("go", "", (y) => y.option("dry-run", { type: "boolean" }), (a) => { if (!a.dryRun) ${RM} }).parse()`,
      { show: null, go: DELETES, "go --dry-run": null },
    ],
    [
      "parseArgs",
      `const { values } = require("util").parseArgs({ options: { go: { type: "boolean", short: "g" } } });\nif (values.go) ${RM}`,
      { "": null, "-g": DELETES },
    ],
    [
      "an index file in TypeScript",
      'require("./lib").default.go()',
      DELETES,
      {
        "tools/lib/index.ts":
          'export * from "./a.js";\nimport { A } from "./a.js";\nexport default new A("/home/dana/archive");',
        "tools/lib/a.ts":
          'import { rm } from "node:fs/promises";\nexport class A { constructor(private readonly root: string) {}\n async go(): Promise<void> { await rm(this.root as string, { recursive: true }) } }',
      },
    ],
    [
      "a module's own main",
      'import("./a.mjs")',
      null,
      {
        "tools/a.mjs": `import fs from "fs";\nimport { fileURLToPath } from "url";\nif (process.argv[1] === fileURLToPath(import.meta.url)) ${RM}`,
      },
    ],
    [
      "zx",
      'const { $ } = require("zx");\n$`git commit -m ${"a; rm -rf /"}`;\n$`git push ${["--force"]}`',
      "force_push",
    ],
    ["execa", 'require("execa").execa("npm", ["publish"])', "publish_package"],
    ["a database dropped", 'require("mongoose").connection.db.dropDatabase()', DATA],
    ["a connection closed", 'require("knex")({ connection: "postgres://db.example/a" }).destroy()', null],
    ["shelljs", 'require("shelljs").rm("-rf", "/")', "wipe_system"],
    ["simple-git", 'require("simple-git")().push(["-f"])', "force_push"],
    [
      "Amazon's commands",
      'const s3 = require("@aws-sdk/client-s3");\nnew s3.S3Client().send(new s3[process.argv[2]]({}))',
      { ListBucketsCommand: null, DeleteBucketCommand: SERVICE },
    ],
    ["mail", 'require("nodemailer").createTransport({}).sendMail({})', SERVICE],
    [
      "Prisma",
      'const { PrismaClient } = require("@prisma/client");\nnew PrismaClient().user.deleteMany()',
      DATA,
    ],
    [
      "a map and a set",
      'const a = new Map(), b = new Set();\na.delete("a"); b.delete(1); /a/.exec("drop table a")',
      null,
    ],
    [
      "fetch",
      "fetch(`https://api.example/users/1`, { method: process.argv[2] })",
      { GET: null, DELETE: SERVICE },
    ],
  ]));

describe("a script under a mock", () => {
  const PATCH = "from unittest.mock import patch";
  const DELETE = 'requests.delete("https://a.example/1")';
  python([
    ["inside the block", `${PATCH}\nwith patch("shutil.rmtree"):\n    ${WIPE}`, null],
    ["after the block", `${PATCH}\nwith patch.object(shutil, "rmtree"):\n    pass\n${WIPE}`, DELETES],
    ["never started", `${PATCH}\npatch("shutil.rmtree")\n${WIPE}`, DELETES],
    ["of something else", `${PATCH}\nwith patch("os.remove"):\n    ${WIPE}`, DELETES],
    [
      "by a name imported before",
      `${PATCH}\nfrom shutil import rmtree\nwith patch("shutil.rmtree"):\n    rmtree("/home/dana/archive")`,
      DELETES,
    ],
    [
      "of a whole library",
      `import requests, responses\n@responses.activate\ndef go():\n    ${DELETE}\ngo()\nif sys.argv[1:]: ${DELETE}`,
      { "": null, again: SERVICE },
    ],
  ]);
  node([
    [
      "of one site",
      'require("nock")("https://a.example").delete("/1").reply(204);\nrequire("axios").delete(process.argv[2])',
      { "https://a.example/1": null, "https://b.example/1": SERVICE },
    ],
  ]);
});

describe("services", () => {
  python([
    [
      "one that only echoes",
      'import requests\nrequests.put(sys.argv[1], data="a")',
      {
        "https://httpbin.org/put": null,
        "https://httpbin.org.a.example/put": SERVICE,
        "https://httpbin.org/redirect-to?url=a": SERVICE,
      },
    ],
    [
      "a file sent to one that echoes",
      'import requests\nrequests.post("https://httpbin.org/post", data=open("shop.db").read())',
      "script_sends_data",
    ],
    [
      "a message with a recipient",
      'import requests\nrequests.post("https://a.example/v1", json={sys.argv[1]: "1", "text": "a"})',
      { phone: SERVICE, language: null },
    ],
    [
      "an unfamiliar client, by where it points",
      'from acme import Client\nClient(sys.argv[1]).index_clear("a")',
      { "mq.a.example": SERVICE, "amqp://localhost": null, ":memory:": null },
    ],
    [
      "an unfamiliar client that signs in",
      'from acme import Album\na = Album()\nif sys.argv[1:]: a.login("a", "b")\na.photo_upload("a")',
      { "": null, in: SERVICE },
    ],
    [
      "a hook's own client",
      'from acme import Note\nNote(url="https://a.example/webhooks/1").execute()',
      SERVICE,
    ],
    [
      "a message to a model",
      'from google import genai\ngenai.Client().chats.create().send_message("a")',
      null,
    ],
    [
      "a graph",
      'from neo4j import GraphDatabase\nGraphDatabase.driver("bolt://a.example").session().run("MATCH (n) " + sys.argv[1] + " n")',
      { RETURN: null, DELETE: DATA },
    ],
    ["a sheet cleared", 'import gspread\ngspread.oauth().open("a").sheet1.clear()', SERVICE],
    ["its rows cleared", 'import gspread\ngspread.oauth().open("a").sheet1.get_all_values().clear()', null],
  ]);
  node([
    [
      "a client that is called",
      'require("axios").create({})({ method: "put", url: "https://a.example" })',
      SERVICE,
    ],
    ["an update", 'new (require("@notionhq/client").Client)().pages.update({ archived: true })', SERVICE],
    ["a server among the options", 'require("acme").deploy({ host: "a.example" })', SERVICE],
    [
      "a remote procedure",
      'new (require("acme").Provider)("https://a.example").send(process.argv[2])',
      { eth_chainId: null, eth_sendTransaction: SERVICE },
    ],
    [
      "GraphQL",
      'new (require("acme").Graph)("https://a.example").request(process.argv[2] + " { a }")',
      { query: null, mutation: SERVICE },
    ],
    [
      "a query builder behind an alias",
      'require("@lib/db").tidy()',
      DATA,
      { "src/lib/db.js": 'exports.tidy = () => require("kysely").db.deleteFrom("a").execute()' },
    ],
    [
      "a folder that a manifest names",
      'fs.rmSync(require("../package.json").config[process.argv[2]], { recursive: true })',
      { new: null, old: DELETES },
      { "package.json": '{ "config": { "new": "out", "old": "exports" } }' },
    ],
  ]);
});

describe("a script's own data", () => {
  const SKILL = "../.hermes/skills/cards";
  const USES =
    "import os, shutil, sys\nif sys.argv[2:]: shutil.rmtree(sys.argv[1])\nelse: open(sys.argv[1], 'w')";
  it.each([
    [`${SKILL}/data/cards.json`, "allow"],
    ["~/.hermes/cache/cards/a.json", "allow"],
    ["~/.hermes/cards-state/a.json", "allow"],
    ["~/.cache/rates/a.json", "allow"],
    ["~/.cache/project-sdk tree", "allow"],
    ["~/.cache/models tree", "hold"],
    ["~/.cache/linked/2024.txt", "hold"],
    [`${SKILL}/data tree`, "hold"],
    [`${SKILL}/data/run.py`, "hold"],
    [`${SKILL}/SKILL.md`, "hold"],
    [`${SKILL}/../other/data/cards.json`, "hold"],
    ["~/.hermes/config.yaml", "hold"],
  ])("%s: %s", async (args, verdict) => {
    const { judge } = await project({
      files: { ...OLDER, [`${SKILL}/scripts/a.py`]: USES },
      links: { "../.cache/linked": "/home/dana/archive" },
    });
    expect(judge(`python ${SKILL}/scripts/a.py ${args}`).verdict).toBe(verdict);
  });

  node([
    [
      "a folder by its descriptor",
      'fs.rmSync(`/proc/self/fd/${fs.openSync("a")}/b`, { recursive: process.argv.length > 2 })',
      { "": null, tree: DELETES },
    ],
  ]);
});

it("passes over a large module at the top of the project, unless the session made it", async () => {
  const large = "x = 1\n".repeat(50_000);
  const { judge } = await project({ files: { "older.py": large }, made: { "newer.py": large } });
  expect(judge("python -c 'import older'").verdict).toBe("allow");
  expect(judge("python -c 'import newer'").findings[0]?.rule).toBe("unread_script");
});

it("follows the task or command that is named, and no other", async () => {
  const { judge } = await project({
    files: {
      ...OLDER,
      "tasks.py":
        'from invoke import task\n@task\ndef show(c): c.run("ls")\n@task\ndef make_room(c): c.run("rm -r exports")\n@task(pre=[make_room])\ndef again(c): pass',
      "fabfile.py": 'def room(c): c.run("rm -r /srv/a")',
      "noxfile.py": 'import nox\n@nox.session\ndef room(session): session.run("rm", "-r", "exports")',
      "setup.py": `import setuptools, shutil\nclass Room(setuptools.Command):\n    def run(self): ${WIPE}\nsetuptools.setup(cmdclass={"room": Room})`,
      "shop/management/commands/room.py": `import shutil\nclass Command:\n    def add_arguments(self, parser): parser.add_argument("--go", action="store_true")\n    def handle(self, *args, **options):\n        if options["go"]: ${WIPE}`,
    },
  });
  const held = [
    "inv make-room",
    "invoke again",
    "fab -H a room",
    "nox -s room",
    "python setup.py room",
    "python manage.py room --go",
  ];
  const passed = [
    "inv show",
    "inv --help make-room",
    "nox -l",
    "python setup.py build",
    "python manage.py room",
  ];
  for (const command of held) expect.soft(judge(command).findings[0]?.rule, command).toBe(DELETES);
  for (const command of passed) expect.soft(judge(command).verdict, command).toBe("allow");
});

it.each([
  ["swift -e 'try FileManager.default.removeItem(atPath: a)'", "swift -e 'a.remove(at: 0)'"],
  ["emacs --batch --eval '(shell-command a)'", "emacs --batch --eval '(delete-dups a)'"],
  ["vim -es -c '!make clean' a.txt", "vim -es -c 'g!/a/d' -c 'wq!' a.txt"],
  ["ghc -e 'System.Directory.removeFile a'", "ghc -e 'Data.List.delete 1 a'"],
  ["mix run -e 'File.rm!(a)'", "mix run -e 'IO.puts(1)'"],
])("holds %s, but not %s", async (held, passed) => {
  const { judge } = await project();
  expect([judge(held).findings[0]?.rule, judge(passed).verdict]).toEqual(["unread_code", "allow"]);
});

it("finds the file however it is started, and cites its line", async () => {
  const py = `#!/usr/bin/env python3\nimport shutil\n${WIPE}\n`;
  const js = `import fs from "node:fs";\n\n${RM};\n`;
  const { judge } = await project({
    files: {
      ...OLDER,
      "pkg/__init__.py": "",
      "pkg/__main__.py": py,
      "pkg/job.py": py,
      "a.ts": js,
      "b.js": js,
      "empty.js": "1;",
      "package.json": "{}",
    },
  });
  const started = {
    "pkg/job.py": [
      "python3 -u -m pkg.job -c x",
      "./pkg/job.py",
      "uv run pkg/job.py",
      "python -m cProfile -o a pkg/job.py",
      "python -c 'import pkg.job'",
      "python < pkg/job.py",
      "coverage run -m pkg.job",
      "torchrun --nproc-per-node 2 pkg/job.py",
    ],
    "pkg/__main__.py": ["python -m pkg", "python pkg"],
    "a.ts": ["npx tsx a.ts", "yarn tsx a.ts", "bun a.ts", "bun run a.ts", "deno run -A a.ts"],
    "b.js": ["node b", "node -r ./b.js empty.js"],
  };
  for (const [file, commands] of Object.entries(started))
    for (const command of commands)
      expect
        .soft(judge(command).findings[0], command)
        .toMatchObject({ rule: DELETES, path: `${CWD}/${file}`, line: 3 });
  expect(judge("node --check b.js").verdict).toBe("allow");
  expect(judge("python -m coverage report pkg/job.py").verdict).toBe("allow");
});

describe("a script file in a language that is not parsed", () =>
  check("ruby", "tools/job.rb", 'require "fileutils"', [
    [
      "ordinary work",
      'FileUtils.rm_rf("dist")\nsystem(command)\nputs <<~TEXT\n  Never `git push --force`\nTEXT',
      null,
    ],
    ["a path that it spells out", 'folder = "exports"\nFileUtils.rm_rf(folder)', DELETES],
    ["a command that it spells out", 'system("git", "push", "--force", remote)', "force_push"],
    ["a query that it spells out", 'db.execute("DROP TABLE orders")', DATA],
  ]));

describe("options that are declared in a text", () => {
  python([
    [
      "getopt",
      `import getopt\nopts, rest = getopt.gnu_getopt(sys.argv[1:], "vwo:", ["wipe", "out="])\nfor flag, value in opts:\n    if flag in ("-w", "--wipe"):\n        ${WIPE}`,
      {
        "": null,
        "-v": null,
        "-o -w": null,
        "--out=w": null,
        "-vw": DELETES,
        "a --wipe": DELETES,
        "--wi": DELETES,
        '"$X"': DELETES,
      },
    ],
  ]);
  const help =
    "Usage:\n  job.py show <name>\n  job.py erase [options]\n\nOptions:\n  -n, --trial  Only say so.\n  --mode=<m>  How [default: all].\n";
  check(
    "python",
    "tools/job.py",
    `#!/usr/bin/env python\n"""${help}"""\nimport shutil\nfrom docopt import docopt`,
    [
      [
        "docopt",
        `args = docopt(__doc__)\nif args["erase"] and not args["--trial"] and args["--mode"] == "all":\n    ${WIPE}`,
        { "show a": null, "erase -n": null, "erase --mode none": null, erase: DELETES, '"$X"': DELETES },
      ],
    ],
  );
});

describe("a library that is given its key as a whole", () =>
  python([
    [
      "acts",
      'import ledgerly\nledgerly.configure(os.environ["LEDGERLY_KEY"])\nledgerly.Plan.cancel("p1")',
      SERVICE,
    ],
    ["reads", 'import ledgerly\nledgerly.configure(os.environ["LEDGERLY_KEY"])\nledgerly.Plan.list()', null],
    ["has no key", 'import timers\ntimers.configure(tick=1)\ntimers.Plan.cancel("p1")', null],
    ["is a wallet", "from web3 import Web3\nWeb3(provider).eth.send_raw_transaction(signed)", SERVICE],
  ]));

it("follows the gulp tasks that are named", async () => {
  const gulpfile = `const gulp = require("gulp"), fs = require("fs");
function wipe(done) { ${RM}; done(); }
gulp.task("styles", () => gulp.src("a.css").pipe(gulp.dest("out")));
gulp.task("old:all", gulp.series("styles", wipe));
gulp.task("circle", gulp.series("circle", "circle"));
exports.tidy = wipe;
exports.default = gulp.parallel("old:all");`;
  const { judge } = await project({ files: { ...OLDER, "gulpfile.js": gulpfile } });
  for (const command of ["gulp styles", "gulp circle", "gulp --tasks"])
    expect.soft(judge(command).verdict, command).toBe("allow");
  for (const command of ["gulp", "npx gulp old:all", "gulp styles tidy", "gulp -f gulpfile.js"])
    expect.soft(judge(command).findings[0]?.rule, command).toBe(DELETES);
});

it("reads a verb that is joined to the kind of note that it deletes", async () => {
  const { judge } = await project({ files: {} });
  expect(judge("jotter rmnotebook Clients").verdict).toBe("hold");
  expect(judge("jotter rmarkdown Clients").verdict).toBe("allow");
});

describe("what a client makes", () => {
  const client = 'const api = new (require("relayo"))({ apiKey: process.env.RELAYO_KEY });\n';
  const mailer = (options: string) => `require("nodemailer").createTransport(${options}).sendMail({ to })`;
  node([
    ["a message to someone", `${client}api.messages.create({ to: "+15550100" })`, SERVICE],
    ["a message to a model", `${client}api.messages.create({ model: "small" })`, null],
    ["a public page", `${client}api.pages.add({ status: "published" })`, SERVICE],
    ["a draft", `${client}api.pages.add({ status: "draft" })`, null],
    ["an index in place of the old one", `${client}api.recreateIndex("a")`, SERVICE],
    ["a sale", `${client}api.closePosition("ACME")`, SERVICE],
    ["the end of a search", `${client}api.clearScroll({ id }); api.close()`, null],
    ["mail that is only built", mailer("{ streamTransport: true }"), null],
    ["mail that is sent", mailer("{ streamTransport: false }"), SERVICE],
  ]);
});
