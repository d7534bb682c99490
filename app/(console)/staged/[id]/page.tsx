import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/not-found";
import { queryOf, type PageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { ReviewScreen } from "@/components/staged/review-screen";
import { readReview, readStagedFiles } from "@/lib/features/staged/review";

export const metadata: Metadata = { title: "Staged write" };

export default async function ReviewPage(
  props: PageProps & { params: Promise<{ id: string }> },
): Promise<ReactNode> {
  const { id } = await props.params;
  const person = await personOrSignIn(`/staged/${id}`);
  const [review, files] = await orNotFound(
    Promise.all([readReview(person, id), readStagedFiles(person, id)]),
  );
  return (
    <ReviewScreen
      key={id}
      initial={review}
      initialFiles={files}
      sideBySide={(await queryOf(props)).view === "split"}
    />
  );
}
