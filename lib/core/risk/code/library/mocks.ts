// Mocks, under which a call does not reach what it names.
import type { Handler, Library, ScriptCall } from "../evaluate/call";
import { isExact, native, opaque, record, type Value } from "../evaluate/values";

/** Whether a mock takes this call. */
export type Mock = (call: ScriptCall) => boolean;

/** It lasts for a `with` block, or for the function that it decorates. */
function mocking(mock: Mock, subject?: Value): Value {
  if (subject?.closure) return { ...subject, mocks: [...(subject.mocks ?? []), mock] };
  const enter = native(({ run }) => {
    run.mocks = [...run.mocks, mock];
    return { ...record([], true), name: "mock" };
  });
  return {
    ...record([["__enter__", enter]], true),
    native: ({ first }) => (first.closure ? mocking(mock, first) : first),
  };
}

const patch: Handler = (call) => {
  const target =
    call.method === "object" ? `${call.first.name}.${call.positional[1]?.value}` : call.first.value;
  if (call.arg(-1, "wraps")) return undefined;
  // A name that was imported by itself still stands for the real thing.
  return mocking(({ name, written }) => !written && `.${target}`.endsWith(`.${name}`));
};

/** These answer for a whole library, however it was imported. */
const intercepting =
  (library: RegExp): Handler =>
  ({ first, args }) =>
    args.named?.has("real_http") ? undefined : mocking(({ name }) => library.test(name), first);

const nock: Handler = ({ first: site, run }) => {
  const takes: Mock = ({ name, first }) =>
    /^(?:axios|got|fetch|https?)\b/.test(name) && first.value.startsWith(site.value);
  if (isExact(site)) run.mocks = [...run.mocks, takes];
  return opaque(0, "mock");
};

export const MOCKS: Library = [
  [/^(?:unittest\.)?mock$/, { patch }],
  [/^(?:unittest\.)?mock\.patch$/, { object: patch }],
  [/^moto$/, { "*": intercepting(/^boto3\./) }],
  [/^(?:responses|requests_mock)$/, { "activate RequestsMock Mocker mock": intercepting(/^requests\./) }],
  [/^$/, { nock }],
  [/^respx$/, { mock: intercepting(/^httpx\./) }],
];
