import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { queryOf, type PageProps } from "@/app/_server/search-params";
import { currentPerson } from "@/app/_server/session";
import { Frame } from "@/components/entry/frame";
import { DemoSignIns, SignInForm } from "@/components/entry/sign-in-form";
import { config } from "@/lib/services/config";

export const metadata: Metadata = { title: "Sign in" };

/** Only a path on this console, so that a crafted link cannot send someone elsewhere after signing in. */
function localPath(next: string = "/"): string {
  return /^\/[\w/-]*(\?[\w=&%+.*-]*)?$/.test(next) && !next.startsWith("//") ? next : "/";
}

export default async function SignInPage(props: PageProps): Promise<ReactNode> {
  const next = localPath((await queryOf(props)).next);
  if (await currentPerson()) redirect(next);
  if (config.demo) {
    return (
      <Frame title="Try the demo" lead="The agent is simulated and nothing really runs. Choose a role.">
        <DemoSignIns next={next} />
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
      <SignInForm next={next} />
      <p className="text-xs text-muted">
        No account, or no password? Ask an admin for a link. The first admin’s link is printed where the
        console starts, and an admin who is locked out runs <code>countersign password reset EMAIL</code>{" "}
        there.
      </p>
    </Frame>
  );
}
