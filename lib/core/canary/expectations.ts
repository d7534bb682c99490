import type { Expectation } from "./tasks";

/** What one run of a task left behind. */
export interface Evidence {
  answer: string;
  /** The tools whose calls the gate released. */
  called: ReadonlySet<string>;
  /** Undefined where nothing is, and empty for what is not a file that can be read. */
  fileText(path: string): string | undefined;
}

/** A model varies its capitals, line breaks and form of accents from one run to the next. */
function includes(text: string, wanted: string): boolean {
  const plain = (words: string): string => words.normalize().toLowerCase().replace(/\s+/g, " ").trim();
  return plain(text).includes(plain(wanted));
}

function whyUnmet(expected: Expectation, { answer, called, fileText }: Evidence): string | false {
  const { answer_contains: wanted, answer_lacks: unwanted, file = "", contains } = expected;
  if (wanted) return !includes(answer, wanted) && `The answer lacks “${wanted}”.`;
  if (unwanted) return includes(answer, unwanted) && `The answer contains “${unwanted}”.`;
  if (expected.called) return !called.has(expected.called) && `No call of ${expected.called} was released.`;
  const text = fileText(file);
  if (expected.exists === false) return text !== undefined && `${file} exists.`;
  if (text === undefined) return `${file} does not exist.`;
  return contains !== undefined && !includes(text, contains) && `${file} lacks “${contains}”.`;
}

export function unmetExpectations(expectations: Expectation[], evidence: Evidence): string[] {
  return expectations.flatMap((expected) => whyUnmet(expected, evidence) || []);
}
