// The steps of a quarantine that edit config.yaml.
import { parseConfig, settingAt, type Settings } from "../hermes/config";
import { type EditRecord, recordEdit, undoEdits } from "../hermes/config-undo";
import { writeGates } from "../hermes/gate-settings";
import { disabledSkills, setSkillDisabled } from "../hermes/posture/disabled-skills";

const DISABLED = ["skills", "disabled"];

export interface Setting {
  kind: string;
  /** A skill's name, or for a write gate `skills` or `memory`. */
  target: string;
}

export interface SettingUndo {
  edit?: EditRecord;
}

export function isSet(settings: Settings, { kind, target }: Setting): boolean {
  if (kind === "disable_skill") return disabledSkills(settings).includes(target);
  return writeGates(settings)[target === "skills" ? "skills" : "memory"];
}

export function withSetting(source: string, { kind, target }: Setting): { text: string; undo: SettingUndo } {
  const isSkill = kind === "disable_skill";
  if (isSkill && typeof settingAt(parseConfig(source).settings, DISABLED) === "string")
    return { text: setSkillDisabled(source, target, true), undo: {} };
  const { text, record } = recordEdit(
    source,
    isSkill
      ? { op: "add", path: DISABLED, value: target }
      : { op: "set", path: [target, "write_approval"], value: true },
  );
  return { text, undo: { edit: record } };
}

/** Later edits stay, and with none the file is again byte for byte as it was. */
export function withoutSetting(source: string, { kind, target }: Setting, { edit }: SettingUndo): string {
  const text = undoEdits(source, edit ? [edit] : []);
  return kind === "disable_skill" ? setSkillDisabled(text, target, false) : text;
}
