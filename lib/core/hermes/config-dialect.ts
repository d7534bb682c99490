// Where Hermes's parser, PyYAML, and the library here read the same text differently.
import {
  type Document,
  isCollection,
  isScalar,
  type Node,
  parseDocument,
  type Tags,
  visit,
  type YAMLError,
  YAMLParseError,
} from "yaml";

export interface Unreadable {
  offset: number;
  problem: string;
}

/** What a scalar must also look like for PyYAML to give it that type: `y`, `1e3`, `09` and `.` are text. */
const NARROWER: Record<string, string> = {
  "tag:yaml.org,2002:bool": "..",
  "tag:yaml.org,2002:int": String.raw`[-+]?(?:0[bx]|0[0-7_]*$|[1-9])`,
  "tag:yaml.org,2002:float": String.raw`[-+]?\.[a-zA-Z]{3}$|(?:[-+]?\d[\d_:]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$`,
};

const UNDER_INDENTED = /^(?:Missing closing|Flow \w+ in block collection must be sufficiently)/;
/** In characters parsed, over all the attempts at one file. */
const MOST_REPARSED = 500_000;

function asPython(tags: Tags): Tags {
  return tags.map((tag) =>
    typeof tag === "object" && !tag.collection && tag.test && tag.tag in NARROWER
      ? { ...tag, test: new RegExp(`(?=${NARROWER[tag.tag]})${tag.test.source}`) }
      : tag,
  );
}

/** The library reports most deep nesting as an error of the document, and overflows the stack on the rest. */
export function parseAtAnyDepth(text: string, options: Parameters<typeof parseDocument>[1]): Document.Parsed {
  try {
    return parseDocument(text, { ...options, prettyErrors: false });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const empty = parseDocument("");
    empty.errors.push(new YAMLParseError([0, 0], "RESOURCE_EXHAUSTION", error.message));
    return empty;
  }
}

export function parseLikePython(
  text: string,
  customTags: (tags: Tags) => Tags = (tags) => tags,
): { document: Document.Parsed; error?: YAMLError } {
  const document = parseAtAnyDepth(text, {
    version: "1.1",
    customTags,
    uniqueKeys: false,
    keepSourceTokens: true,
    logLevel: "error",
  });
  const error =
    document.errors.find(({ message }) => !message.startsWith("Comments must be separated")) ??
    document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (error?.code === "RESOURCE_EXHAUSTION") error.message = "it is nested too deeply";
  return { document, error };
}

/** PyYAML lets a bracket or a quote go on in any column. A space for the line break says the same, at the same offsets. */
function parseJoining(text: string): ReturnType<typeof parseLikePython> {
  const first = parseLikePython(text, asPython);
  let [joined, latest] = [text, first];
  for (let spent = 0; latest.error && UNDER_INDENTED.test(latest.error.message); spent += text.length) {
    const [offset] = latest.error.pos;
    const end = joined.indexOf("\n", joined[offset - 1] === "\n" ? offset - 1 : offset);
    const line = joined.slice(joined.lastIndexOf("\n", end - 1) + 1, end);
    if (end < 0 || line.includes("#") || spent > MOST_REPARSED) break;
    joined = `${joined.slice(0, end).replace(/\r$/, " ")} ${joined.slice(end + 1)}`;
    latest = parseLikePython(joined, asPython);
  }
  return latest.error ? first : latest;
}

export function isImpossibleDate(source: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(source) && !new Date(source).toJSON()?.startsWith(source);
}

/** What the library lets pass, or reports with no place, and PyYAML refuses. */
function refusedByPython(document: Document.Parsed, text: string): Unreadable | undefined {
  const found: Unreadable[] = [];
  const anchors = new Set<string>();
  const tabs = new Set(
    [...text.matchAll(/^(?: *- *)?\t/gm)].map(({ index, 0: start }) => index + start.length - 1),
  );
  const note = (node: Node, problem: string): void =>
    void found.push({ offset: node.range?.[0] ?? 0, problem });
  visit(document, {
    Alias(_, alias) {
      if (!anchors.has(alias.source)) note(alias, `*${alias.source} refers to no anchor.`);
    },
    Value(role, node) {
      const isPlain = isScalar(node) && node.type === "PLAIN";
      if (role === "key" && isCollection(node)) note(node, "a list or a mapping stands where a key belongs.");
      if (isPlain && role !== "key" && /^(?:=|<<)$/.test(node.source!))
        note(node, `${node.source} needs quotes.`);
      if (isPlain && isImpossibleDate(node.source!)) note(node, `${node.source} is no date.`);
      if (node.anchor && anchors.has(node.anchor)) note(node, `the anchor &${node.anchor} is set twice.`);
      if (node.anchor) anchors.add(node.anchor);
      // Inside a quote, a block of text or a bracket, a tab may start a line.
      if (tabs.size > 0 && node.range && (isCollection(node) ? node.flow : !isPlain))
        for (let offset = node.range[0]; offset < node.range[1]; offset++) tabs.delete(offset);
    },
  });
  const [offset] = tabs;
  return (
    found[0] ?? (offset === undefined ? undefined : { offset, problem: "a tab stands where spaces belong." })
  );
}

/** The library puts an open quote's error where it gave up, which may be the end of the file. */
function placeOf({ message, pos: [offset] }: YAMLError, document: Document.Parsed): number {
  let place = offset;
  if (!message.startsWith("Missing closing")) return place;
  visit(document, {
    Scalar(_, { range }) {
      if (range?.[1] === offset) place = Math.min(place, range[0]);
    },
  });
  return place;
}

export function parseAsPython(text: string): Document.Parsed | Unreadable {
  const offset = text.search(/[^\t\n\r\x20-\x7e\x85\xa0-\ufffd]/);
  if (offset >= 0) return { offset, problem: "it holds a control character." };
  const { document, error } = parseJoining(text);
  if (!error) return refusedByPython(document, text) ?? document;
  const cause = error.code === "MULTIPLE_DOCS" ? "a second document starts here" : error.message;
  return { offset: placeOf(error, document), problem: `this is not YAML that Hermes can read (${cause}).` };
}
