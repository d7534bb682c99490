import type { ComponentProps, ReactNode } from "react";
import { Button } from "../ui/button";
import { ErrorNotice } from "../ui/notice";

interface Props extends ComponentProps<typeof Button> {
  act: { pending: boolean; error: string | undefined };
  label: ReactNode;
}

/** The button that ends a form or a sheet, under the reason why it last failed. With no `onClick`, it submits. */
export function ActButton({ act, label, disabled, ...given }: Props): ReactNode {
  const props = { look: "solid", size: "thumb", ...given } as const;
  return (
    <>
      <ErrorNotice message={act.error} />
      <Button type={props.onClick ? "button" : "submit"} disabled={act.pending || disabled} {...props}>
        {label}
      </Button>
    </>
  );
}
