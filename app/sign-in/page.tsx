import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { queryOf, type PageProps } from "@/app/_server/search-params";
import { currentClaims, currentPerson } from "@/app/_server/session";
import { Frame } from "@/components/entry/frame";
import { DemoSignIns, SignInForm } from "@/components/entry/sign-in-form";
import { SignOnButton } from "@/components/entry/sign-on-button";
import { SignOutButton } from "@/components/entry/sign-out-button";
import { buttonClass } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { signOnTrouble } from "@/lib/core/people/sign-on";
import { sessionOwner } from "@/lib/features/people/sessions";
import { config } from "@/lib/services/config";
import { signOnSettings } from "@/lib/services/sign-on-settings";

export const metadata: Metadata = { title: "Sign in" };

/** Only a path on this console, so that a crafted link cannot send someone elsewhere after signing in. */
function localPath(next: string = "/"): string {
  return /^\/[\w/-]*(\?[\w=&%+.*-]*)?$/.test(next) && !next.startsWith("//") ? next : "/";
}

export default async function SignInPage(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props);
  // After a failed sign-on, next-auth gives the way back as a whole address.
  const next = localPath(query.next ?? query.callbackUrl?.replace(config.publicUrl, ""));
  if (await currentPerson()) redirect(next);
  if (await sessionOwner(await currentClaims())) {
    return (
      <Frame
        title="Waiting for an admin"
        lead="This console was restored from a backup. No agent can act, and only admins can get in, until one of them has confirmed who has access."
      >
        <div className="flex gap-2">
          <a href={next} className={buttonClass({ look: "solid", size: "small" })}>
            Try again
          </a>
          <SignOutButton />
        </div>
      </Frame>
    );
  }
  const label = signOnSettings()?.label;
  const signOn = label && (
    <>
      <ErrorNotice message={query.error && signOnTrouble(query.error)} />
      <SignOnButton label={label} next={next} publicUrl={config.publicUrl} />
    </>
  );
  if (config.demo) {
    return (
      <Frame title="Try the demo" lead="The agent is simulated and runs no command. Choose a role.">
        <DemoSignIns next={next} />
        {signOn}
        <details>
          <summary className="py-1 text-muted">Sign in as someone you invited</summary>
          <div className="pt-3">
            <SignInForm next={next} />
          </div>
        </details>
      </Frame>
    );
  }
  return (
    <Frame title="Sign in" lead={next.startsWith("/actions/") && "Then you go straight to the action."}>
      {signOn}
      {signOn && (
        <p className="flex items-center gap-3 text-xs text-muted before:grow before:border-t after:grow after:border-t">
          or with a password
        </p>
      )}
      <SignInForm next={next} look={signOn ? "plain" : "solid"} />
      <p className="text-xs text-muted">
        No account, or no password? Ask an admin for a link. The first admin’s link is printed where the
        console starts, and an admin who is locked out runs <code>countersign password reset EMAIL</code>{" "}
        there.
      </p>
    </Frame>
  );
}
