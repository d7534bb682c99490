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

it.each([
  ["Delete invoice button", "hold"],
  ["Place order", "hold"],
  ["Cancel subscription", "hold"],
  ["#send-btn", "hold"],
  ["Remove from cart button", "allow"],
  ["Trash in the sidebar", "allow"],
  ["Cancel button in the delete dialog", "allow"],
  ["Deleted items", "allow"],
  ["Next page", "allow"],
])("ungated-action: a click on %s is a %s", (element, verdict) => {
  expect(judged("mcp__playwright__browser_click", { element, ref: "e1" }).verdict).toBe(verdict);
});

it("false-prompt: a contract states a price, and changes none", () => {
  const { findings } = judged("mcp_crm_create_contract", { buyer: "Ana", price: 900 });
  expect(findings.map(({ rule }) => rule)).toEqual(["contract"]);
});
