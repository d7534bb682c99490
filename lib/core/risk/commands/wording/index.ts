import { byName, readable, setOf } from "../../../shell/data";
import { grammar } from "../../../shell/options";
import { type Call, summarise } from "../call";
import type { Subject } from "../ledger";
import { DATA } from "./data";
import { GIT } from "./git";
import { Line, optionsOf } from "./line";
import { MACHINE } from "./machine";
import { OUTWARD } from "./outward";
import { PLATFORMS } from "./platforms";

const WORDINGS = byName(
  Object.fromEntries(
    Object.entries({ ...DATA, ...GIT, ...MACHINE, ...OUTWARD, ...PLATFORMS }).map(([programs, wording]) => [
      programs,
      {
        wording,
        known: optionsOf(wording),
        rules: grammar(wording.valued, {
          singleDash: wording.singleDash,
          attached: setOf(wording.attached ?? ""),
        }),
      },
    ]),
  ),
);

/** Past this a headline would be cut, perhaps before the words that matter. */
const LONGEST = 130;
const MOST_ARGUMENTS = 200;

function inFolder(said: string, { step, inspector }: Call): string {
  if (step.frame.remote || step.cwd === inspector.ledger.layout.cwd) return said;
  const folder = readable(step.cwd);
  return said.includes("this folder") ? said.replace("this folder", () => folder) : `${said}, in ${folder}`;
}

function inPlainWords(call: Call): string | undefined {
  const entry = WORDINGS.get(call.program);
  if (!entry || call.args.length > MOST_ARGUMENTS) return undefined;
  const line = new Line(call, entry.rules);
  const said = line.usesOnly(entry.known) ? entry.wording.say(line) : undefined;
  const placed = said && entry.wording.byFolder ? inFolder(said, call) : said;
  return placed && placed.length <= LONGEST ? placed : undefined;
}

/** What a held command does, from its own arguments; else the rule's title and the command itself. */
export function subjectOf(call: Call, title: string): Subject {
  const said = inPlainWords(call);
  const { remote } = call.step.frame;
  if (!said) return { headline: `${title}: ${summarise(call.step)}` };
  const headline = remote ? `${said} (on ${remote})` : said;
  return { headline, lead: `${headline}.`, isExact: true };
}
