import { join } from "node:path";
import type { Command } from "commander";
import { z } from "zod";
import { PUBLIC_ROUTES } from "@/app/api/v1/routes";
import { createProgram } from "@/cli/program";

/** What a program can count on from one command or route. Each list is of names, with spaces between them. */
interface Offer {
  takes: string;
  requires: string;
  gives: string;
}

export type Interface = Record<string, Offer>;

type Schema = z.core.JSONSchema.JSONSchema;

export const RELEASED_INTERFACE = join(import.meta.dirname, "interface.json");

const joined = (names: string[]): string => [...new Set(names)].sort().join(" ");

/** Nested fields too, as `items.id`. */
function fieldsOf(schema: Schema, prefix = ""): string[] {
  const inner = [schema.items, ...(schema.anyOf ?? []), ...(schema.oneOf ?? []), ...(schema.allOf ?? [])];
  return [
    ...inner.flatMap((part) => (part ? fieldsOf(part as Schema, prefix) : [])),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
      prefix + name,
      ...fieldsOf(field as Schema, `${prefix}${name}.`),
    ]),
  ];
}

function routes(): [string, Offer][] {
  const describe = (schema?: z.ZodType): Schema =>
    schema ? z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) : {};
  return PUBLIC_ROUTES.map(({ method, path, parameters = [], body, reply }) => [
    `${method.toUpperCase()} ${path}`,
    {
      takes: joined([...parameters.map(({ name }) => name), ...fieldsOf(describe(body))]),
      requires: joined(describe(body).required ?? []),
      gives: joined(fieldsOf(describe(reply))),
    },
  ]);
}

function commands(command: Command, name = command.name()): [string, Offer][] {
  const places = command.registeredArguments.map(({ required }, index) => ({
    name: `$${index + 1}`,
    required,
  }));
  const flags = command.options.flatMap(({ long, short, mandatory }) =>
    [long, short].flatMap((flag) => (flag ? [{ name: flag, required: mandatory }] : [])),
  );
  const inputs = [...places, ...flags];
  const offer = {
    takes: joined(inputs.map((input) => input.name)),
    requires: joined(inputs.filter(({ required }) => required).map((input) => input.name)),
    gives: "",
  };
  const listed = command.createHelp().visibleCommands(command);
  const offered = command.commands.filter((sub) => listed.includes(sub));
  return [[name, offer], ...offered.flatMap((sub) => commands(sub, `${name} ${sub.name()}`))];
}

export function presentInterface(): Interface {
  return Object.fromEntries([...commands(createProgram()), ...routes()]);
}

/** The ways in which a program written against `released` could fail against `present`. */
export function breaks(released: Interface, present: Interface): string[] {
  const onlyIn = (one: string, other: string): string[] =>
    one.split(" ").filter((name) => name && !other.split(" ").includes(name));
  return Object.entries(released).flatMap(([name, was]) => {
    const now = present[name];
    if (!now) return [`${name} is gone`];
    return [
      ...onlyIn(was.takes, now.takes).map((field) => `${name} no longer takes ${field}`),
      ...onlyIn(was.gives, now.gives).map((field) => `${name} no longer gives ${field}`),
      ...onlyIn(now.requires, was.requires).map((field) => `${name} now requires ${field}`),
    ];
  });
}
