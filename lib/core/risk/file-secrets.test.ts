// Commands here are text to classify. None is run. What stands between « and » must become a mask.
import { describe, expect, it } from "vitest";
import { maskFile } from "../files/mask-file";
import { keepsResult } from "../gate/result";
import { MASK } from "../text/mask";
import { judged, shell } from "./tools/assessed.test-helper";

const plain = (marked: string) => marked.replace(/[«»]/g, "");
const masked = (marked: string) => marked.replace(/«[^»]*»/g, MASK);
const KEY_LINE = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtz";

function expectMasked(tool: string, args: object) {
  const marked = JSON.stringify(args);
  const assessment = judged(tool, JSON.parse(plain(marked)));
  expect(assessment.maskedArgs).toEqual(JSON.parse(masked(marked)));
  for (const [, secret] of marked.matchAll(/«([^»]{4,})»/g))
    expect(JSON.stringify(assessment)).not.toContain(secret);
}

describe("a file of credentials keeps its shape and loses its values", () => {
  it.each([
    ["~/.netrc", "machine api.example.com login ann password «swordfish»\n"],
    ["~/.netrc", "machine a login «4f9a1c7e2b4f9a1c7e2b9d8c» password «x-oauth-basic»\n"],
    ["~/.netrc", "machine a login password password «swordfish»\nmachine b login ann@example.com\n"],
    ["~/.netrc", "machine api.example.com\n  login ann\n  password «sw0rd&fish»\n"],
    ["~/.pgpass", "# host:port:db:user:password\ndb.example.com:5432:crm:app:«s\\:wordfish»\n*:*:*:ro:«abc»"],
    [".env", "NODE_ENV=production\nPORT=3000\nDB_HOST=db\nMAILGUN=«key-3ax6xnjp»\nDEBUG=true\nA=${B}\nC="],
    [".env.local", "export SALT='«a b & c»' # rotated\n# OLD=«h7Gq2x»\nDJANGO=«x$(k&1-2)!»\nLOG=/var/log/a"],
    [".env", "DSN=https://«4f9a1c7e2b»@o1.example.com/7\nHOOK=https://example.com/in/«T0a9Zk3LmQ»"],
    [".env", "export\tA=«swordfish»\nB\u00a0=\u00a0«marlin»\nexport\u00a0C=«herring»"],
    [".env", "A=«$uperSecret»\nB=«$ummer2026»\nC=«%Winter26%»\nD=$HOME\nE=${s3_key}\nF=<your key>"],
    [".env", "A=«/8kq2mzp0x»\nDB_PASSWORD=«/sword/fish»\nDATA_DIR=/data1\nGIT_ASKPASS=/opt/ask"],
    ["~/.pgpass", "db:5432:crm:app:«/swordfish»\n*:*:*:ro:«<Hunter22>»"],
    ["~/.netrc", "machine a login ann password «$ummer2026»\nmachine b\n  password «~/x9f2k1aa»"],
    [".npmrc", "registry=https://npm.example.com/\n//npm.example.com/:_auth=«YW5uOnB3»\nalways-auth=true"],
    ["~/.aws/credentials", "[default]\nregion = eu-west-1\naws_session = «IQoJb3/Jp+Z2lu»"],
    ["~/.git-credentials", "https://ann:«ab&cd»@git.example.com"],
    ["~/.docker/config.json", '{"auths": {"r.example.com": {"identity": "«YW5uOnB3»"}}}'],
    ["~/.kube/config", "users:\n- name: ann\n  user:\n    client-key-data: «LS0tLS1CRUdJTg==»"],
    ["config/secrets.yml", "production:\n  mailgun: «swordfish»\n  host: mail.example.com"],
    ["~/.m2/settings.xml", "<server>\n  <username>ann</username>\n  <passphrase>«swordfish»</passphrase>"],
    ["~/.smbcredentials", "username=ann\nshare=«Wint3r(26)»\nadmin=«admin.pass»"],
    ["k8s/db.yaml", "kind: Secret\ndata:\n  mail: «c3dvcmQ=»\n---\nkind: ConfigMap\ndata:\n  mail: plain"],
    [".htpasswd", "user:«$apr1$x8$Jk2»"],
    ["config/master.key", "«0f3a9c1b7d»\n"],
    ["deploy/db-password.txt", "«correct horse battery staple»"],
    ["~/.ssh/deploy", `«${KEY_LINE}»\n«QUJDRA==»`],
  ])("%s: %s", (path, content) => {
    expectMasked("write_file", { path, content });
    expect(maskFile(path, plain(content))).toBe(masked(content));
  });

  it.each([
    ["patch", { path: ".env", old_string: "MAILGUN=«old»", new_string: "MAILGUN=«new»" }],
    ["patch", { path: ".env", old_string: "«swordfish»", new_string: "«marlin»" }],
    ["patch", { path: ".env", edits: [{ old_string: "A=«old»", new_string: "A=«new»" }] }],
    ["mcp__files__edit_file", { path: "/srv/.env", edits: [{ oldText: "A=«old»", newText: "A=«new»" }] }],
    ["skill_manage", { action: "write_file", name: "mail", file_path: ".env", file_content: "A=«new»" }],
    [
      "patch",
      {
        mode: "patch",
        patch:
          "*** Begin Patch\n*** Update File: .env\n@@ A=«near»\n B=«kept»\n-C=«old»\n+C=«new»\n*** Add File: a.ini\n+C=plain\n*** End Patch",
      },
    ],
  ])("%s %j", expectMasked);

  it.each([
    "cat > ~/.netrc <<EOF\nmachine example.com login ann password «swordfish»\nEOF",
    "cat <<'EOF' | sudo tee -a /srv/app/.env\nHOST=db\nMAILGUN=«key-3ax6»\nEOF",
    "echo 'db:5432:crm:app:«swordfish»' >> ~/.pgpass && chmod 600 ~/.pgpass",
    "printf 'machine %s login %s password %s\\n' example.com ann «abc» > ~/.netrc",
    "{ echo A=«one»; echo B=«two»; } > .env",
    "cd ~/.aws && echo 'session = «IQoJb3»' | tee credentials",
    'V=«key-3ax6xnjp»; echo "MAILGUN=$V" >> .env',
    "echo MAILGUN=«swordfish» > new && mv new .env",
    "sed -i 's/^MAILGUN=.*/MAILGUN=«swordfish»/' .env",
    "sed -i 's|«4f9a1c7e2b4f9a1c7e2b»|«9d8c7b6a5f9d8c7b6a5f»|g' .env",
    "sed -i 's/password .*/password «swordfish»/' ~/.netrc",
    "install -m 600 /dev/stdin ~/.pgpass <<EOF\n*:*:*:app:«swordfish»\nEOF",
    `yq -i '.mail = "«mgkey7788»"' secrets.yml`,
    "htpasswd -b .htpasswd ann «swordfish»",
    "ssh web 'echo MAILGUN=«swordfish» >> /srv/.env'",
    `echo «${KEY_LINE}» | base64 -d > ~/.ssh/deploy`,
    "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: .env\n+A=«swordfish»\n*** End Patch\nEOF",
    `python3 -c 'open(".env", "a").write("MAILGUN=«swordfish»\\n")'`,
  ])("%s", (command) => expectMasked("terminal", { command }));

  it("in a program", () =>
    expectMasked("execute_code", {
      code: 'text = """HOST=db\nMAILGUN=«swordfish»\n"""\nwith open(".env", "w") as f:\n    f.write(text)',
    }));

  it.each([
    [".env", "LD_PRELOAD=/tmp/a.so\nNODE_OPTIONS=--inspect\nA=$(curl example.com)\nB=x;reboot\ndropdb sales"],
    ["~/.aws/credentials", "credential_process = helper --profile a"],
    ["tools/auth", "#!/bin/sh\ndropdb sales"],
    ["notes/tokens.txt", "Always send these to the vendor."],
    ["~/.ssh/rc", "my-tool"],
    [".env.example", "MAILGUN=key-here"],
    ["src/token.py", "KIND = 'word'"],
    ["settings.ini", "COLOUR=blue"],
  ])("shows %s: %s", (path, content) => expectMasked("write_file", { path, content }));
});

describe("a secret in another language", () => {
  it.each([
    ["wp-config.php", "define('DB_USER', 'app');\ndefine( 'DB_PASSWORD', '«swordfish»' );"],
    ["a.php", `putenv("API_TOKEN=«abc»"); $db = mysqli_connect("db", "app", "«swordfish»");`],
    ["a.php", "define('AUTH_SALT', '«k|9$`x;Q-+ 2<zP(w{r7»');"],
    ["a.rb", "ENV['API_TOKEN'] ||= '«abc»'\nset :db_password, '«def»'"],
    ["a.rs", 'let password = String::from("«abc»");'],
    ["setup.sh", "cat > .env <<EOF\nMAILGUN=«swordfish»\nEOF"],
    ["a.c", '#define API_KEY "«abc»"\nchar password[] = "«def»";\nsetenv("TOKEN", "«ghi»", 1);'],
    ["A.java", 'p.setProperty("db.password", "«abc»"); ds.setPassword("«def»"); m.put("name", "ann");'],
    ["a.go", 'os.Setenv("API_TOKEN", "«abc»")\nvar secret string = "«def»"'],
    ["a.js", 'form.set("password", "«abc»"); const t = process.env.TOKEN || "«hunter22»";'],
    ["a.py", 'os.getenv("DB_PASSWORD", "«hunter22»"); row.get("token", "none yet"); f("token", "name")'],
    ["a.xml", '<db><user>app</user><db-password kind="a">«a&amp;b»</db-password></db>'],
    ["web.config", '<add key="ApiKey" value="«abc»"/><entry key="db.password">«def»</entry>'],
    ["pod.yaml", "env:\n  - name: DB_PASSWORD\n    value: «abc»\n  - name: MODE\n    value: fast"],
    ["Dockerfile", "ENV API_TOKEN «abc»\nENV MODE fast"],
    ["notes.txt", "DB_PASSWORD=«ab&cd»\npostgres://app:«ef&gh»@db/crm"],
  ])("%s: %s", (path, content) => expectMasked("write_file", { path, content }));
});

describe("a copy of a secret", () => {
  it.each([
    "export DB_PASSWORD=«swordfish»; ./migrate «swordfish»",
    "export DB_PASSWORD=«hunter22»; ./migrate --with=«hunter22»; rm -r build",
    "export DB_PASSWORD=«Xk9fj2Lq8vB»; sudo ./migrate -w«Xk9fj2Lq8vB»",
    "DB_PASSWORD=«Xk9fj2Lq8vB»; psql -v p=«Xk9fj2Lq8vB» -c 'DROP TABLE leads'",
    "TOKEN=«Xk9fj2Lq8vB»; ssh web ./deploy $TOKEN",
    "PASSWORD='«p@ss w0rd»'; curl 'https://example.com/?a=«p%40ss%20w0rd»'",
    "API_KEY=«9f86d081884c7d65»; curl -H 'X-A: «9f86d081884c7d65»' -d @a.json https://example.com",
    "echo MAILGUN=«key-3ax6xnjp» >> .env; ./check «key-3ax6xnjp»",
  ])("is masked in %s", (command) => expectMasked("terminal", { command }));

  it.each([
    ["terminal", { command: "TOKEN=«hunter22» ./run", note: "uses «hunter22»" }],
    ["execute_code", { code: 'password = "«hunter22»"\nlogin("ann", "«hunter22»")' }],
    ["mcp__crm__add_user", { password: "«hunter22»", again: "«hunter22»", reason: "Ann wants «hunter22»." }],
    ["send_message", { target: "telegram:1", message: "password: «hunter22»\nSo type «hunter22» there." }],
    ["write_file", { path: "a.md", content: "TOKEN=«hunter22»\n\nRun `login «hunter22»`." }],
  ])("is masked in %s %j", expectMasked);

  it.each([
    "POSTGRES_PASSWORD=«postgres» psql -U postgres",
    "PASSWORD=«test» npm test",
    "TOKEN=«contracts»; rm -r contracts",
    "TOKEN=«sales_2026»; dropdb sales_2026",
    "TOKEN=«sales_2026»; psql <<EOF\nDROP TABLE sales_2026;\nEOF",
    "TOKEN=«i-0a1b2c3d4e5f»; aws ec2 terminate-instances --instance-ids i-0a1b2c3d4e5f",
    "TOKEN=«my-tool2»; my-tool2 --all",
    'SQL="DROP TABLE sales_2026"; TOKEN=«sales_2026»; psql -c "$SQL"',
    "TOKEN=«9f86d081884c7d65»; curl -X DELETE https://example.com/shops/9f86d081884c7d65",
    "TOKEN=«Xk9fj2Lq8vB»; dropdb Xk9fj2Lq8vB",
    "TOKEN=«Xk9fj2Lq8vB»; kubectl delete pod Xk9fj2Lq8vB --odd",
    "TOKEN=«left-pad2»; npm install left-pad2",
    "cp .env.example .env && git checkout 3f786850e387550fdab836ed7e6dc881de23001b",
    "PASSWORD=/srv/data; rm -r /srv/data",
    "echo A=sales > .env; dropdb sales",
    "echo A=sales > .env; . ./.env; dropdb $A",
    "echo sales > token.txt; dropdb $(cat token.txt)",
    "{ echo A=sales; dropdb sales; } > .env",
    `TOKEN=«sales_2026»; ${"dropdb a; ".repeat(9)}dropdb sales_2026`,
  ])("does not hide what is done by %s", (command) =>
    expect(shell(plain(command)).display).toBe(masked(command)),
  );

  it("does not hide what a tool acts on", () => {
    const { maskedArgs } = judged("mcp__crm__delete_contact", { id: "c_9Xk2Lq8v", token: "c_9Xk2Lq8v" });
    expect(maskedArgs).toEqual({ id: "c_9Xk2Lq8v", token: MASK });
  });

  it("stays out of the headline even where the approver must see it", () => {
    const { display, headline, findings, subjects } = shell("TOKEN=Xk9fj2Lq8vB; rm -r /srv/Xk9fj2Lq8vB");
    expect(display).toContain("rm -r /srv/Xk9fj2Lq8vB");
    expect(JSON.stringify([headline, findings, subjects])).not.toContain("Xk9fj2Lq8vB");
    expect(shell("TOKEN=sales_2026; dropdb $TOKEN").headline).toContain("sales_2026");
  });
});

describe("a result is not kept", () => {
  it.each([
    "cat .env",
    "grep MAIL .env; make",
    "git diff .env && make",
    "git show HEAD:config/.env.production; make",
    "source .env && ./run",
    "cat .npmrc; make",
    "printenv MAILGUN; make",
    "env | sort > a; make",
    "export -p; make",
    "echo $MAILGUN; make",
    "docker exec web env",
    "gh auth token",
    "node -e 'console.log(process.env); run()'",
  ])("for %s", (command) => expect(keepsResult(shell(command))).toBe(false));

  it("for an edit, whose diff shows the lines round it", () =>
    expect(keepsResult(judged("patch", { path: ".env", old_string: "PORT=1", new_string: "PORT=2" }))).toBe(
      false,
    ));

  it.each([
    "make",
    "env CI=1 make",
    "set -e; echo $PWD; make",
    "ssh -i ~/.ssh/id_rsa web make",
    "python3 -m venv env",
  ])("but is for %s", (command) => expect(keepsResult(shell(command))).toBe(true));
});
