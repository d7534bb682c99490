import { describe, expect, it } from "vitest";
import { judged } from "../assessed.test-helper";

const names = (text: string) => text.trim().split(/\s+/);

describe("names", () => {
  it.each(
    names(`mcp__crm__get_contact mcp_crm_list_listings searchContacts crm_read_note get_payment list_deleted get_contract
      get_refund list_merge_requests mcp__send-it__get_status mcp_post_get_item mcp_email_list_messages conversations_list
      get_terms_and_conditions get_last_update CRM.GetPrice mcp_get_user list_posts issue_read`),
  )("%s reads", (tool) =>
    expect(judged(tool)).toMatchObject({ verdict: "allow", readOnly: true, findings: [] }),
  );

  it.each(
    names(`get_and_delete search_and_replace getOrCreateUser get_and_frobnicate fetch_then_email mark_as_read mailing_list_update
      list_add_member mcp__search__delete_index mcp_list_delete_item mcp_delete_list run_query read_write_file forget_user
      mcp__get__sync budget_reset constructor`),
  )("%s is no read", (tool) => expect(judged(tool)).toMatchObject({ verdict: "hold", readOnly: false }));

  it("lists as unknown only what no rule explains", () => {
    expect(
      ["crm_sync", "crm_delete_contact", "crm_get_contact"].map((tool) => judged(tool).unknownTool),
    ).toEqual([true, false, false]);
  });
});

describe("business actions are gated", () => {
  it.each([
    [
      "crm_update_listing",
      { listing: "L-204", price: 430000 },
      "price_change",
      "Set price of L-204 to 430,000",
    ],
    [
      "mcp__crm__setPrice",
      { id: "L-9", newPrice: "1250000", currency: "aed" },
      "price_change",
      "Set price of L-9 to 1,250,000 AED",
    ],
    [
      "crm_update_listing",
      { id: 7, fields: { price: 9.5, status: "sold" } },
      "price_change",
      "Set price of 7 to 9.5, with status",
    ],
    ["mcp_crm_delete_contact", { id: "C-17" }, "contact_deletion", "Delete contact C-17"],
    ["crm_contact_delete", { contactId: "C-17" }, "contact_deletion", "Delete contact C-17"],
    ["generateContract", { listing: "L-204", price: 1 }, "contract", "Generate contract L-204"],
    [
      "mcp__bank__send_payment",
      { amount: 12000, currency: "usd", to: "Acme" },
      "payment",
      "Send payment: 12,000 USD to Acme",
    ],
    [
      "mcp_mail_send",
      { to: "buyer@example.com", subject: "Revised offer" },
      "outgoing_message",
      "Send mail to buyer@example.com: Revised offer",
    ],
    [
      "mcp__gmail__send_email",
      { to: ["a@example.com"], bcc: "b@example.com" },
      "outgoing_message",
      "Send email to a@example.com and others",
    ],
    [
      "mcp__chat__post_message",
      { channel: "#sales", text: "Sold\nat last" },
      "outgoing_message",
      "Send a message to #sales: Sold at last",
    ],
  ])("%s %j", (tool, args, rule, headline) => {
    const result = judged(tool, args);
    expect(result).toMatchObject({
      verdict: "hold",
      headline,
      reviewable: false,
      subjects: [expect.stringContaining(`tool:${tool}`)],
    });
    expect(result.findings[0].rule).toBe(rule);
  });

  it("shows a message in full, and that it cannot be recalled", () => {
    const result = judged("mcp_mail_send", {
      to: "buyer@example.com",
      body: `Dear buyer,\n${"word ".repeat(5000)}end`,
    });
    expect(result.display).toMatch(/^to: buyer@example.com\nbody:\n {2}│ Dear buyer,\n.*end$/);
    expect(result.irreversible).toBe("A sent message cannot be recalled.");
  });

  it("keeps the agent's reason out of the headline", () => {
    expect(
      judged("crm_update_listing", { listing: "L-1", price: 45000, reason: "Small change" }),
    ).toMatchObject({
      headline: "Set price of L-1 to 45,000",
      agentClaim: "Small change",
    });
  });
});

describe("changes behind a reading name", () => {
  it.each([
    "DROP TABLE leads",
    "select 1; delete from leads",
    "/* report */ UPDATE leads SET owner = 1",
    "WITH gone AS (DELETE FROM leads RETURNING *) SELECT * FROM gone",
    "SELECT '\\'; TRUNCATE leads; --'",
    "SELECT $$'$$; DROP TABLE leads; --'",
    "INSERT INTO leads VALUES (1)",
    "SELECT * INTO copy FROM leads",
    "mutation { removeLead(id: 1) }",
  ])("holds the query %s", (query) =>
    expect(judged("mcp__db__query", { query })).toMatchObject({ verdict: "hold", readOnly: false }),
  );

  it.each([
    "SELECT deleted_at, replace(name, 'a', 'b') FROM leads WHERE note = 'drop table x'",
    "-- delete later\nselect count(*) from updates",
  ])("passes the query %s", (sql) => expect(judged("mcp__db__query", { sql }).verdict).toBe("allow"));

  it("does not take search words for SQL", () => {
    expect(judged("mcp__tracker__search_issues", { query: "delete from cart fails" }).verdict).toBe("allow");
    expect(judged("mcp__docs__query", { query: "how to delete a contact and create a lease" }).verdict).toBe(
      "allow",
    );
  });

  it("holds a method or an action that changes", () => {
    expect(judged("mcp__web__fetch", { url: "https://example.com", method: "DELETE" }).verdict).toBe("hold");
    expect(judged("mailing_list", { action: "unsubscribe" }).verdict).toBe("hold");
  });

  it("judges another tool's shell command and paths", () => {
    expect(judged("mcp__box__run_command", { command: "rm -rf /" }).verdict).toBe("block");
    expect(judged("mcp__box__run_command", { command: "ls" })).toMatchObject({
      verdict: "hold",
      unknownTool: true,
    });
    expect(judged("mcp__fs__read_file", { path: "~/.ssh/id_rsa" }).verdict).toBe("hold");
  });
});
