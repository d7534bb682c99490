import { type Data, isSure } from "../data";
import { grammar, Options } from "../options";
import type { Step } from "../step";

const GETOPT = grammar("-o --options -l --long --longoptions -n --name", { ordered: true });

export const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** What `getopt` prints for `eval set --`: each option and value as a word, then `--` and the operands. */
export function getopt({ args }: Step): Data | undefined {
  const own = new Options(args, GETOPT);
  const letters = own.value("-o", "--options")?.value;
  if (letters === undefined || !args.every(isSure) || letters.includes("::")) return undefined;
  const long = own.values("-l", "--long", "--longoptions").flatMap(({ value }) => value.split(/[,\s]+/));
  const valued = [
    ...(letters.match(/\w(?=:)/g) ?? []).map((letter) => `-${letter}`),
    ...long.filter((name) => /\w:$/.test(name)).map((name) => `--${name.slice(0, -1)}`),
  ];
  const options = new Options(own.operands, grammar(valued.join(" ")));
  const given = options.names().flatMap((name) => {
    const values = options.values(name);
    return values.length > 0 ? values.flatMap(({ value }) => [name, value]) : name;
  });
  const words = [...given, "--", ...options.operands.map(({ value }) => value)];
  return { value: `${words.map(quoted).join(" ")}\n`, origin: 0 };
}
