import { expect, it } from "vitest";
import { viewFile } from "./view";

const view = (before: string | Uint8Array | null, after: string | Uint8Array) =>
  viewFile({
    path: "skills/a/SKILL.md",
    before: before === null ? null : Buffer.from(before),
    after: Buffer.from(after),
  });

it("shows a file with a BOM and CRLF like a clean one", () => {
  expect(view("\uFEFFcafé\r\n", "\uFEFFthé\r\n")).toMatchObject({
    before: "café\n",
    after: "thé\n",
    notes: [],
    masked: false,
  });
});

it.each([
  ["a\n", "a\r\n", "Gains Windows line endings."],
  ["\uFEFFa\n", "a\n", "Loses a byte order mark."],
  ["a\n", "a", "Loses its final newline."],
  [null, Uint8Array.of(0xff, 0xfe, 0), "It is not UTF-8 text, so its content cannot be shown."],
])("says in words what a diff of %j and %j cannot show", (before, after, note) => {
  expect(view(before, after).notes).toEqual([note]);
});

it("shows a stray carriage return and a bidirectional mark", () => {
  expect(view(null, "safe\rhidden\n\u202Etxt\n").after).toBe("safe⟨U+000D⟩hidden\n⟨U+202E⟩txt\n");
});

it("keeps a line in the diff when only its masked text changes, and says that text was added unseen", () => {
  const [one, two] = ["one-111", "two-222"].map((key) => `api_key: example-only-${key}\n`);
  expect(view(`${one}Teh end.\n`, `${two}The end.\n`)).toMatchObject({
    before: "api_key: ••••••\nTeh end.\n",
    after: "api_key: •••••• ⟨new masked text⟩\nThe end.\n",
    addsMaskedText: true,
  });
  expect(view(`${one}Teh end.\n`, `${one}The end.\n`)).toMatchObject({ masked: true, addsMaskedText: false });
});
