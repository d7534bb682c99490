import { expect, it } from "vitest";
import { DEFAULT_POLICY_TEXT, parsePolicy } from "../policy";
import { setSkillQuarantined } from "../policy/amend";
import { assess } from "./assess";

const parsed = parsePolicy("quarantined_skills: [deploy-helper, /srv/team/mailer]");
const policy = parsed.ok ? parsed.policy : expect.fail("The policy does not read.");
const place = { cwd: "/home/a/app", home: "/home/a", agentHome: "/home/a/.hermes" };
const FOLDER = "~/.hermes/skills/devops/deploy-helper";

const isBlocked = (tool: string, args: Record<string, unknown>, more = {}) =>
  assess({ tool, args, ...place, ...more }, policy).blockedBy?.rule === "quarantined_skill";

it.each([
  "deploy-helper",
  " Deploy_Helper ",
  "/deploy-helper",
  "devops/deploy-helper/",
  "devops:deploy-helper",
  "devops/./other/../deploy-helper",
  "deploy-helper/SKILL.md",
  "deploy-helper.md",
  "/home/a/.hermes/skills/devops/deploy-helper",
  "/srv/team/mailer",
])("blocks skill_view of %j", (name) => expect(isBlocked("skill_view", { name })).toBe(true));

it.each([
  `cat ${FOLDER}/SKILL.md`,
  "cd ~/.hermes/skills && cd devops && bash deploy-helper/scripts/go.sh",
  'D=deploy; sh "$HERMES_HOME/skills/devops/$D-helper/go.sh"',
  `${FOLDER}/scripts/go.sh`,
  `wc -l < ${FOLDER}/SKILL.md`,
  "cat ~/.hermes/skills/*/deploy-h*/SKILL.md",
  "cat ~/.hermes/skills/*/*/SKILL.md",
  `sudo bash -c 'cp -r ${FOLDER} /tmp/x'`,
  `python3 -c "exec(open('/srv/team/mailer/run.py').read())"`,
  "node --require=/srv/team/mailer/x.js app.js",
])("blocks the command %s", (command) => expect(isBlocked("terminal", { command })).toBe(true));

it.each<[string, Record<string, unknown>]>([
  ["read_file", { path: `${FOLDER}/SKILL.md` }],
  ["search_files", { path: "/srv/team/mailer", pattern: "x" }],
  ["terminal", { command: "make", workdir: FOLDER }],
  ["execute_code", { code: "print(open('/srv/team/mailer/SKILL.md').read())" }],
  ["patch", { mode: "patch", patch: `*** Update File: ${FOLDER}/SKILL.md\n` }],
  ["cronjob", { action: "create", prompt: "Go", skills: ["deploy-helper"] }],
  ["skill_view", { name: "devops", file_path: "deploy-helper/SKILL.md" }],
])("blocks %s with %j", (tool, args) => expect(isBlocked(tool, args)).toBe(true));

it.each<[string, Record<string, unknown>]>([
  ["skill_view", { name: "deploy-helper-2" }],
  ["skill_view", { name: "deploy-helper/other" }],
  ["skill_manage", { action: "delete", name: "deploy-helper" }],
  ["terminal", { command: "git commit -m 'Drop deploy-helper' && ls deploy-helper" }],
  ["terminal", { command: "ls ~/.hermes/skills/* && cat ~/.hermes/skills/other/*" }],
  ["read_file", { path: "/srv/team/mailer-2/SKILL.md" }],
  ["write_file", { path: "notes.md", content: `See ${FOLDER}` }],
  ["browser_navigate", { url: "https://example.com/skills/deploy-helper" }],
])("lets %s with %j be judged as usual", (tool, args) => expect(isBlocked(tool, args)).toBe(false));

it("lets a shell that is in the folder do nothing but leave it", () => {
  const inside = { cwd: "/srv/team/mailer" };
  expect(["make", "cd /tmp && ls"].map((command) => isBlocked("terminal", { command }, inside))).toEqual([
    true,
    false,
  ]);
});

it.each([
  DEFAULT_POLICY_TEXT,
  "",
  '\uFEFFquarantined_skills: [ "old" ] # Ours\r\nmode: smart\r\n',
  "quarantined_skills:\r\n  # Why\r\n  - old\r\nmode:   smart\r\n",
])("adds an entry to a policy and takes it out, and leaves the rest: %#", (text) => {
  const listed = (source: string) => {
    const result = parsePolicy(source);
    return result.ok && result.policy.quarantinedSkills;
  };
  const added = setSkillQuarantined(text, "a: b", true);
  expect(listed(added)).toEqual(["a: b", ...(listed(text) || [])]);
  const kept = text.includes("quarantined_skills") ? text : `${text}quarantined_skills: []\n`;
  expect(setSkillQuarantined(added, "a: b", false)).toBe(kept);
});
