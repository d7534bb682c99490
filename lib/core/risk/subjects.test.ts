import { expect, it } from "vitest";
import { relatedRejection } from "../gate/rejections";
import { DEFAULT_POLICY } from "../policy";
import { assess } from "./assess";

type Given = string | [tool: string, args: Record<string, unknown>];

function subjects(given: Given) {
  const [tool, args] = typeof given === "string" ? ["terminal", { command: given }] : given;
  return assess({ tool, args, cwd: "/home/dev/site", home: "/home/dev" }, DEFAULT_POLICY).subjects;
}

function isSame(rejected: Given, next: Given) {
  const rejection = {
    id: "",
    identical: false,
    subjects: subjects(rejected),
    headline: "",
    by: "",
    reason: null,
  };
  return relatedRejection(subjects(next), [rejection]) !== undefined;
}

const code = (text: string): Given => ["execute_code", { code: text }];

it.each<[Given, Given]>([
  ["git push --force", "git push -f origin main"],
  ["git push --force", "git push"],
  ["git push --force", "cd src && git push"],
  ["git push --force", "cd /tmp && git -C /home/dev/site push"],
  ["git add . && git commit -m x && git push --force > push.log", "git push"],
  ["git reset --hard", "git checkout -- notes.md"],
  ["git -C ../api reset --hard", "cd ../api && git restore a.py"],
  ["sudo systemctl restart nginx", "cd /tmp && systemctl --no-block restart nginx"],
  ["npm install -g left-pad", "npm install left-pad"],
  ["ssh db1 'rm -r /srv/data'", "ssh db1 'rm -rf /srv/data'"],
  ["curl -X DELETE https://api.example.com/a", "cd .. && curl -X POST https://api.example.com/a"],
  ["rm -r exports", "rm exports/a.csv"],
  [
    ["crm_update_listing", { listing: "L-1", price: 5 }],
    ["crm_update_listing", { listing: "L-1", price: 9 }],
  ],
  [
    ["send_email", { to: "a@example.com", body: "One" }],
    ["send_email", { to: "a@example.com", body: "Two" }],
  ],
])("after a rejection of %j, %j is the same thing", (rejected, next) => {
  expect(isSame(rejected, next)).toBe(true);
});

it.each<[Given, Given]>([
  ["git push --force", "cd ../api && git add ."],
  ["git push --force", "git add ."],
  ["git push --force", "git -C ../api push"],
  ["git push --force", "cd ../site-two && git push"],
  ["git push --force", "ssh web1 git push"],
  ["npm test && git add . && git push --force", "npm test && git add ."],
  ["npm test && rm -r exports", "npm test"],
  ["git reset --hard", "git checkout -b fix"],
  ["sudo systemctl restart nginx", "sudo systemctl restart crm"],
  ["docker rm -f web", "docker build ."],
  ["npm publish", "npm install"],
  ["psql -c 'DROP TABLE leads'", "psql -c 'INSERT INTO notes VALUES (1)'"],
  ["python3 -c 'import os; os.system(\"reboot\")'", "python3 report.py"],
  [
    code("import smtplib\nsmtplib.SMTP('mail.example.com').sendmail('a', 'b', 'c')"),
    code("import app\napp.run()"),
  ],
  [
    ["crm_update_listing", { listing: "L-1", price: 5 }],
    ["crm_update_listing", { listing: "L-2", price: 9 }],
  ],
  [
    ["send_email", { to: "a@example.com", body: "One" }],
    ["send_email", { to: "b@example.com", body: "One" }],
  ],
])("after a rejection of %j, %j is another thing", (rejected, next) => {
  expect(isSame(rejected, next)).toBe(false);
});
