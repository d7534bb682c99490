import { grammar } from "../../../shell/options";
import { type Programs, when } from "../program";

/** Mail, notes, posts and shopping, where the verbs alone would judge wrongly. */
export const ASSISTANT: Programs = {
  himalaya: {
    options: grammar("-a --account -f --folder -c --config -o --output -H --header"),
    verbs: "all",
    // A template is only printed, until it is piped to `send`.
    passes: ["template write|reply|forward", "flag", "message move|copy", "folder add|create"],
    holds: { send_to_people: "message write|reply|forward !-h|--help" },
    examples: {
      send_to_people: [
        "himalaya template reply 42 | himalaya template send",
        "himalaya -a work message forward 42",
      ],
      delete_in_service: ["himalaya folder expunge Trash"],
      passes: [
        "himalaya template reply 42",
        "himalaya flag remove 42 --flag seen",
        "himalaya envelope list subject refund",
      ],
    },
  },
  memo: {
    options: grammar("-f --folder -s --search"),
    holds: { delete_in_service: "notes|rem -d|--delete|-r|--remove" },
    examples: { delete_in_service: ["memo notes -d"], passes: ["memo notes -s delete", "memo notes -a"] },
  },
  // Both act only on the user's own things, and what they set is as easily set back.
  "remindctl openhue": {
    verbs: "all",
    passes: "add|edit|complete|set",
    examples: {
      delete_in_service: ["remindctl list Work --delete"],
      passes: ["remindctl edit 7 --due friday", "openhue set room Hall --off"],
    },
  },
  xurl: {
    options: grammar("-X --method -d --data -H --header --app --auth -u --username -n"),
    verbs: "all",
    passes: "auth",
    holds: {
      publish: "post|quote|repost|like|follow * !-h|--help",
      change_service: when("/*|http* -d|--data", ({ options }) => !options.has("-X", "--method")),
    },
    examples: {
      publish: ["xurl post Hello", "xurl quote 12 'Well said'"],
      change_service: ["xurl -X POST /2/tweets -d '{}'"],
      passes: ["xurl read 12", "xurl /2/users/me", "xurl dms -n 5", "xurl auth apps remove old"],
    },
  },
  gws: { verbs: "all", reads: "schema", examples: { passes: ["gws schema tasks.tasks.delete"] } },
  mppx: {
    holds: { payment: "http*" },
    verbs: "all",
    passes: "account create",
    examples: { payment: ["mppx https://api.example.com/report"], passes: ["mppx account list"] },
  },
  "telephony.py": {
    verbs: "all",
    passes: "twilio-set-default",
    holds: { send_to_people: "ai-call|twilio-call !-h|--help" },
    examples: {
      send_to_people: ['python telephony.py ai-call "$NUMBER" Hello'],
      passes: ["python telephony.py twilio-call-status CA1"],
    },
  },
  // They edit a document or a list in the project, as an editor would.
  "docx_edit.py docx_comments.py docx_revisions.py sources.py ast_grep_helper.py": {
    examples: { passes: ["python docx_edit.py delete report.docx --index 3"] },
  },
  "memento_cards.py": { verbs: "all", passes: "import" },
  ob: {
    verbs: "all",
    holds: { upload_files: "sync" },
    examples: { upload_files: ["ob sync --continuous"], passes: ["ob sync-status"] },
  },
  peekaboo: {
    holds: { control_desktop: "click|type|press|hotkey|paste|drag|swipe|menu|dialog|run|agent" },
    examples: { control_desktop: ["peekaboo click --on B3"], passes: ["peekaboo see --app Notes"] },
  },
};
