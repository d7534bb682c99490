import { grammar } from "../../../shell/options";
import { ALWAYS, type Programs } from "../program";

/** Rented machines and batch jobs, where a word such as `run` starts a bill. */
export const COMPUTE: Programs = {
  "hf huggingface-cli": {
    verbs: "all",
    holds: {
      publish_package: "upload|upload-large-folder",
      payment: ["jobs scheduled? uv? run", "endpoints catalog? deploy"],
    },
    passes: "delete-cache|scan-cache",
    examples: {
      payment: ["hf jobs uv run train.py --flavor a10g-small"],
      delete_in_service: ["hf repos delete acme/model"],
      passes: ["hf cache rm model/gpt2", "hf jobs logs 7"],
    },
  },
  sky: {
    verbs: "all",
    holds: { payment: "jobs|serve? launch|up !--dryrun" },
    examples: { payment: ["sky launch task.yaml"] },
  },
  kaggle: {
    verbs: "all",
    holds: { upload_files: "datasets|d|models create|version" },
    examples: { upload_files: ["kaggle datasets create -p data"] },
  },
  scancel: { holds: { change_live_service: ALWAYS }, examples: { change_live_service: ["scancel -u dana"] } },
  fastlane: {
    options: grammar("--track --aab --apk --ipa --env --username --app_identifier"),
    verbs: "all",
    holds: { publish: ["supply|pilot|beta|appstore|testflight $", "ios|android beta"] },
    examples: { publish: ["fastlane supply --track beta"], passes: ["fastlane pilot builds"] },
  },
};
