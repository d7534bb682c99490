export { DELETE } from "../../agent/token/route";
