export { coverageOf } from "./covers";
export { repairList, replaceEntry } from "./edit";
export { type ReviewedEntry, reviewEntries } from "./entries";
export { explainCommand, type Explanation } from "./explain";
export { entriesOf } from "./lists";
export { requireNarrower } from "./narrow";
export { bySeverity } from "./probes";
export type { Rating } from "./rate";
export { type ListName, LISTS, reviewLists, reviewListsIn } from "./review";
