import { describe, expect, it } from "vitest";
import { parseConfig } from "./config";
import { type ConfigEdit, editConfig } from "./config-edit";

const add: ConfigEdit = { op: "add", path: ["a", "list"], value: "new" };
const set: ConfigEdit = { op: "set", path: ["a", "key"], value: "new" };
const unset: ConfigEdit = { op: "unset", path: ["a", "key"] };
const remove: ConfigEdit = { op: "remove", path: ["list"], value: "podman *" };

describe("editConfig changes only the bytes it must", () => {
  it.each<[string, ConfigEdit, string, string]>([
    ["an empty file", add, "", "a:\n  list:\n    - new\n"],
    ["only comments", set, "# hi", "# hi\na:\n  key: new"],
    ["a document start", set, "---\n", "---\na:\n  key: new\n"],
    ["a document end", set, "b: 1\n...\n", "b: 1\na:\n  key: new\n...\n"],
    [
      "comments and placeholders",
      set,
      "a: # x\n  k: ${KEY}  # y\n\n# z\nb: 1\n",
      "a: # x\n  k: ${KEY}  # y\n  key: new\n\n# z\nb: 1\n",
    ],
    [
      "BOM and CRLF",
      add,
      "\uFEFFa:\r\n  list:\r\n  - old\r\n",
      "\uFEFFa:\r\n  list:\r\n  - old\r\n  - new\r\n",
    ],
    ["lone CR", set, "a:\r  k: 1\r", "a:\r  k: 1\r  key: new\r"],
    [
      "the file's indentation",
      add,
      "b:\n    c:\n    - 1\n",
      "b:\n    c:\n    - 1\na:\n    list:\n    - new\n",
    ],
    ["no final newline", add, "a:\n  list:\n    - old", "a:\n  list:\n    - old\n    - new"],
    ["a flow list", add, "a:\n  list: [ 'old', ] # c\n", "a:\n  list: [ 'old', new, ] # c\n"],
    ["an empty flow list", add, "a:\n  list: []\n", "a:\n  list: [new]\n"],
    ["an empty flow mapping", add, "a: {}\n", "a: {list: [new]}\n"],
    ["JSON", add, '{"b": 1}', '{"b": 1, a: {list: [new]}}'],
    ["a bare key", add, "a:  # later\r\nb: 1\r\n", "a:  # later\r\n  list:\r\n    - new\r\nb: 1\r\n"],
    ["a written null", add, "a:\n  list: ~ # none\n", "a:\n  list: # none\n    - new\n"],
    ["a null in flow", add, "a: {list: null}", "a: {list: [new]}"],
    ["a quoted key and value", set, '"a":\n  key :  "old" # c\n', '"a":\n  key :  new # c\n'],
    ["a value left out", set, "a:\n  key: # c\n", "a:\n  key: new # c\n"],
    ["a block scalar as the value", set, "a:\n  key: |\n    old\nb: 1\n", "a:\n  key: new\nb: 1\n"],
    [
      "a block scalar before",
      set,
      "a:\n  k: |\n    text\n\nb: 1\n",
      "a:\n  k: |\n    text\n  key: new\n\nb: 1\n",
    ],
    [
      "the last of two equal keys",
      set,
      "a:\n  key: 1\na:\n  k: 2\n",
      "a:\n  key: 1\na:\n  k: 2\n  key: new\n",
    ],
    ["a merged value", set, "b: &b {key: 1}\na:\n  <<: *b\n", "b: &b {key: 1}\na:\n  <<: *b\n  key: new\n"],
    ["a word that YAML would misread", { ...set, value: "off" }, "a:\n  key: 1\n", 'a:\n  key: "off"\n'],
    ["removing a key", unset, "a:\n  key:\n    deep: 1\n  # stays\n  k: 2\n", "a:\n  # stays\n  k: 2\n"],
    ["removing the only key", unset, "a: # c\r\n  key: 1", "a: {} # c"],
    [
      "removing an item",
      remove,
      "list:\n# why\n- ls\n- podman * # goes\n# stays\n- pwd\n",
      "list:\n# why\n- ls\n# stays\n- pwd\n",
    ],
    ["removing every copy", remove, "list:\n  - 'podman *'\n  -\n    podman *\nb: 1\n", "list: []\nb: 1\n"],
    ["removing a first flow item", remove, "list: [podman *, ls]", "list: [ls]"],
    ["removing a last flow item", remove, "list: [ls, podman *]", "list: [ls]"],
    [
      "removing a flow item's line",
      remove,
      'list: [\n  "podman *",\n  ls, # c\n]\n',
      "list: [\n  ls, # c\n]\n",
    ],
    ["nothing to do", remove, "list: [ls]\n", "list: [ls]\n"],
  ])("%s", (_, edit, before, after) => {
    expect(editConfig(before, edit)).toBe(after);
  });
});

describe("what cannot be edited safely is refused with its line", () => {
  it.each<[ConfigEdit, string, RegExp]>([
    [set, "b: 1\n\tc: 2\n", /line [12]: this is not YAML/],
    [set, "b: 1\nc: [1\n", /line 3: this is not YAML/],
    [set, "b: 1\n---\nc: 1\n", /line 2: .*second document/],
    [set, "b: 1\nc: !env X\n", /line 2: .*tag/],
    [set, "b: 1\nc: *gone\n", /line 2: \*gone refers to no anchor/],
    [set, "# c\n- a\n", /line 2: the file must be a mapping/],
    [set, "b: 1\na: [1]\n", /line 2: a must be a mapping/],
    [set, "a:\n  key: [1]\n", /line 2: a.key must be a single value/],
    [add, "a:\n  list: one\n", /line 2: a.list must be a list/],
    [add, "b: &b []\na:\n  list: *b\n", /line 3: a.list is the alias \*b/],
    [add, "a:\n  list: &l [x]\nb: *l\n", /line 2: a.list cannot be changed without changing other settings/],
    [add, "b: &b {list: [x]}\na:\n  <<: *b\n", /line 3: a.list cannot be changed/],
  ])("%j in %j", (edit, text, message) => {
    expect(() => editConfig(text, edit)).toThrow(message);
  });

  it("refuses aliases that multiply", () => {
    const levels = [1, 2, 3, 4, 5, 6].map((n) => `k${n}: &k${n} [${Array(9).fill(`*k${n - 1}`)}]`);
    expect(() => parseConfig(["k0: &k0 [x]", ...levels].join("\n"))).toThrow(/config.yaml cannot be read/);
  });
});
