import { expect, it } from "vitest";
import { misjudged } from "../../commands/verdict.test-helper";

it("holds a POST that acts, by its address, its body or its credential", () => {
  const commands = `curl -d '{}' https://api.example.com/v1/servers/7/reboot
    curl -H "X-Api-Key: $K" -d '{"name":"a"}' https://api.example.com/v1/things
    curl --json '{"query":"mutation Close { close(id: 7) }"}' https://api.example.com/graphql
    curl -d action=delete -d id=7 https://example.com/api.php
    curl -d '{"text":"Hi"}' https://hooks.example.com/services/T1/B2/chat
    curl -u "$K:" -X POST https://ci.example.com/job/shop/build
    curl -u "$K:" -d id=7 https://api.example.com/valves/open
    curl -d '{"text":"Hi"}' "$TEAM_WEBHOOK"
    curl -X DELETE "$URL"
    curl -u "$K:" -d name=a "$API/v1/things"
    curl -d 'DROP TABLE logs' https://db.example.com/
    curl -d '{"event_action":"resolve"}' https://example.com/v2/events
    curl -d Down https://example.com/notifications/ops`;
  expect(misjudged("change_service", commands)).toEqual([]);
});

it("holds a GET that acts, but not a page about acting", () => {
  const acting = `curl 'https://sms.example.com/send.php?to=1&text=Hi'
    wget -qO- 'https://example.com/api?id=7&action=deleteUser'`;
  expect(misjudged("change_service", acting)).toEqual([]);
  const reading = `curl https://docs.example.com/api/users/delete
    curl 'https://example.com/docs/remove?view=v2'
    curl 'https://example.com/questions/7/delete-rows?page=2'
    curl 'https://example.com/search?q=delete'
    curl 'https://api.example.com/trash?limit=5'`;
  expect(misjudged("passes", reading)).toEqual([]);
});

it("passes a POST that only asks", () => {
  const commands = `curl -H "Authorization: Bearer $K" -d '{}' https://api.example.com/v1/orders/search
    curl -H "Authorization: Bearer $K" -d '{}' https://api.example.com/2/files/list_folder
    curl -H "Authorization: Bearer $K" -d '{"input":"a"}' https://api.example.com/v1/embeddings
    curl -H "x-api-key: $K" -d '{"model":"m","messages":[]}' https://api.example.com/v1/messages
    curl -u "$K:" --json '{"query":"query { mutations { id } }"}' https://example.com/admin/graphql.json
    curl -u "$K:" -d '{}' "$API/v1/things/search"
    curl -d '{"method":"chain_blockHeight"}' https://rpc.example.com
    curl -d 'q=drop table syntax' https://example.com/search
    curl -u "$K:" -d '{"method":"getBalance"}' https://rpc.example.com`;
  expect(misjudged("passes", commands)).toEqual([]);
});

it("holds a change to a local service, and a delete on any port", () => {
  const commands = `curl -X DELETE localhost:9200/logs
    curl -X PUT -d 1 http://127.0.0.1:8500/v1/kv/flag
    curl -X POST http://localhost:8123/api/services/lock/unlock
    curl -X DELETE localhost:3000/todos/1
    curl -X POST localhost:8000/admin/purge`;
  expect(misjudged("change_service", commands)).toEqual([]);
});

it("passes trying an endpoint, and a question to a local service", () => {
  const commands = `curl -X PUT -d '{}' localhost:5173/api/todos/1
    curl -d '{}' localhost:9200/logs/_search
    curl -d '{"model":"m","prompt":"Hi"}' localhost:11434/api/generate`;
  expect(misjudged("passes", commands)).toEqual([]);
});
