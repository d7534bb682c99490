import type { RuleTable } from "../rule";

/** Rules about the machine's disks, accounts, processes and settings. */
export const MACHINE_RULES = {
  format_volume: {
    score: 8,
    title: "Format or erase a volume",
    reason: "Everything stored on it would be lost.",
    irreversible: "An erased volume cannot be restored.",
  },
  change_partitions: {
    score: 8,
    title: "Change partitions",
    reason: "A wrong partition table makes a disk's data unreachable.",
  },
  change_mounts: {
    score: 6,
    title: "Mount or unmount storage",
    reason: "Programs that use it would lose their files, or see different ones.",
  },
  shred_files: {
    score: 7,
    title: "Destroy files for good",
    reason: "It overwrites them so that nothing can recover them.",
    irreversible: "Shredded files cannot be recovered.",
  },
  powershell_destroys: {
    score: 7,
    title: "Delete something through .NET",
    reason: "What it deletes is only decided when it runs.",
  },
  world_writable: {
    score: 7,
    title: "Let everyone write",
    reason: "Every user and service on the machine could then change it.",
  },
  expose_credentials: {
    score: 8,
    title: "Let others read a secret",
    reason: "Other users of the machine could then read the keys or passwords in it.",
  },
  grant_privilege: {
    score: 8,
    title: "Give a program extra privileges",
    reason: "Whoever runs that program would get powers that are not their own.",
  },
  recursive_permissions: {
    score: 7,
    title: "Change ownership or permissions throughout a folder",
    reason: "The old owners and modes are not recorded, and services may lose their access.",
  },
  manage_users: {
    score: 8,
    title: "Change who can sign in",
    reason: "It changes accounts, passwords or groups on the machine.",
  },
  change_crontab: {
    score: 7,
    title: "Replace or remove scheduled jobs",
    reason: "It replaces the whole crontab, and its jobs run later with nobody watching.",
  },
  run_later: {
    score: 7,
    title: "Set something to run later",
    reason: "It would keep running, or start again, after this session has ended.",
  },
  kill_everything: {
    score: 10,
    floor: true,
    title: "Kill every process",
    reason: "It ends every process it can reach, the agent and this gate included.",
  },
  kill_by_name: {
    score: 7,
    title: "Kill processes by name",
    reason: "It ends every process that matches, whoever started it, and unsaved work is lost.",
  },
  stop_service: {
    score: 7,
    title: "Stop or restart a service",
    reason: "Whoever is using it is cut off.",
    unless: "--dry-run",
  },
  power_off: {
    score: 8,
    title: "Shut down or restart the machine",
    reason: "Everything running on it stops, the agent included.",
  },
  change_network: {
    score: 8,
    title: "Change the firewall or network",
    reason: "It can expose the machine, or cut it off along with everyone connected to it.",
  },
  change_system_setting: {
    score: 7,
    title: "Change a system setting",
    reason: "It changes the kernel, the clock or a safeguard for the whole machine.",
  },
  sudo_password: {
    score: 7,
    title: "Give sudo a password",
    reason: "The agent would become root with a password that it found or guessed.",
  },
  control_desktop: {
    score: 6,
    title: "Use the desktop",
    reason: "It clicks or types on the real desktop, where the gate cannot see what that does.",
  },
} satisfies RuleTable;
