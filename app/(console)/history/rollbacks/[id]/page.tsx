import type { Metadata } from "next";
import { idPage } from "@/app/_server/id-page";
import { RollbackScreen } from "@/components/history/rollback-screen";
import { readRollback } from "@/lib/features/history/rollbacks";

export const metadata: Metadata = { title: "Rollback" };

export default idPage("/history/rollbacks", readRollback, RollbackScreen);
