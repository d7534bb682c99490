/** V8 starts with little room for new objects, and spends a short process's life collecting them. */
export const ROOMY_HEAP = "--min-semi-space-size=16";

/**
 * For consoles that live a few seconds, where V8's optimising compilers cost a third of the processor time and never
 * pay it back. The test runners name these in TEST_NODE_FLAGS; benchmarks do not.
 */
export const SHORT_LIVED_FLAGS = ["--liftoff-only", "--no-opt", ROOMY_HEAP];
