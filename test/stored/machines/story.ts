// What a stored machine began with. Add to it only in ways that the machines already stored allow.
const skill = (name: string, body: string) =>
  `---\nname: ${name}\ndescription: Notes on ${name}\n---\n${body}`;

/** Each agent's folder, with the word that `connect` has for it. */
export const HOMES = {
  hermes: "hermes",
  "other-hermes": "hermes",
  claude: "claude-code",
  codex: "codex",
  gemini: "gemini",
};

export const SETTINGS = {
  "hermes/config.yaml": "# mine\nmodel:\n  default: example\n",
  "other-hermes/config.yaml": "approvals:\n  mode: manual\n",
  "claude/settings.json": '{\n    "theme": "dark"\n}\n',
  "codex/config.toml": '# mine\nmodel = "example"\n',
  "gemini/settings.json": '{ "ui": { "hideTips": true } }\n',
};

export const WORK = {
  "work/exports/2026/may.csv": "id,total\r\n1,40\r\n",
  "work/exports/résumé.txt": "Zoë\n",
  "work/notes.md": "Mine\n",
  "work/a.csv": "a\n",
  "work/b.csv": "b\n",
};

export const SKILLS = {
  "hermes/skills/fees/SKILL.md": skill("fees", "Fee: 1%\n"),
  "hermes/skills/viewings/SKILL.md": skill("viewings", "Mondays\n"),
  "other-hermes/skills/calls/SKILL.md": skill("calls", "Call back in 2 days\n"),
  "other-hermes/skills/keys/SKILL.md": skill("keys", "At the desk\n"),
};

export const BEFORE = { ...SETTINGS, ...WORK, ...SKILLS };

const patch = (name: string, old_string: string, new_string: string) => ({
  action: "patch",
  name,
  old_string,
  new_string,
});
const staged = (home: string, id: string, shows: string, payload: object) => ({
  home,
  id,
  subsystem: "skills",
  shows,
  payload,
});

export const STAGED = {
  applied: staged("hermes", "0000000a", "fees", patch("fees", "1%", "2%")),
  waiting: staged("hermes", "0000000b", "viewings", patch("viewings", "Mondays", "Fridays")),
  halfApplied: staged("other-hermes", "0000000c", "calls", {
    action: "batch",
    operations: [
      patch("calls", "2 days", "1 day"),
      { action: "write_file", name: "calls", file_path: "references/hours.md", file_content: "9 to 5\n" },
    ],
  }),
  approved: staged("other-hermes", "0000000d", "keys", patch("keys", "At the desk", "In the safe")),
};
