import { expect, it } from "vitest";
import { mayHold } from "./shared-folder";

it.each([
  ["/home/a/team", true],
  ["/home/a/team/", true],
  ["/home/a/team/mailer", true],
  ["~/team", true],
  ["~/../a/team", true],
  ["${HOME}/team", true],
  ["$TEAM_SKILLS", true],
  ["../team", true],
  ["${HERMES_HOME}/../team", true],
  ["/home/a/tea", false],
  ["~/other", false],
  ["team", false],
  ["$HERMES_HOME/team", false],
])("takes the external folder %s to hold /home/a/team/mailer: %s", (entry, holds) =>
  expect(mayHold(entry, "/home/a/.hermes", "/home/a/team/mailer")).toBe(holds),
);
