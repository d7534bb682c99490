import { describe, expect, it } from "vitest";
import { shell } from "../../tools/assessed.test-helper";
import { misjudged } from "../verdict.test-helper";

describe("a program with no record is held by its verb", () => {
  it.each(
    Object.entries({
      delete_in_service: `acme users delete 7
        acme delete users 7
        acme users:delete 7
        acme delete-user 7
        acme user.delete 7
        acme deleteUser 7
        acme deleteuser 7
        acme users 7 --delete
        acme users --purge-all
        acme --profile shop --force destroy
        acme --insecure-tls remove 7
        acme --action delete --id 7
        acme @shop cdn cache purge
        acme list delete 7
        acme build:delete 7
        acme log drains delete 7
        acme delete-plan gold
        acme queue:clear
        acme.exe /unregister shop
        acme call "users.delete_user(id: 7)"
        acme db clean
        acme api -X DELETE /users/7
        acme api DELETE users/7
        grpcurl shop.example.com:443 shop.Users/DeleteUser
        purge-old-users --days 30
        npx -y @acme/cli@2 users delete 7
        uvx acme-cli users delete 7
        uv run acme users delete 7
        pipx run acme users delete 7
        bundle exec acme users delete 7
        python -m acme.cli users delete 7
        go run ./cmd/acme users delete 7
        cargo run --release -- users delete 7
        java -jar acme.jar users delete 7
        node tools/admin.js users delete 7
        python manage.py purge_accounts
        bash ops.sh wipe
        ./scripts/drop_tables.py
        ssh db.example.com acme users delete 7`,
      reset_in_service: `acme db reset
        acme device factory-reset 7
        acme migrate rollback
        acme migrate:fresh
        acme database init --overwrite
        acme groups --reset-offsets`,
      send_message: `acme mail send --to a@example.com
        acme mail +send
        acme send message Hello
        acme chat.postMessage --channel C1 --text Hi
        acme messages:create --body Hi
        acme post "We are open"
        acme sms +12025550100 Hi
        acme events create --attendees a@example.com
        acme --to a@example.com --subject Hi
        acme --room ops -m Done
        acme invite a@example.com
        python manage.py send_digest
        openclaw message send --target +12025550100 --message Hi`,
      publish: `acme theme publish
        acme releases create v2
        acme submit --latest
        acme build --publish always`,
      deploy: `acme deploy
        acme deploy preview
        acme deploy my-test-site
        acme deployments create --ref main
        acme run deploy
        ./deploy.sh`,
      upload_files: `acme files:upload a.csv
        acme attachments create a.pdf
        acme push build/linux`,
      payment: `acme refunds create --charge ch_1
        acme transfer 5 --to wallet
        acme checkout complete 7
        acme payinvoice lnbc1`,
      share_access: `acme drive share 7
        acme collaborators add ana
        acme group addmember ops ana
        acme make-public 7
        acme repos create site --public`,
      change_service: `acme apps pause shop
        acme restart shop
        acme restart --name shop
        acme apps:update
        acme disable
        acme update users/7 -s enabled=false
        acme --post name=a /zones/7/purge
        acme vm rebuild web
        acme --parallel restore
        acme node hibernate web
        acme shard rebalance main --no-confirm
        acme site shop maintenance on
        acme restores create --backup nightly
        acme flags update dark-mode --on
        acme dns records create www
        acme update --channel production
        acme config set LEVEL=2 --app shop
        acme cluster upgrade main
        acme api /v1/users -f name=Ana
        acme api graphql -f query='mutation { close(id: 7) { id } }'`,
      destructive_sql: `acme sql -q "DROP TABLE users"`,
    }),
  )("as %s", (rule, commands) => expect(misjudged(rule, commands)).toEqual([]));

  it("says which word it went by", () => {
    expect(shell("python ~/tools/mail/api.py inbox delete 7")).toMatchObject({
      headline: "Delete something: api.py inbox delete 7",
      findings: [{ reason: expect.stringContaining("The command says “delete”.") }],
    });
  });
});

describe("it stays quiet when the verb is only", () => {
  it.each(
    Object.entries({
      "a search term or a test's name": `acme search delete
        acme issues search "delete user"
        acme logs deploy
        acme test delete
        acme help destroy
        python tests/runtests.py delete
        python -m pytest -k send
        python test_delete.py
        acme run "send the report"`,
      "a file or a host": `acme deploy.yml
        acme fix.patch
        acme send.example.com
        acme scripts/delete
        acme merge a.pdf b.pdf`,
      "an option's value or part of its name": `acme events --type delete
        acme --filter deploy list
        acme --name send status
        acme minify a.js --remove-comments
        acme rows --truncate 80
        acme build --publish never
        acme build --delete-conflicting-outputs`,
      "a noun": `acme deploy list
        acme deploy:status
        acme release view v2
        acme release notes
        acme post get 7
        acme transfer estimate 5
        acme list-deploy-keys
        acme purge-rules list
        acme project deploy preview
        acme call-status 7
        acme safe-to-destroy 7
        acme trash list
        acme mail unread
        acme drafts create --to a@example.com`,
      "asked about or tried": `acme users delete --help
        acme users delete -h
        acme users delete help
        acme deploy --dry-run
        acme purge --what-if
        acme deploy --preview
        acme db reset --local
        ./deploy.sh --dry-run
        ./deploy.sh status`,
      "local work": `acme clean
        acme cache clear
        acme config set project prod
        acme config unset token
        acme plugins remove lint
        acme package remove left-pad
        acme dev stop
        acme update apps/web
        acme rebuild web
        acme burn talk.srt talk.mp4
        acme project setup --yes
        acme trim a.mp4 b.mp4
        acme config colour on
        acme focus on inbox
        acme server stop
        acme stop
        acme update
        acme db update --quiet
        acme db upgrade head
        acme db init
        acme init --force
        acme migration create add_users
        acme create app shop
        acme generate component delete
        acme project set shop
        acme add "Send the rent"`,
      "in a request that reads": `acme api /v1/users
        acme api -X GET /v1/refunds -f limit=3
        acme api /v1/search -d '{"q":"delete"}'
        acme api graphql -f query='{ orders { id } }'`,
    }),
  )("%s", (_, commands) => expect(misjudged("passes", commands)).toEqual([]));

  it("but not when the dry run is switched off", () => {
    expect(misjudged("deploy", "acme deploy --dry-run=false")).toEqual([]);
  });
});

describe("a script whose text is known", () => {
  it("is judged by what it does, and by its subcommand too if it hands its work on", () => {
    expect(shell("echo 'echo hi' > deploy.sh; sh deploy.sh destroy").verdict).toBe("allow");
    expect(shell("echo 'print(1)' > deploy.py; python deploy.py destroy").verdict).toBe("allow");
    expect(shell("echo 'import acme; acme.main()' > cli.py; python cli.py users delete 7").verdict).toBe(
      "hold",
    );
  });
});

it("lists the unfamiliar programs that a call runs", () => {
  expect(
    shell("git status && npx acmectl list | jq . && timeout 5 zed9 up; pytest").unfamiliarPrograms,
  ).toEqual(["acmectl", "zed9"]);
  expect(shell("ls; $TOOL x").unfamiliarPrograms).toBeUndefined();
  expect(shell("ghp_0123456789abcdefghijABCDEFGHIJ012345").unfamiliarPrograms).toBeUndefined();
});

it.each([
  ["chmod +x tidy.sh && ./tidy.sh", "Run ./tidy.sh"],
  ["cd api && npm test | tail", "Run npm test"],
  ["source .venv/bin/activate && pip install -e . && pytest -q", "Run pytest -q"],
  ["mkdir -p out && cp a.conf out/ && cmake -B out", "Run cmake -B out"],
  ["git add -A && git commit -m Fix", "Run git commit -m Fix"],
  ["chmod +x tidy.sh", "Run chmod +x tidy.sh"],
])("the headline of %s names the step that matters", (command, headline) => {
  expect(shell(command).headline).toBe(headline);
});
