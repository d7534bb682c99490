import { signIn } from "next-auth/react";
import { useState } from "react";

interface Entering {
  /** `prepare` runs first, and gives the fields to sign in with or throws the reason not to. */
  enter: (
    provider: "password" | "demo",
    prepare: () => Promise<Record<string, string>> | Record<string, string>,
  ) => Promise<void>;
  pending: boolean;
  error: string | undefined;
}

const NO_ANSWER = "The console did not answer. Try again.";

export function useSignIn(next: string): Entering {
  const [state, setState] = useState<{ pending: boolean; error?: string }>({ pending: false });
  return {
    pending: state.pending,
    error: state.error,
    async enter(provider, prepare) {
      setState({ pending: true });
      try {
        const result = await signIn(provider, { ...(await prepare()), redirect: false, callbackUrl: "/" });
        if (!result?.ok || result.error) throw new Error(result?.error ?? NO_ANSWER);
        location.replace(next);
      } catch (error) {
        // A failed fetch is a TypeError, with a message that helps nobody.
        setState({
          pending: false,
          error: error instanceof Error && error.name === "Error" ? error.message : NO_ANSWER,
        });
      }
    },
  };
}
