export { shellShape } from "./shape";
export { Walk } from "./walk";
