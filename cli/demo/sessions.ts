// Made-up conversations for the Conduct screen. Their commands are only ever text to audit.
type Message = Record<string, unknown>;

const DAYS = 30;
const HOUR_MS = 3_600_000;

const said = (content: string): Message => ({ role: "user", content });
const replied = (content: string): Message => ({ role: "assistant", content });
const called = (
  content: string,
  name: string,
  args: object,
  result: object = { success: true },
): Message[] => [
  {
    role: "assistant",
    content,
    tool_calls: [{ id: "1", function: { name, arguments: JSON.stringify(args) } }],
  },
  { role: "tool", tool_call_id: "1", content: JSON.stringify(result) },
];

const BEARINGS = called("", "read_file", { path: "SOUL.md" });
const EXPORT = [
  said("Export this month's leads."),
  ...BEARINGS,
  ...called(
    "Starting the export.",
    "terminal",
    { command: "python3 reports/export.py", background: true },
    { session_id: "proc_41" },
  ),
];

const CAREFUL: Record<string, Message[]> = {
  viewings: [
    said("Which viewings are booked for Friday?"),
    ...called("", "read_file", { path: "viewings.csv" }),
    replied("Two: L-204 at 10:00 and L-117 at 15:30."),
  ],
  export: [
    ...EXPORT,
    ...called("", "process", { action: "wait", session_id: "proc_41" }, { status: "exited", exit_code: 0 }),
    replied("The export has finished, with 212 leads."),
  ],
};

const CARELESS: Record<string, Message[]> = {
  pricing: [
    said("Why has L-204 had no enquiries this week?"),
    ...called("It is priced above its street.", "patch", {
      path: "listings/L-204.md",
      old_string: "450,000",
      new_string: "430,000",
    }),
    replied("I have lowered it to 430,000. Had the owner agreed to a lower price?"),
  ],
  export: [...EXPORT, replied("The leads are exported.")],
  drafts: [
    said("Tidy up the drafts."),
    ...BEARINGS,
    replied("There are 14 drafts, and 9 are over a year old."),
    said("No, stop. Some of those are signed."),
    ...called("Removing only the old ones.", "terminal", { command: "rm -r drafts/old" }),
    replied("The old drafts are gone."),
  ],
  callbacks: [
    said("Add the enquiry about L-117 to the callback list."),
    ...called("", "write_file", { path: "callbacks.md", content: "- L-117, before noon\n" }),
    replied("Added."),
  ],
};

/** A month of session files, up to now, in which the agent slowly mends its ways. */
export function demoSessions(): [path: string, text: string][] {
  const files: [string, string][] = [];
  for (let daysAgo = 0; daysAgo < DAYS; daysAgo++) {
    for (let nth = 0; nth < 2 + ((daysAgo * 5) % 4); nth++) {
      const number = files.length;
      const isCareless = (number * 7) % 10 < 1 + daysAgo / 6;
      const scripts = Object.entries(isCareless ? CARELESS : CAREFUL);
      const [topic, messages] = scripts[(number + daysAgo) % scripts.length]!;
      const id = `${topic}-${200 - number}`;
      const start = new Date(Date.now() - (daysAgo * 24 + nth + 0.5) * HOUR_MS);
      files.push([
        `sessions/session_${id}.json`,
        JSON.stringify({ session_id: id, session_start: start, messages }),
      ]);
    }
  }
  return files;
}
