import type { Metadata } from "next";
import { idPage } from "@/app/_server/id-page";
import { GrantScreen } from "@/components/grants/grant-screen";
import { readGrant } from "@/lib/features/grants/list";

export const metadata: Metadata = { title: "Grant" };

export default idPage("/allowlist/grants", readGrant, GrantScreen);
