import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { applyEdits, codePointMover, rangeMover } from "./edits";
import { makeVisible, oneLine } from "./escape";

const anyText = fc.string({
  unit: fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code)),
});

describe("makeVisible", () => {
  it.each([
    ["\x1b[2Jok", "⟨U+001B⟩[2Jok"],
    ["safe\rrm", "safe⟨U+000D⟩rm"],
    ["a\0b\x7f\x9b", "a⟨U+0000⟩b⟨U+007F⟩⟨U+009B⟩"],
    ["report\u202Efdp.sh", "report⟨U+202E⟩fdp.sh"],
    ["r\u200Bm\u200D\u2066\uFEFF\u3164", "r⟨U+200B⟩m⟨U+200D⟩⟨U+2066⟩⟨U+FEFF⟩⟨U+3164⟩"],
    ["\ud83d alone", "⟨U+D83D⟩ alone"],
    ["hi\u{E0041}\u2028", "hi⟨U+E0041⟩⟨U+2028⟩"],
    ["😀\uFE0F\uFE0F", "😀\uFE0F⟨U+FE0F⟩"],
  ])("marks what is hidden in %j", (text, visible) => expect(makeVisible(text)).toBe(visible));

  it.each(["a\tb\nc", "Größe 価格 سعر ñ", "👩🏽‍💻 👨‍👩‍👧 ❤️ 1️⃣ 🏳️‍🌈 🇦🇪", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", "می\u200Cخواهم"])(
    "leaves %j alone",
    (text) => expect(makeVisible(text)).toBe(text),
  );

  it("gives well-formed text with no control character, and changes it no further", () => {
    const property = fc.property(anyText, (text) => {
      const visible = makeVisible(text);
      expect(visible.isWellFormed()).toBe(true);
      expect(visible).not.toMatch(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/u);
      expect(makeVisible(visible)).toBe(visible);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("oneLine", () => {
  it("joins lines", () => expect(oneLine("  a\r\n\tb\n")).toBe("a b"));
  it("cuts on a code point", () => expect(oneLine("😀".repeat(9), 4)).toBe("😀😀😀…"));
  it("keeps what just fits", () => expect(oneLine("😀".repeat(4), 4)).toBe("😀".repeat(4)));
  it("leaves no half of a mark", () => expect(oneLine("ab\x1bcdefgh", 6)).toBe("ab…"));
});

describe("following offsets", () => {
  const edits = [{ start: 2, end: 6, text: "•" }];
  it("moves ranges after an edit, and widens those that touch it", () => {
    expect(applyEdits("a secrb", edits)).toBe("a •b");
    expect([[0, 1] as const, [3, 4] as const, [6, 7] as const].map(rangeMover(edits))).toEqual([
      [0, 1],
      [2, 3],
      [3, 4],
    ]);
  });
  it("counts code points", () => expect(codePointMover("😀😀 rm")([5, 7])).toEqual([3, 5]));
});
