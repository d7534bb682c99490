import type { Dialect, Secret } from "./values";

const KEY_HEADER =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\s+(?:Proc-Type|DEK-Info|Version): [\w,. -]{1,80})*/g;
const KEY_LINE =
  /(?:\s|\\{1,2}[nr]){1,80}([A-Za-z\d+/=]+)(?=[\r\n"']|\\{1,2}[nr]| -----END| [A-Za-z\d+/=]{4}|$)/y;

/** Masks line by line, and only base64, so that nothing else can shelter between a key's markers. */
function findAfterHeaders(text: string, found: Secret[]): void {
  for (const header of text.matchAll(KEY_HEADER)) {
    KEY_LINE.lastIndex = header.index + header[0].length;
    for (let line = KEY_LINE.exec(text); line; line = KEY_LINE.exec(text)) {
      const body = line[1] ?? "";
      const end = KEY_LINE.lastIndex;
      const isLast = /^(?:\s|\\{1,2}[nr])*(?:-----END|=\w)/.test(text.slice(end, end + 40));
      if (body.length < 16 && !isLast) break;
      found.push({ start: end - body.length, end });
    }
  }
}

const LINE_BREAK = /\r?\n|(?:\\{1,2}r)?\\{1,2}n/g;
const MARKER = /-----(BEGIN|END) ([A-Z\d ]{1,50})-----/;
const BASE64 = /[A-Za-z\d+/=]/;
/** What may follow a key's line: the end of a string in code, or `cat -A`'s dollar. */
const TRAILER = /[\s"'`,;+\\$.)]/;
/** PEM wraps its lines at 64 characters and OpenSSH at 70. A diff's plus reads as one more. */
const FULL_WIDTH = /^(?=.*[a-z])(?=.*[A-Z])\+?(?:.{64}|.{70})$/;

/** The base64 that ends a line, whatever stands before it: a line number, a file's name or a diff's sign. */
function lastRun(text: string, from: number, to: number): Secret {
  let end = to;
  while (
    end > from &&
    TRAILER.test(text[end - 1]!) &&
    !(text[end - 1] === "+" && BASE64.test(text[end - 2] ?? ""))
  )
    end -= 1;
  let start = end;
  while (start > from && BASE64.test(text[start - 1]!)) start -= 1;
  return { start, end };
}

/** Finds the runs of base64 lines that touch a private key's marker, and in a result also those that touch none. */
function findBodies(text: string, isResult: boolean, found: Secret[]): void {
  let body: Secret[] = [];
  let opened: string | undefined;
  let fullLines = 0;
  let gutter = 0;
  const close = (closed?: string): void => {
    const kind = opened ?? closed;
    if (kind ? kind.includes("PRIVATE KEY") : isResult && fullLines >= 2)
      for (const run of body) found.push(run);
    [body, opened, fullLines] = [[], undefined, 0];
  };

  for (let from = 0; from <= text.length;) {
    LINE_BREAK.lastIndex = from;
    const lineBreak = LINE_BREAK.exec(text);
    const to = lineBreak?.index ?? text.length;
    const line = text.slice(from, to);
    const marker = line.includes("-----") ? MARKER.exec(line) : null;
    const run = lastRun(text, from, to);
    const base64 = text.slice(run.start, run.end);
    const isFull = base64.length >= 16 && /[A-Z]/.test(base64);
    const isLast =
      body.length > 0 && Math.abs(run.start - from - gutter) <= 1 && /^\+?(?:.{4})+$|=$/.test(base64);
    const isCut =
      isResult && run.start === from && base64.length >= 6 && /[a-z][A-Z\d]|[A-Z]{2}/.test(base64);
    if (marker) {
      close(marker[1] === "END" ? marker[2] : undefined);
      if (marker[1] === "BEGIN" && !line.includes("-----END")) opened = marker[2];
    } else if (/Private-(?:Lines|MAC): /.test(line)) {
      close();
      if (line.includes("Private-Lines")) opened = "PUTTY PRIVATE KEY";
    } else if (/(?:Proc-Type|DEK-Info|Version|Comment): /.test(line) && body.length === 0) {
      // An encrypted key's headers come before its body.
    } else if (isFull || isLast || isCut) {
      // A diff's plus stays readable.
      body.push({
        start: run.start + Number(base64.startsWith("+") && base64.length % 2 === 1),
        end: run.end,
      });
      fullLines += Number(base64.length < 72 && FULL_WIDTH.test(base64));
      gutter = run.start - from;
    } else if (/[A-Za-z]{2}/.test(line.slice(line.lastIndexOf(":") + 1))) close();
    from = lineBreak ? LINE_BREAK.lastIndex : Infinity;
  }
  close();
}

const LONG_LINE = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{64}/;

export function findPrivateKeys(text: string, dialect: Dialect, found: Secret[]): void {
  const isMarked = text.includes("PRIVATE KEY") || text.includes("Private-Lines: ");
  if (isMarked) findAfterHeaders(text, found);
  if (isMarked || (dialect === "result" && LONG_LINE.test(text)))
    findBodies(text, dialect === "result", found);
}
