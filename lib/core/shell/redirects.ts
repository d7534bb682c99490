import type { Redirection } from "unbash";
import { type Arg, type Data, isKnown, NOTHING, type Range, UNKNOWN } from "./data";
import { expandHereDoc, expandSingle, expandWord } from "./expand";
import type { Machine } from "./machine";
import type { Frame } from "./step";

/** Runs `body` with its input and output redirected, and returns what still reaches standard output. */
export function withRedirects(
  machine: Machine,
  redirects: readonly Redirection[],
  frame: Frame,
  range: Range,
  body: (frame: Frame) => Data,
  printsNothing = false,
): Data {
  if (redirects.length === 0) return body(frame);
  machine.spend(2 * redirects.length);
  let { stdin } = frame;
  const files: { target: Arg; appends: boolean }[] = [];
  const readers: (() => void)[] = [];
  let output = NOTHING;
  let isDiverted = false;

  for (const redirect of redirects) {
    if (redirect.type === "HereDoc") stdin = expandHereDoc(machine, redirect, frame);
    else if (!redirect.target) continue;
    else if (redirect.type === "HereString") stdin = expandSingle(machine, redirect.target, frame);
    else if (redirect.target.text.startsWith(">(")) {
      const word = redirect.target;
      readers.push(() => expandWord(machine, word, { ...frame, stdin: output }));
    } else {
      const { operator, descriptor } = redirect;
      const site = machine.site(frame, range);
      for (const target of expandWord(machine, redirect.target, frame)) {
        const isStandardOutput = descriptor?.type !== "FileDescriptor" || descriptor.value === 1;
        if (operator.endsWith("&") && /^(?:\d+-?|-)$/.test(target.value)) {
          isDiverted ||=
            operator === ">&" && isStandardOutput && target.value === "2" && frame.follows === true;
          continue;
        }
        if (frame.isDormant && !isKnown(target.value)) continue;
        if (operator === "<" || operator === "<&") {
          const origin = machine.observer.redirect("read", target, site);
          const known = machine.recall(target);
          const unread = known ? undefined : machine.disk.contents(target, site)?.unread;
          stdin = known ?? { value: UNKNOWN, origin, range: target.range, file: true, unread };
          continue;
        }
        const appends = operator.endsWith(">>");
        machine.observer.redirect(appends ? "append" : printsNothing ? "empty" : "write", target, site);
        if (isStandardOutput && !/^\/dev\/(?:stdout|fd\/1)$/.test(target.value))
          files.push({ target, appends });
      }
    }
  }

  output = body(stdin === frame.stdin ? frame : { ...frame, stdin });
  for (const read of readers) read();
  for (const { target, appends } of files) {
    if (target.value === "/dev/null") continue;
    machine.remember(target.value, output, appends);
  }
  return files.length > 0 || (isDiverted && frame.captured) ? NOTHING : output;
}
