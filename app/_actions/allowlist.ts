"use server";

import { personAction } from "@/app/_server/attempt";
import { editConfigList, type ListEdit, previewListEdit } from "@/lib/features/allowlist/edit";
import { keepEntry } from "@/lib/features/allowlist/keep";
import { testCommand } from "@/lib/features/allowlist/test-command";

export const previewEdit = personAction((person, edit: ListEdit) => previewListEdit(person, edit));

export const applyEdit = personAction((person, edit: ListEdit, version: string) =>
  editConfigList(person, edit, version),
);

export const keep = personAction(keepEntry);

export const tryCommand = personAction(testCommand);
