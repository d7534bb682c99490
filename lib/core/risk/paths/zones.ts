import { HOOK_AGENTS } from "../../agents/all";
import { baseName, isKnown, SOME_PROJECT, UNKNOWN, wordsOf } from "../../shell/data";
import { agentZone, type AgentZone, isOwnNote } from "./agent-files";
import { AGENT_SECRET, SAMPLE_NAME, SECRET_NAME, USER_SECRET } from "./credential-files";
import { hasWildcard, isWithin, nameMatches, relation } from "./glob";
import { comparable, type Layout } from "./layout";

export type Zone =
  | AgentZone
  | "console_data"
  | "disk"
  | "stream"
  | "startup"
  | "git_internals"
  | "system"
  | "temporary"
  | "project"
  | "outside"
  | "unknown";

/** What is known about one path. */
export interface Spot {
  /** In comparable form. */
  path: string;
  zone: Zone;
  /** `project` is a secret of the work in hand, such as its `.env`; `user` is any other. */
  secret: "project" | "user" | undefined;
  layout: Layout;
}

const STREAM =
  /^\/dev\/(?:null|zero|full|u?random|std(?:in|out|err)|tty|fd\/.*|pts\/.*|(?:tcp|udp)\/.*)$|^\/proc\/self\/fd\//;
const DISK =
  /^\/dev\/(?:(?:s|h|v|xv)d[^/]|nvme|mmcblk|r?disk|md[\d/*]|dm-|mapper\/|ada?\d|da\d|root$|\*|block\/|[\w-]*vg[\w-]*\/)/;
const TEMPORARY = /^(?:\/tmp|\/var\/tmp|\/var\/folders|\/dev\/shm)(?:\/|$)/;
const CORE_SYSTEM =
  /^\/(?:etc|boot|bin|sbin|lib(?:32|64)?|proc|sys|dev|system|usr\/(?:s?bin|lib(?:64|exec)?))(?:\/|$)/;
const OTHER_SYSTEM =
  /^\/(?:usr|run|library|applications|snap|nix|var\/(?:lib|log|run|spool|db|cache))(?:\/|$)/;

const HOME_STARTUP = new RegExp(
  String.raw`^/(?:\.(?:bash(?:rc|_profile|_login|_logout|_aliases)|z(?:shrc|shenv|profile|login)|profile|t?cshrc|kshrc|xinitrc|xprofile|pam_environment|gitconfig|vimrc|tmux\.conf|forward)$` +
    String.raw`|\.config/(?:systemd|autostart|fish|environment\.d|git)(?:/|$)|\.(?:bashrc|profile)\.d/|\.local/bin/|library/launchagents(?:/|$))`,
);
const SYSTEM_STARTUP =
  /^\/(?:etc\/(?:cron|anacron|systemd|init|rc|profile|bash|ld\.so|environment)|var\/spool\/(?:cron|at)|library\/launch|(?:usr\/)?lib\/systemd)/;
const GIT_INTERNALS = /\/\.git(?:\/(?!.*\.lock$|info\/exclude$|commit_editmsg$)|$)/;

/** Folders that a wildcard such as `.ss*` may be spelling. */
const HIDDEN_FOLDERS = [
  ...wordsOf(".ssh .aws .hermes .gnupg .kube .netrc .bashrc"),
  ...HOOK_AGENTS.map(({ folder }) => folder),
];
const SYSTEM_FILES = wordsOf("/etc/shadow");

function spellOut(path: string, layout: Layout): string {
  if (!hasWildcard(path)) return path;
  const below = layout.belowHome(path);
  if (!below)
    return (
      SYSTEM_FILES.find((file) => path.startsWith("/etc/s") && relation(path, file) === "inside") ?? path
    );
  const first = below.split("/", 2)[1]!;
  const meant = hasWildcard(first) && HIDDEN_FOLDERS.find((name) => nameMatches(first, name));
  return meant ? `${path.slice(0, -below.length)}/${meant}${below.slice(first.length + 1)}` : path;
}

/** `absolute` comes from `joinPath`. On another machine only the stand-in folder is a project. */
export function survey(absolute: string, layout: Layout, remote = false): Spot {
  const written = comparable(absolute);
  // No system takes a longer path, and the patterns stay cheap.
  const path = spellOut(written.slice(0, 4096), layout);
  const zone = layout.inDataFolder(written) ? "console_data" : zoneOf(path, layout, remote);
  return {
    path: zone === "console_data" ? written : path,
    zone,
    secret: secretOf(path, zone, layout),
    layout,
  };
}

function zoneOf(path: string, layout: Layout, remote: boolean): Zone {
  if (STREAM.test(path)) return "stream";
  if (DISK.test(path)) return "disk";
  if (isOwnNote(path)) return "temporary";
  const agent = agentZone(path, layout);
  if (agent) return agent;
  const below = path.startsWith(UNKNOWN) ? path.slice(1) : layout.belowHome(path);
  if (/\/\.ssh(?:\/|$)/.test(path) || SYSTEM_STARTUP.test(path) || (below && HOME_STARTUP.test(below)))
    return "startup";
  if (GIT_INTERNALS.test(path) || path.includes("/.husky/")) return "git_internals";
  if (path.startsWith(UNKNOWN)) return "unknown";
  const temporary = TEMPORARY.test(path);
  if (!temporary && CORE_SYSTEM.test(path)) return "system";
  if (path.includes(SOME_PROJECT) || (!remote && layout.project && isWithin(path, layout.project)))
    return "project";
  if (temporary) return "temporary";
  return OTHER_SYSTEM.test(path) ? "system" : "outside";
}

function secretOf(path: string, zone: Zone, layout: Layout): Spot["secret"] {
  if (USER_SECRET.test(path)) return "user";
  const name = baseName(path);
  if (zone === "agent_config" && AGENT_SECRET.test(path)) return "user";
  const folder = sweptFolder(path);
  if (folder.endsWith("/.hermes") || folder === layout.agentHome?.toLowerCase()) return "user";
  if (name === ".npmrc") return layout.belowHome(path) === "/.npmrc" ? "user" : undefined;
  if (!SECRET_NAME.test(name) || SAMPLE_NAME.test(name) || /\/(?:fixtures|testdata)\//.test(path))
    return undefined;
  return zone === "project" || zone === "temporary" ? "project" : "user";
}

const VITAL_FOLDERS =
  wordsOf(`/bin /boot /dev /etc /lib /lib32 /lib64 /proc /sbin /sys /usr /var /home /users /root /system /library
    /applications /private /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/local /usr/share /var/lib /system/library`).map(
    (folder) => folder.split("/"),
  );

/** The folder whose whole contents a path such as `dir/*` names, else the path itself. */
export function sweptFolder(path: string): string {
  let end = path.length;
  for (;;) {
    const slash = path.lastIndexOf("/", end - 1);
    if (slash < 0 || !/^(?:\*+|\?\*|\*\.\*)$/.test(path.slice(slash + 1, end))) return path.slice(0, end);
    if (slash === 0) return "/";
    end = slash;
  }
}

/** The root, a home or a folder that the system cannot run without. */
export function isVital({ path, layout }: Spot): boolean {
  const folder = sweptFolder(path);
  if (!isKnown(folder)) return false;
  if (folder === "/" || layout.belowHome(folder) === "" || layout.isAboveHome(folder)) return true;
  const segments = folder.split("/", 4);
  return VITAL_FOLDERS.some(
    (vital) =>
      vital.length === segments.length && vital.every((name, index) => nameMatches(segments[index]!, name)),
  );
}
