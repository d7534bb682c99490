function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i += 1) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j += 1) {
      next.push(Math.min((row[j] ?? 0) + (a[i] === b[j] ? 0 : 1), (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** A sentence that offers the nearest of the known words, or all of them when none is near. */
export function suggest(word: string, known: readonly string[]): string {
  const typed = word.slice(0, 40).toLowerCase();
  const [nearest] = known
    .map((candidate) => ({ candidate, distance: editDistance(typed, candidate) }))
    .filter(
      ({ candidate, distance }) =>
        distance <= 2 || candidate.startsWith(typed) || typed.startsWith(candidate),
    )
    .sort((a, b) => a.distance - b.distance);
  return nearest ? `Did you mean ${nearest.candidate}?` : `Use one of: ${known.join(", ")}.`;
}
