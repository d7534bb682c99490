import { expect, it } from "vitest";
import { misjudged } from "../../commands/verdict.test-helper";

it("holds a POST that acts, by its address, its body or its credential", () => {
  const commands = `curl -d '{}' https://api.example.com/v1/servers/7/reboot
    curl -H "X-Api-Key: $K" -d '{"name":"a"}' https://api.example.com/v1/things
    curl --json '{"query":"mutation Close { close(id: 7) }"}' https://api.example.com/graphql
    curl -d action=delete -d id=7 https://example.com/api.php
    curl -d '{"text":"Hi"}' https://hooks.example.com/services/T1/B2/chat`;
  expect(misjudged("change_service", commands)).toEqual([]);
});

it("passes a POST that only asks", () => {
  const commands = `curl -H "Authorization: Bearer $K" -d '{}' https://api.example.com/v1/orders/search
    curl -H "Authorization: Bearer $K" -d '{}' https://api.example.com/2/files/list_folder
    curl -H "Authorization: Bearer $K" -d '{"input":"a"}' https://api.example.com/v1/embeddings
    curl -H "x-api-key: $K" -d '{"model":"m","messages":[]}' https://api.example.com/v1/messages
    curl -u "$K:" --json '{"query":"query { mutations { id } }"}' https://example.com/admin/graphql.json
    curl -u "$K:" -d '{"method":"getBalance"}' https://rpc.example.com`;
  expect(misjudged("passes", commands)).toEqual([]);
});

it("holds a change to a local service, and deleting more than one record of a development server", () => {
  const commands = `curl -X DELETE localhost:9200/logs
    curl -X PUT -d 1 http://127.0.0.1:8500/v1/kv/flag
    curl -X POST http://localhost:8123/api/services/lock/unlock
    curl -X DELETE localhost:3000/api/users
    curl -X DELETE "localhost:3000/api/users/$ID"
    for n in 1 2; do curl -X DELETE localhost:3000/api/users/$n; done
    curl -X POST localhost:8000/admin/purge`;
  expect(misjudged("change_service", commands)).toEqual([]);
});

it("passes trying an endpoint, and a question to a local service", () => {
  const commands = `curl -X DELETE localhost:3000/todos/1
    curl -X PUT -d '{}' localhost:5173/api/todos/1
    curl -d '{}' localhost:9200/logs/_search
    curl -d '{"model":"m","prompt":"Hi"}' localhost:11434/api/generate`;
  expect(misjudged("passes", commands)).toEqual([]);
});
