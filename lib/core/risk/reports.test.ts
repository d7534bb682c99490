import { expect, it } from "vitest";
import { judged, marked, shell } from "./tools/assessed.test-helper";

// Kinds of fault that people have reported in approval tools.

it("false-prompt: risky words count only where they run", () => {
  expect(shell("git commit -m 'Explain why git clean -fd is banned'").verdict).toBe("allow");
  expect(shell("rg 'rm -rf' tools")).toMatchObject({ verdict: "allow", readOnly: true });
  const control = shell("git commit -m 'git clean' && git clean -fd");
  expect([control.verdict, marked(control)]).toEqual(["hold", "git clean -fd"]);
});

it("ungated-action: a business tool is held as a command would be", () => {
  expect(judged("mcp_sales_delete_contact", { id: 88 }).verdict).toBe("hold");
  const mail = judged("mcp_mail_send", { to: "tenant@example.com", body: "Your rent rises in May." });
  expect(mail).toMatchObject({ verdict: "hold", irreversible: expect.stringContaining("recalled") });
  expect(mail.display).toBe("to: tenant@example.com\nbody: Your rent rises in May.");
});

it("secret-over-masked: a reference to a secret is shown as written", () => {
  const command = "DB_PASSWORD=${VAULT_PASSWORD} ./migrate.sh";
  expect(shell(command)).toMatchObject({ display: command, hidesText: false });
});
