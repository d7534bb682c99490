// The places outside the project where a script file keeps its own data.
import { baseName } from "../../../shell/data";
import { type Access, removes } from "../../paths/access";
import type { Run } from "../evaluate/run";

const SKILL_SCRIPT = /^(.*\/skills\/.+)\/scripts\/[^/]+$/;
/** Not its code, nor the texts that the agent is told to read. */
const SKILL_DATA =
  /^\/(?:(?:data|state|cache|logs|output)(?:\/[^/.]+)*(?:\/[^/]+\.(?:jsonl?|csv|db|sqlite3?|log|tmp|lock))?|[\w.-]*(?:state|cache|history)\.jsonl?)$/;
/** The folders of a Hermes home in which skills keep what they have fetched or seen. */
const AGENT_DATA = /^\/(?:(?:cache|logs|output|tmp)\/.*|\w+-state(?:\/[^/]+\.(?:jsonl?|tmp|lock))?)$/;

/** The rules about a path's place that do not apply, since the script keeps its own data there. */
export function rulesSpared(path: string, access: Access, run: Run): string[] | undefined {
  const { start, site, inspector } = run;
  if (!start.path) return undefined;
  const isFile = access !== "delete_tree";
  const skill = SKILL_SCRIPT.exec(start.path)?.[1];
  if (skill && path.startsWith(skill) && isFile && SKILL_DATA.test(path.slice(skill.length)))
    return ["agent_script", "agent_instructions"];

  const { layout, place } = inspector.ledger;
  const agentHome = layout.agentHome ?? `${site.home}/.hermes`;
  if (isFile && path.startsWith(agentHome) && AGENT_DATA.test(path.slice(agentHome.length)))
    return ["agent_config", "write_outside", "change_outside"];

  const caches = `${site.home}/.cache/`;
  if (!path.startsWith(caches)) return undefined;
  const folder = path.slice(caches.length).split("/", 1)[0]!;
  const names = [baseName(layout.cwd), inspector.machine.scope.text("npm_package_name")];
  if (!names.some((name) => name && `${folder}-`.startsWith(`${baseName(name)}-`)))
    return removes(access) ? undefined : ["write_outside", "change_outside"];
  const rules = ["write_outside", "change_outside", "delete_outside"];
  return place.holdsRecursiveDeletes ? rules : [...rules, "recursive_delete"];
}
