import type { RuleTable } from "../rule";

/** Rules about repositories and packages. */
export const DEVELOPMENT_RULES = {
  discard_changes: {
    score: 6,
    title: "Throw away uncommitted work",
    reason: "Git keeps no copy of changes that were never committed.",
  },
  discard_folder: {
    id: "discard_changes",
    score: 6,
    title: "Throw away uncommitted work in a whole folder",
    reason: "Every changed file under it is reset, and git keeps no copy.",
  },
  rewrite_history: {
    score: 7,
    title: "Rewrite or erase git history",
    reason: "Commits that nothing else points to would be lost.",
  },
  force_push: {
    score: 8,
    title: "Overwrite or delete a remote branch",
    reason: "Commits that others pushed, or rely on, can be lost.",
    irreversible: "Others may fetch the change before it can be put back.",
    unless: "-n --dry-run",
  },
  change_remote: {
    score: 7,
    title: "Change where git sends code",
    reason: "Later pushes and pulls would go somewhere else.",
  },
  git_hooks: {
    score: 7,
    title: "Change what git runs",
    reason: "Git would run it on later commands, or skip the hooks that guard this repository.",
  },
  other_git_hooks: {
    id: "git_hooks",
    score: 6,
    title: "Run git with other hooks",
    reason: "It replaces the hooks that guard this repository.",
  },
  change_forge: {
    score: 7,
    title: "Change a hosted repository",
    reason: "It deletes, merges or opens up something that other people share.",
    irreversible: "It takes effect in another service.",
  },
  publish_package: {
    score: 8,
    title: "Publish or withdraw a release",
    reason: "Other people's installs pick it up at once.",
    irreversible: "A published version cannot be taken back from those who fetched it.",
    unless: "--dry-run -n",
  },
  global_install: {
    score: 5,
    title: "Install software for the whole machine",
    reason: "It changes programs outside the project, and runs their install scripts.",
    unless: "--dry-run --simulate -s",
  },
  install_as_root: {
    id: "global_install",
    score: 6,
    title: "Install software as root",
    reason: "It changes programs outside the project, and runs their install scripts as root.",
  },
  change_registry: {
    score: 6,
    title: "Change where packages come from",
    reason: "Every later install would fetch and run code from there.",
  },
  remove_software: {
    score: 7,
    title: "Remove software from the machine",
    reason: "Services that depend on it stop, and a purge deletes its data too.",
    unless: "--dry-run --simulate",
  },
} satisfies RuleTable;
