/** V8 starts with little room for new objects, and spends a short process's life collecting them. */
export const ROOMY_HEAP = "--min-semi-space-size=16";

/**
 * For consoles that live a few seconds, where V8's optimising compilers cost a third of the processor time and never
 * pay it back, and which can do with few collections. The test runners name these in TEST_NODE_FLAGS; benchmarks do not.
 */
export const SHORT_LIVED_FLAGS = [
  "--liftoff-only",
  "--no-opt",
  "--min-semi-space-size=64",
  "--max-semi-space-size=64",
  "--initial-old-space-size=512",
];
