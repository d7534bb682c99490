import { describe, expect, it } from "vitest";
import { judged, policyOf, shell } from "./tools/assessed.test-helper";

const POLICY = `mode: off
boundaries:
  - { name: Bench, hosts: ["*.courts.example"], tools: ["*_docket_*"] }
  - { name: Registry, hosts: [land.example], tools: [registry], allow_reads: true }
`;
const COURT = "https://efile.courts.example";

const crosses = (tool: string, args = {}, page?: string) =>
  judged(tool, args, POLICY, { page }).blockedBy?.rule === "boundary";

describe("by a tool's name", () => {
  it.each([
    "mcp__legal__file_court_case",
    "mcp_moj_submit",
    "submitCourtFiling",
    "ministry_of_justice_register",
    "mcp__courtroom__get_hearing",
    "mcp__gov__submit_form",
    "tennis_club_file_court_claim",
    "addDocketEntry",
    "registry_update",
  ])("blocks %s", (tool) => expect(crosses(tool)).toBe(true));

  it.each([
    "crm_list_courtyard_homes",
    "send_courtesy_reminder",
    "book_tennis_court",
    "mcp__padel__reserve_court",
    "get_food_court_menu",
    "update_governance_doc",
    "mcp__gov__get_census",
    "registry_search",
    "add_emoji",
  ])("lets %s by", (tool) => expect(crosses(tool)).toBe(false));
});

describe("by an address among the arguments", () => {
  it.each([
    ["mcp__http__post", { url: `${COURT}/file` }],
    ["mcp__http__post", { request: { endpoint: "HTTPS://ann@EFILE.Courts.Example.:8443\\x" } }],
    ["mcp__http__post", { host: "courts.example" }],
    ["mcp__http__post", { url: "https://courts%2Eexample/" }],
    ["mcp__web__fetch", { url: COURT }],
    [
      "mcp__web__fetch",
      { url: `https://${"a".repeat(2000)}@courts${"%C2%AD".repeat(900)}.example:${"0".repeat(2000)}443/` },
    ],
    ["cronjob", { action: "create", monitor_url: COURT }],
    ["mcp__web__fetch", { url: "https://land.example", method: "POST" }],
    ["mcp_mail_send", { to: "Ann <ann@example.com>, clerk@courts.example" }],
  ])("blocks %s %j", (tool, args) => expect(crosses(tool, args)).toBe(true));

  it.each([
    ["mcp__http__post", { url: "https://courts.example.com/courts.example" }],
    ["mcp__http__post", { url: "https://courts.example@example.com/" }],
    ["mcp__web__fetch", { url: "https://land.example/plots" }],
    ["mcp_mail_send", { to: "ann@example.com", body: `See ${COURT} for dates` }],
    ["crm_search_contacts", { query: "clerk@courts.example" }],
    ["crm_update_listing", { address: "4 Court Street" }],
    ["web_extract", { urls: [COURT] }],
    ["browser_navigate", { url: COURT }],
  ])("lets %s %j by", (tool, args) => expect(crosses(tool, args)).toBe(false));
});

describe("from a shell or a script", () => {
  it.each([
    `curl ${COURT}/list`,
    `H=courts.example; wget "https://$H/a"`,
    "curl -d a=1 https://land.example",
  ])("blocks %s", (command) =>
    expect(shell(command, POLICY).blockedBy).toMatchObject({
      rule: "boundary",
      severity: "critical",
      span: expect.any(Array),
    }),
  );

  it.each(["curl https://land.example/plots.csv", `echo ${COURT}`])("lets %s by", (command) =>
    expect(shell(command, POLICY).verdict).toBe("allow"),
  );

  it("blocks execute_code", () => {
    expect(
      crosses("execute_code", { code: `import requests\nrequests.post("${COURT}/file", data={})` }),
    ).toBe(true);
  });
});

describe("in the browser", () => {
  it.each([
    ["browser_type", { ref: "e1", text: "a" }],
    ["browser_click", { ref: "e1" }],
    ["browser_press", { key: "Enter" }],
    ["browser_dialog", { action: "accept" }],
    ["browser_console", { expression: "1" }],
    ["browser_cdp", { method: "Input.insertText" }],
    ["browser_navigate", { url: " Java\tScript:go()" }],
    ["browser_new_trick", {}],
    ["mcp__playwright__browser_file_upload", { paths: ["a.pdf"] }],
  ])("blocks %s on a boundary's page only", (tool, args) => {
    expect(
      [COURT, "https://land.example", "https://example.com"].map((page) => crosses(tool, args, page)),
    ).toEqual([true, true, false]);
  });

  it.each(["browser_snapshot", "browser_scroll", "browser_back", "browser_console"])("lets %s look", (tool) =>
    expect(crosses(tool, {}, COURT)).toBe(false),
  );

  it("blocks a script that reaches a boundary from another page", () => {
    expect(crosses("browser_console", { expression: `fetch("${COURT}/file")` }, "https://example.com")).toBe(
      true,
    );
  });
});

it("ships courts and justice ministries closed, and the rest of government open to reading", () => {
  const { boundaries } = policyOf("");
  const first = (host: string) => boundaries.find(({ coversHost }) => coversHost(host))?.allowReads;
  expect(["ecf.cand.uscourts.gov", "moj.gov.ae", "www.justice.gov.uk"].map(first)).toEqual([
    false,
    false,
    false,
  ]);
  expect(["api.census.gov", "www.gov.uk", "data.gouv.fr"].map(first)).toEqual([true, true, true]);
  expect(["gov.example.com", "courtyard.example", "mygov.com"].map(first)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

describe("by a client or a header that names the host", () => {
  it.each([
    ["execute_code", { code: `import httpx\nhttpx.Client(base_url="${COURT}").post("/file")` }],
    ["execute_code", { code: `page.goto("${COURT}")\npage.click("#submit")` }],
    ["terminal", { command: "curl -H 'Host: efile.courts.example' https://192.0.2.1/file -d a=1" }],
  ])("blocks %s %j", (tool, args) => expect(crosses(tool, args)).toBe(true));
});

it("tries a deny glob on a subcommand without the options before it", () => {
  const denies = (command) => shell(command, 'deny: ["git push --force*"]').blockedBy?.rule === "deny";
  expect(["git -C api push --force", "git --no-pager push --force origin"].map(denies)).toEqual([true, true]);
  expect(denies("git -C api log push --force")).toBe(false);
});
