/** An action that a person rejected a short while ago, and has not lifted. */
export interface Rejection {
  id: string;
  /** The new call is the very same one. */
  identical: boolean;
  subjects: string[];
  headline: string;
  by: string;
  reason: string | null;
}

/** The subject itself, then the same in each folder above its path. */
function* lineage(subject: string): Generator<string> {
  yield subject;
  const start = subject.indexOf("path:/");
  if (start < 0) return;
  for (
    let end = subject.lastIndexOf("/");
    end > start + "path:".length;
    end = subject.lastIndexOf("/", end - 1)
  ) {
    yield subject.slice(0, end);
  }
}

function anyWithin(inner: readonly string[], outer: readonly string[]): boolean {
  const known = new Set(outer);
  // Only these lengths can match, which spares hashing every folder of a very deep path.
  const lengths = new Set(outer.map((subject) => subject.length));
  for (const subject of inner) {
    for (const ancestor of lineage(subject))
      if (lengths.has(ancestor.length) && known.has(ancestor)) return true;
  }
  return false;
}

/** A folder and what it holds are one subject, or a rejected delete could return file by file. */
export function relatedRejection(
  subjects: readonly string[],
  rejections: readonly Rejection[],
): Rejection | undefined {
  return rejections.find(
    (rejected) => anyWithin(subjects, rejected.subjects) || anyWithin(rejected.subjects, subjects),
  );
}
