import clsx from "clsx";
import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { buttonClass, type ButtonStyle } from "./button";

type Props = ComponentProps<typeof NextLink>;

/** Never prefetched: every page is rendered on request, and a list can hold hundreds of links. */
export function Link(props: Props): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}

export function TextLink(props: Props): ReactNode {
  return <Link {...props} className="link" />;
}

export function ButtonLink({ look, size, className, ...props }: ButtonStyle & Props): ReactNode {
  return <Link {...props} className={clsx(buttonClass({ look, size }), className)} />;
}
