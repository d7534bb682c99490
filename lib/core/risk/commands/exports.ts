// The variables that a command leaves in the agent's shell, where the scripts of a later call would find them.
import { addressIn, DATABASE_VARIABLES, TEST_DATABASE_VARIABLES } from "../../evidence/database";
import type { Environment } from "../../evidence/exported";
import { type Data, ENV_FILE, isKnown, NOTHING, ORIGIN, UNKNOWN } from "../../shell/data";
import { exportKey } from "../../shell/parameters";
import type { Scope } from "../../shell/scope";
import { isSecretName } from "../../text/secrets/names";

const MOST_VARIABLES = 200;
/** Every call is told its own home and folder, and programs are judged by name wherever they are found. */
const NOT_CARRIED = /^(?:HOME|PWD|OLDPWD|IFS|PS1|\w*PATH)$/;
/** A word, a host or a path, with no stretch long enough for a key. */
const PLAIN = new RegExp(String.raw`^(?!.*[\w-]{24})[\w./:${UNKNOWN}-]{0,200}$`);

/** As much of a value as can pick a branch or name a database, and nothing that could be a secret. */
function kept(name: string, { value, origin }: Data): string {
  if (value === "") return value;
  if (DATABASE_VARIABLES.includes(name) || TEST_DATABASE_VARIABLES.includes(name)) {
    const address = addressIn(value);
    if (address) return `db://${address.host.replace(/.*:.*/, "[$&]")}/${address.isScratch ? "test" : ""}`;
  }
  const isPlain = !isSecretName(name) && PLAIN.test(value) && !value.includes("//");
  return isPlain && !(origin & (ORIGIN.secret | ORIGIN.download)) ? value : UNKNOWN;
}

/** One that it surely empties or unsets has an empty value. */
export function exportsOf(scope: Scope): Environment | undefined {
  let found: [string, Environment[string]][] | undefined;
  for (const [name, values] of scope.variables) {
    const data = values?.[0];
    if (!data || (data !== NOTHING && !scope.get(exportKey(name)))) continue;
    if (!/^[A-Za-z]\w{0,63}$/.test(name) || NOT_CARRIED.test(name)) continue;
    if (data.value === "" && data.origin & ORIGIN.guessed) continue;
    (found ??= []).push([name, { value: kept(name, data), keptIn: data.keptIn }]);
  }
  // As after `export $(xargs < .env)`, which does not show the names.
  const file = scope.text(ENV_FILE);
  if (file && isKnown(file) && ![...scope.variables.values()].some((values) => values?.[0]?.keptIn === file))
    (found ??= []).push([ENV_FILE, { value: file }]);
  return found && Object.fromEntries(found.slice(-MOST_VARIABLES));
}

export function inherit(scope: Scope, environment: Environment): void {
  for (const [name, variable] of Object.entries(environment)) {
    scope.set(name, [{ ...variable, origin: 0 }]);
    scope.set(exportKey(name), [NOTHING]);
  }
}
