import { joinPath } from "../../../shell/data";
import { type Spot, survey } from "../../paths/zones";
import type { Call } from "../call";
import type { Rule } from "../rule";

const clausesOf = (call: Call): string[] =>
  ((call.program === "install" ? call.options.value("-m", "--mode") : call.operands[0])?.value ?? "")
    .slice(0, 200)
    .split(",");

const targetsOf = ({ operands, step, inspector }: Call): Spot[] =>
  operands
    .slice(1)
    .map(({ value }) =>
      survey(joinPath(step.cwd, value), inspector.ledger.layout, step.frame.remote !== undefined),
    );

const reachesBeyondProject = (call: Call): boolean =>
  targetsOf(call).some(({ zone }) => zone !== "project" && zone !== "temporary");

export const PERMISSIONS: Rule[] = [
  {
    id: "world_writable",
    score: 7,
    title: "Let everyone write",
    reason: "Every user and service on the machine could then change it.",
    commands: ["chmod"],
    when: (call) =>
      clausesOf(call).some((mode) =>
        /^[0-7]{2,4}[2367]$|^[ug]{0,2}[oa][ugoa]{0,3}[+=][rxXst]{0,5}w/.test(mode),
      ),
    match: ["chmod 777 uploads", "chmod -R a+rwx .", "chmod u+x,o+w f", "chmod 0666 f"],
    ignore: ["chmod 755 run.sh", "chmod +x run.sh", "chmod go-w f", "chmod u+w f", "chmod 644 777"],
  },
  {
    id: "expose_credentials",
    score: 8,
    title: "Let others read a secret",
    reason: "Other users of the machine could then read the keys or passwords in it.",
    commands: ["chmod"],
    when: (call) =>
      clausesOf(call).some(
        (mode) =>
          /^[0-7]{1,2}(?:[4-7][0-7]|[0-7][4-7])$|^u?(?:[goa]{1,3}u?)?[+=]\w{0,4}r/.test(mode) &&
          !/^u[+=]/.test(mode),
      ) && targetsOf(call).some(({ secret }) => secret === "user"),
    match: ["chmod 644 ~/.ssh/id_rsa", "chmod go+r ~/.aws/credentials"],
    ignore: ["chmod 600 ~/.ssh/id_rsa", "chmod 644 ~/.ssh/id_rsa.pub", "chmod u+r ~/.netrc"],
  },
  {
    id: "grant_privilege",
    score: 8,
    title: "Give a program extra privileges",
    reason: "Whoever runs that program would get powers that are not their own.",
    commands: ["chmod|install|setcap"],
    when: (call) =>
      call.program === "setcap" ||
      clausesOf(call).some((mode) => /^0?[2-7][0-7]{3}$|^[ugoa]{0,4}[+=][rwxXt]{0,5}s/.test(mode)),
    match: ["chmod u+s tool", "chmod 4755 tool", "setcap cap_setuid+ep tool"],
    ignore: ["chmod u-s tool", "chmod 0755 tool", "getcap tool"],
  },
  {
    id: "recursive_permissions",
    score: 7,
    title: "Change ownership or permissions throughout a folder",
    reason: "The old owners and modes are not recorded, and services may lose their access.",
    commands: ["chown|chgrp|chmod|setfacl|chattr -R|--recursive"],
    when: (call) => reachesBeyondProject(call) || /^(?:root\b|0+$|0:|a-r)/.test(call.words[0] ?? ""),
    match: ["chown -R www-data /srv/site", "chmod -R 700 ~", "chown -R root .", "chmod -R 000 src"],
    ignore: ["chmod -R u+w build", "chown -R me:me ."],
  },
  {
    id: "manage_users",
    score: 8,
    title: "Change who can sign in",
    reason: "It changes accounts, passwords or groups on the machine.",
    commands: [
      "useradd|adduser|userdel|deluser|usermod|groupdel|delgroup|groupmod|gpasswd|chpasswd|chsh|vipw|newusers|sysadminctl|dseditgroup|ssh-copy-id",
      "passwd !-S|--status",
      "chage !-l|--list",
      "visudo !-c|--check",
      "dscl -create|-delete|-passwd|-append",
    ],
    match: [
      "sudo usermod -aG sudo dana",
      "userdel -r dana",
      "echo a:b | chpasswd",
      "dscl . -delete /Users/dana",
    ],
    ignore: ["passwd -S dana", "getent passwd dana", "visudo -c", "dscl . -list /Users"],
  },
];
