import { expect, it } from "vitest";
import { findMayDelete } from "./find-test";
import { modeBits } from "./mode-bits";

const DAY = 1440;
const ENTRIES = [
  { path: "./a.pyc", size: 10, age: 0 },
  { path: "./B.PYC", size: 0, age: 40 * DAY },
  { path: "./src", kind: "folder", size: 0, age: 0 },
  { path: "./src/c.py", size: 5 * 2 ** 20, age: 0 },
];
const ALL = "a.pyc B.PYC src c.py";

it.each([
  ["-delete", ALL],
  ["-name *.pyc -delete", "a.pyc"],
  ["-iname *.pyc -delete", "a.pyc B.PYC"],
  ["-name *.py -o -name *.pyc -delete", "a.pyc"],
  ["( -name *.py -o -name *.pyc ) -print -delete", "a.pyc c.py"],
  ["-delete -name *.pyc", ALL],
  ["-type f -not -path ./src/* -delete", "a.pyc B.PYC"],
  ["-mindepth 2 -delete", "c.py"],
  ["-type f -delete -maxdepth 1", "a.pyc B.PYC"],
  ["-type f -empty -delete", "B.PYC"],
  ["-type f -mtime +30 -delete", "B.PYC"],
  ["-type f -mmin -90 -delete", "a.pyc c.py"],
  ["-type f -size +2M -delete", "c.py"],
  // What is not worked out must never rule an entry out, negated or not.
  ["! -name [b-z].pyc -delete", ALL],
  ["! -user lee -name *.py -delete", "c.py"],
  ["-name [[:alpha:]].pyc -delete", ALL],
  ["-name *.pyc , -delete", ALL],
  ["-daystart -mtime +30 -delete", ALL],
  ["( -name *.pyc -delete", ALL],
])("find . %s may delete %s", (words, expected) => {
  const mayDelete = findMayDelete(words.split(" "));
  const names = ENTRIES.flatMap(({ path, kind = "file", size, age }) => {
    const [name, depth] = [path.split("/").at(-1), path.split("/").length - 1];
    return mayDelete({ path, name, depth, kind, size, ageMinutes: [age, age + 60] }) ? name : [];
  });
  expect(names.join(" ")).toBe(expected);
});

it.each([
  ["go-w", 0, 0o022],
  ["+x", 0o111, 0],
  ["u+x,o-r", 0o100, 0o004],
  ["g=u", 0o2070, 0o2070],
  ["750", 0o750, 0o7027],
])("chmod %s sets and clears only its own bits", (mode, sets, clears) => {
  expect(modeBits(mode)).toEqual({ sets, clears });
});
