import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/not-found";
import { type IdPageProps, queryOf } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { ReviewScreen } from "@/components/staged/review-screen";
import { readReview, readStagedFiles } from "@/lib/features/staged/review";
import { readCanaryStatus } from "@/lib/features/canary/read";

export const metadata: Metadata = { title: "Staged write" };

export default async function ReviewPage(props: IdPageProps): Promise<ReactNode> {
  const { id } = await props.params;
  const person = await personOrSignIn(`/staged/${id}`);
  const [review, files, canary] = await orNotFound(
    Promise.all([readReview(person, id), readStagedFiles(person, id), readCanaryStatus(person, id)]),
  );
  return (
    <ReviewScreen
      key={id}
      initial={review}
      initialFiles={files}
      initialCanary={canary}
      sideBySide={(await queryOf(props)).view === "split"}
    />
  );
}
