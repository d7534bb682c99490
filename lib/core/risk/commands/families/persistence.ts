import type { Rule } from "../rule";

export const PERSISTENCE: Rule[] = [
  {
    id: "change_crontab",
    score: 7,
    title: "Replace or remove scheduled jobs",
    reason: "It replaces the whole crontab, and its jobs run later with nobody watching.",
    commands: ["crontab !-l|-T|-V"],
    match: ["crontab -r", "(crontab -l; echo '@daily x') | crontab -", "crontab -u dana jobs.txt"],
    ignore: ["crontab -l", "crontab -u dana -l"],
  },
  {
    id: "run_later",
    score: 7,
    title: "Set something to run later",
    reason: "It would keep running, or start again, after this session has ended.",
    commands: [
      "at * !-l|-c",
      "batch",
      "systemctl enable|link|edit|set-default",
      "systemd-run --on-calendar|--on-active|--on-boot",
      "launchctl load|bootstrap|submit|enable",
      "loginctl enable-linger",
      "update-rc.d|chkconfig * *",
      "pm2 startup",
      "defaults write * loginhook|logouthook",
      "schtasks /create",
    ],
    match: ["echo ./x | at now + 1 hour", "systemctl --user enable --now x", "launchctl load x.plist"],
    ignore: ["at -l", "systemctl is-enabled x", "launchctl list"],
  },
];
