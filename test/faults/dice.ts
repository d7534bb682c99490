import { hash } from "node:crypto";

/** Each draw depends on the seed and its own name alone, so the order in which processes answer changes none. */
export class Dice {
  constructor(private readonly name: string | number) {}

  for(part: string | number): Dice {
    return new Dice(`${this.name}/${part}`);
  }

  below(what: string, limit: number): number {
    return hash("sha256", `${this.name}/${what}`, "buffer").readUInt32BE() % limit;
  }

  /** An option that is listed twice is twice as likely. */
  pick<const T>(what: string, options: readonly T[]): T {
    return options[this.below(what, options.length)]!;
  }

  shuffled<T>(options: readonly T[]): T[] {
    const ranked = options.map((option, index) => ({ option, rank: this.below(`rank ${index}`, 2 ** 32) }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ option }) => option);
  }
}
