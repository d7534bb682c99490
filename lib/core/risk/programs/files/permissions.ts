import { type Arg, joinPath } from "../../../shell/data";
import { inWords } from "../../../text/words";
import type { Behaviour } from "../../commands/behaviour";
import type { Call } from "../../commands/call";
import { type Line, phrase } from "../../commands/wording";
import { type Spot, survey } from "../../paths/zones";
import { ALWAYS, gnu, type Program, type Programs, when } from "../program";

const permissions: Behaviour = (call) => {
  const modeLooksLikeOption = call.mentions(call.program === "chattr" ? /^-[ia]+$/ : /^-[rwx]+$/);
  const modeIsOperand = !call.has("--reference") && !modeLooksLikeOption;
  call.touch(call.operands.slice(modeIsOperand ? 1 : 0), "permissions");
};

const hasClause = (mode: Arg | undefined, clause: RegExp): boolean =>
  (mode?.value ?? "")
    .slice(0, 200)
    .split(",")
    .some((each) => clause.test(each));

const WORLD_WRITABLE = /^[0-7]{2,4}[2367]$|^[ug]{0,2}[oa][ugoa]{0,3}[+=][rxXst]{0,5}w/;
const OTHERS_READ = /^[0-7]{1,2}(?:[4-7][0-7]|[0-7][4-7])$|^(?!u[+=])u?(?:[goa]{1,3}u?)?[+=]\w{0,4}r/;

export const setsUserId = (mode: Arg | undefined): boolean =>
  hasClause(mode, /^0?[2-7][0-7]{3}$|^[ugoa]{0,4}[+=][rwxXt]{0,5}s/);

const targetsOf = ({ operands, step, inspector }: Call): Spot[] =>
  operands
    .slice(1)
    .map(({ value }) =>
      survey(joinPath(step.cwd, value), inspector.ledger.layout, step.frame.remote !== undefined),
    );

const THROUGHOUT = when(
  "-R|--recursive",
  (call) =>
    targetsOf(call).some(({ zone }) => zone !== "project" && zone !== "temporary") ||
    /^(?:root\b|0+$|0:|a-r)/.test(call.words[0] ?? ""),
);

function filesOf(line: Line): string | undefined {
  const files = line.words.slice(1);
  return files.length > 0
    ? inWords(files) + (line.has("-R --recursive") ? " and everything inside" : "")
    : undefined;
}

const CHANGES_FILES: Program = {
  options: gnu("--reference --from"),
  behaviour: permissions,
  holds: { recursive_permissions: THROUGHOUT },
};

export const PERMISSIONS: Programs = {
  chmod: {
    ...CHANGES_FILES,
    holds: {
      world_writable: ({ operands }) => hasClause(operands[0], WORLD_WRITABLE),
      expose_credentials: (call) =>
        hasClause(call.operands[0], OTHERS_READ) && targetsOf(call).some(({ secret }) => secret === "user"),
      grant_privilege: ({ operands }) => setsUserId(operands[0]),
      recursive_permissions: THROUGHOUT,
    },
    wording: {
      byFolder: true,
      flags: "-R --recursive -v",
      say(line) {
        const [mode = ""] = line.words;
        if (/^0?[0-7]{2}[2367]$|^[oa]\+[rwxX]*w[rxX]*$/.test(mode))
          return phrase`Let everyone write to ${filesOf(line)} (mode ${mode})`;
        if (/^0?4[0-7]{2}[0145]$|^u\+s$/.test(mode))
          return phrase`Let ${filesOf(line)} run as its owner (mode ${mode})`;
        return phrase`Set mode ${mode} on ${filesOf(line)}`;
      },
    },
    examples: {
      world_writable: ["chmod 777 uploads", "chmod -R a+rwx .", "chmod u+x,o+w f", "chmod 0666 f"],
      expose_credentials: ["chmod 644 ~/.ssh/id_rsa", "chmod go+r ~/.aws/credentials"],
      grant_privilege: ["chmod u+s tool", "chmod 4755 tool"],
      recursive_permissions: ["chmod -R 700 ~", "chmod -R 000 src"],
      passes: [
        "chmod 755 run.sh",
        "chmod +x run.sh",
        "chmod go-w f",
        "chmod u+w f",
        "chmod 644 777",
        "chmod 600 ~/.ssh/id_rsa",
        "chmod 644 ~/.ssh/id_rsa.pub",
        "chmod u+r ~/.netrc",
        "chmod u-s tool",
        "chmod 0755 tool",
        "chmod -R u+w build",
      ],
    },
  },
  chown: {
    ...CHANGES_FILES,
    wording: {
      byFolder: true,
      flags: "-R --recursive -v",
      say: (line) => phrase`Make ${line.words[0]} the owner of ${filesOf(line)}`,
    },
    examples: {
      recursive_permissions: ["chown -R www-data /srv/site", "chown -R root ."],
      passes: ["chown -R me:me ."],
    },
  },
  "chgrp chattr": CHANGES_FILES,
  setfacl: {
    ...CHANGES_FILES,
    options: gnu("-m --modify -x --remove"),
    behaviour: (call) => call.touch(call.operands, "permissions"),
  },
  setcap: {
    holds: { grant_privilege: ALWAYS },
    examples: { grant_privilege: ["setcap cap_setuid+ep tool"] },
  },
};
