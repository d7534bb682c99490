import { derive } from "../../../shell/data";
import type { Programs } from "../program";

export const MACOS: Programs = {
  osascript: {
    behaviour(call) {
      for (const arg of call.args) {
        for (const [, script] of arg.value.matchAll(/do shell script "([^"]{0,2000})"/g))
          call.runs(derive(arg, script!));
      }
    },
  },
};
