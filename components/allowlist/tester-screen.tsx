"use client";

import { FlaskConical } from "lucide-react";
import type { ChangeEvent, ReactNode } from "react";
import { tryCommand } from "@/app/_actions/allowlist";
import type { CallContext } from "@/lib/core/risk/types";
import type { ProfileRow } from "@/lib/profiles/list-hosts";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { CodeField, Field, Form, Options, SelectField } from "../ui/form";
import { ErrorNotice } from "../ui/notice";
import { Empty } from "../ui/page";
import { AllowlistHeader } from "./allowlist-header";
import { TestResult } from "./test-result";

const CONTEXTS: Record<CallContext, string> = {
  interactive: "A person is present",
  cron: "Scheduled job",
  single_query: "Single query",
  unattended: "Webhook or API run",
};

/** The command stays out of the address, since it may hold a secret. */
function keepInAddress(name: string): (event: ChangeEvent<HTMLSelectElement>) => void {
  return ({ target }) => {
    const url = new URL(location.href);
    url.searchParams.set(name, target.value);
    history.replaceState(null, "", url);
  };
}

interface Props {
  profiles: ProfileRow[];
  profile?: string;
  context?: string;
}

export function TesterScreen({ profiles, profile, context }: Props): ReactNode {
  const testing = useAct(tryCommand);
  return (
    <>
      <AllowlistHeader view="tester" />
      {/* A result never stays beside a command that it is not about. */}
      <div onChange={testing.reset}>
        <Form
          onSubmit={(fields) => testing.run({ ...fields, command: fields.command?.replaceAll("\r\n", "\n") })}
        >
          <CodeField
            label="Command"
            name="command"
            required
            dir="ltr"
            placeholder="git push -f origin main"
          />
          <div className="grid items-end gap-3 lg:grid-cols-[1fr_1fr_1fr_auto]">
            {profiles.length > 0 && (
              <SelectField
                label="Agent"
                name="profileId"
                defaultValue={profile}
                onChange={keepInAddress("profile")}
              >
                <Options of={profiles.map(({ id, agent }) => [id, agent])} />
              </SelectField>
            )}
            <SelectField
              label="Context"
              name="context"
              defaultValue={context}
              onChange={keepInAddress("context")}
            >
              <Options of={Object.entries(CONTEXTS)} />
            </SelectField>
            <Field
              label="Folder (optional)"
              name="cwd"
              placeholder="/srv/app"
              autoCapitalize="none"
              spellCheck={false}
            />
            <Button type="submit" look="solid" disabled={testing.pending}>
              {testing.pending ? "Testing…" : "Test"}
            </Button>
          </div>
        </Form>
      </div>
      <div aria-live="polite" className="mt-6 grid grid-cols-1 gap-3">
        <ErrorNotice message={testing.error} />
        {testing.value && <TestResult result={testing.value} />}
        {!testing.value && !testing.error && (
          <Empty icon={FlaskConical} title="Paste a command">
            <p>
              See this gate’s verdict, and which allowlist entries and deny globs match it in Hermes. Nothing
              is run or recorded.
            </p>
          </Empty>
        )}
      </div>
    </>
  );
}
