/**
 * For processes that live a few seconds, where V8's optimising compilers cost a third of the processor time and never
 * pay it back. The test runners name these in TEST_NODE_FLAGS; benchmarks do not.
 */
export const SHORT_LIVED_FLAGS = ["--liftoff-only", "--no-opt", "--min-semi-space-size=16"];
