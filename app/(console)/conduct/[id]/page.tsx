import type { Metadata } from "next";
import { idPage } from "@/app/_server/id-page";
import { SessionScreen } from "@/components/conduct/session-screen";
import { readConductSession } from "@/lib/features/conduct/session";

export const metadata: Metadata = { title: "Conduct in a session" };

export default idPage("/conduct", readConductSession, SessionScreen);
