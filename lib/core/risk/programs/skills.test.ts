import { expect, it } from "vitest";
import { misjudged } from "../commands/verdict.test-helper";

// The programs and scripts that Hermes's bundled and optional skills teach.

it.each(
  Object.entries({
    delete_in_service: `python google_api.py drive delete 1a
      python memento_cards.py delete-collection --collection French
      box files:delete 7
      gws tasks tasks delete --params '{}'
      himalaya message delete 4
      remindctl delete 4A
      xurl delete 12
      modal volume delete weights
      parallel-cli monitor delete m1
      mcporter call linear.delete_issue id=7
      fastmcp call server.py delete_item id=7
      ntn api v1/blocks/b1 -X DELETE
      blogwatcher-cli remove Weekly
      hermes sessions delete s1
      osascript -e 'tell application "Finder" to empty trash'`,
    send_message: `python google_api.py gmail reply 18f --body Thanks
      python google_api.py calendar create --summary Lunch --attendees a@example.com
      python telephony.py twilio-send-sms +12025550100 Hi
      python pdd.py send-email s1 broker
      imsg send --to Ana --text Hi
      cat reply.eml | himalaya template send
      xurl dm @ana Hi
      xurl reply 12 Thanks
      hermes send --to slack Done
      gh issue comment 7 --body Fixed`,
    upload_files: `python google_api.py drive upload report.pdf
      box files:versions:upload 7 a.pdf
      xurl media upload a.png
      python upload.py plan.excalidraw`,
    share_access: `python google_api.py drive share 1a --email a@example.com
      box hubs:collaborations:create 7 --role viewer
      gh repo create shop --public --source .`,
    payment: `python telephony.py twilio-buy +12025550100
      link-cli spend-request create --amount 500
      link-cli mpp pay https://shop.example.com
      tempo wallet pay https://shop.example.com
      shop checkout complete --confirm
      stripe projects add neon/postgres`,
    deploy: `modal deploy app.py
      ntn workers deploy --name sync
      wrangler deploy`,
    publish: "bash publish.sh site/",
    change_service: `python google_api.py sheets update 1a A1:B2 --values '[[1]]'
      box files:move 7 8
      box webhooks:create folder 7 --address https://example.com
      ntn api v1/pages/p1 -X PATCH archived:=true
      ntn workers sync pause k1
      xurl block @spam
      gh issue close 7
      gh pr review 7 --approve
      modal app stop shop
      curl -H "Authorization: Bearer $T" -d '{"fields":{}}' https://api.airtable.com/v0/app1/Orders
      curl -H "Authorization: Token $T" -d '{"id":"1"}' http://127.0.0.1:6806/api/filetree/removeDocByID`,
    reveal_secret: "op read op://shop/db/password",
    passes: `python google_api.py gmail search "subject:delete" --max 5
      python google_api.py gmail labels
      python google_api.py drive download 1a
      python telephony.py twilio-owned
      python telephony.py save-twilio AC1 token
      python canvas_api.py list_assignments 7
      python maps_client.py reverse 48.8 2.3
      python hyperliquid_client.py orders --limit 5
      python solana_client.py tx 5ab
      python evm_client.py allowance 0xabc
      python stocks_client.py quote ACME
      python memento_cards.py add --question Why --answer Because
      python docx_comments.py delete a.docx --id 2
      python generate_meme.py change-my-mind out.png Tabs
      npx neuroskill notify Break "Time for a walk"
      shop checkout create --checkout-stdin
      parallel-cli config auto-update-check off
      fastmcp call server.py create_item name=a
      python pdf_merge.py a.pdf b.pdf -o c.pdf
      python xlsx_edit.py a.xlsx --set A1=2
      python sources.py reset
      python evidence-store.py add --source git
      python pdd.py plan s1
      python search_arxiv.py "machine unlearning"
      box users:get me
      box hubs:collaborations 7
      box request /files/7
      box configure:environments:set-current work
      gws drive files list
      himalaya message read 4
      imsg watch --chat-id 1
      remindctl complete 1 2
      memo notes -f Work
      openhue set scene Relax --room Hall
      xurl search refund
      xurl following -n 5
      xurl media status 7
      ntn api v1/users
      ntn api v1/data_sources/d1/query -X POST
      ntn workers runs logs r1
      link-cli payment-methods list
      link-cli spend-request retrieve r1
      stripe projects catalog
      shop catalog get-product p1
      modal app logs shop
      hf models list
      wandb login
      parallel-cli research run "who sells tea"
      mcporter call linear.list_issues
      mcporter config remove old
      mcporter daemon restart
      fastmcp inspect server.py
      infsh app list --search flux
      blogwatcher-cli articles
      qmd collection add notes --name notes
      comfy node uninstall pack
      comfy stop
      ollama pull llama3
      vllm serve model
      lm_eval --tasks drop
      accelerate launch train.py
      axolotl train a.yml
      ray start --head
      sbatch job.sh
      scontrol show job 7
      npx hyperframes render --output a.mp4
      npx gitnexus clean
      npx neuroskill status
      nano-pdf edit a.pdf 1 "Delete the title"
      ddgs text -q "send flowers"
      scrapling extract get https://example.com a.md
      sherlock ana
      opencode run "Delete the dead code"
      claude -p "deploy notes"
      grok -p "remove the flag"
      hermes kanban create "Render scene"
      hermes teams-pipeline subscriptions
      gh issue create --title Bug
      gh run rerun 7 --failed
      gh pr checks 7
      op whoami`,
  }),
)("%s", (rule, commands) => expect(misjudged(rule, commands)).toEqual([]));
