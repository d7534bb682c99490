import { grammar } from "../../../shell/options";
import { clause, phrase, pick } from "../../commands/wording";
import { type Programs, when } from "../program";

const FORGE = {
  "repo delete": "Delete the repository",
  "pr merge": "Merge pull request",
  "release create": "Publish the release",
  "release delete": "Delete the release",
};

export const FORGES: Programs = {
  "gh glab": {
    passes: [
      "pr|issue|label create|edit|ready|checkout|develop|update-branch|reopen",
      "run rerun",
      "repo fork|sync|set-default",
      "auth|alias",
    ],
    verbs: "all",
    options: grammar(
      "-R --repo -X --method -t --title -b --body -f -F --field --raw-field -q --jq --json -H -s --state -S --search -l --label --input",
    ),
    dispatches: true,
    printsShellSetup: true,
    reads: ["* list|view|status|diff|checks", "search|status"],
    holds: {
      reveal_secret: ["auth? token", "auth status -t|--show-token"],
      change_secrets: "secret|ssh-key|gpg-key set|delete|remove|add",
      upload_files: "gist create",
      change_forge: [
        when("* delete|delete-asset|archive|transfer|rename", ({ words }) => words[0] !== "alias"),
        "pr|mr merge",
        "repo edit --visibility|--default-branch",
        "repo sync --force",
        "workflow run|disable",
        "api -X=delete|-X=put|-X=patch|--method=delete|--method=put|--method=patch",
      ],
      change_live_service: "pr|mr review -a|--approve|-r|--request-changes",
      publish_package: "release create|upload|edit",
    },
    wording: {
      valued: "-R --repo -t --title -n --notes",
      flags: "-y --yes --squash --merge --rebase --generate-notes",
      say(line) {
        const [noun, verb, name] = line.words;
        return phrase`${pick(FORGE, `${noun} ${verb}`)} ${name}${clause("of", line.value("-R --repo"))}`;
      },
    },
    examples: {
      reveal_secret: ["gh auth token"],
      change_secrets: ["gh secret set TOKEN"],
      upload_files: ["gh gist create notes.md"],
      change_forge: [
        "gh pr merge 7 --admin",
        "gh api -X DELETE repos/a/b",
        "gh repo edit --visibility public",
      ],
      passes: [
        "gh auth status",
        "gh secret list",
        "gh pr create --title delete",
        "gh api repos/a/b",
        "gh pr view 7",
      ],
    },
  },
};
