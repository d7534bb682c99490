/** The headings of `countersign --help`. */
export const HELP_GROUPS = {
  console: "Run the console:",
  agents: "Put agents behind it:",
  offline: "Check, with no console:",
  log: "Prove what happened:",
};
