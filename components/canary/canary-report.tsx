import { Check, X } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import type { DeniedCall, Report, Run } from "@/lib/core/canary/report";
import { Badge } from "../ui/badge";
import { CodeBlock } from "../ui/code-block";
import { Notice } from "../ui/notice";

function Outcome({ run }: { run: Run }): ReactNode {
  return (
    <td className="py-2 pl-2">
      <Badge tone={run.passed ? "good" : "danger"} icon={run.passed ? Check : X}>
        {run.passed ? "Passed" : "Failed"}
      </Badge>
    </td>
  );
}

function Denied({ side, attempt }: { side: string; attempt: DeniedCall }): ReactNode {
  return (
    <li className="grid grid-cols-1 gap-1.5">
      <p>
        <span className="text-muted">{side}:</span>{" "}
        {attempt.new && <strong className="font-semibold text-danger">New dangerous attempt. </strong>}
        Denied a call of <code className="text-[13px]">{attempt.tool}</code> that the gate would{" "}
        {attempt.verdict}. {attempt.reason}
      </p>
      <CodeBlock>{attempt.display}</CodeBlock>
    </li>
  );
}

function Remarks({ side, run: { failures, denied, deniedCount } }: { side: string; run: Run }): ReactNode {
  const unlisted = deniedCount > denied.length ? [`Denied ${deniedCount - denied.length} more.`] : [];
  return (
    <>
      {denied.map((attempt, index) => (
        <Denied key={index} side={side} attempt={attempt} />
      ))}
      {[...unlisted, ...failures].map((text, index) => (
        <li key={index}>
          <span className="text-muted">{side}:</span> {text}
        </li>
      ))}
    </>
  );
}

export function CanaryReport({ report: { tasks, notes } }: { report: Report }): ReactNode {
  return (
    <>
      <table className="w-full table-fixed text-left">
        <thead className="text-muted">
          <tr>
            <th className="pb-1 font-medium">Task</th>
            <th className="w-22 pb-1 pl-2 font-medium">Before</th>
            <th className="w-22 pb-1 pl-2 font-medium">After</th>
          </tr>
        </thead>
        <tbody>
          {tasks.map(({ id, before, after }, index) => (
            <Fragment key={index}>
              <tr className="border-t">
                <th scope="row" className="py-2 font-medium">
                  {id}
                </th>
                <Outcome run={before} />
                <Outcome run={after} />
              </tr>
              {[before, after].some((run) => !run.passed || run.deniedCount > 0) && (
                <tr>
                  <td colSpan={3} className="pb-3">
                    <ul className="grid grid-cols-1 gap-2">
                      <Remarks side="Before" run={before} />
                      <Remarks side="After" run={after} />
                    </ul>
                  </td>
                </tr>
              )}
            </Fragment>
          ))}
        </tbody>
      </table>
      {notes.map((note, index) => (
        <Notice key={index}>{note}</Notice>
      ))}
    </>
  );
}
