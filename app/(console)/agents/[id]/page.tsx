import type { Metadata } from "next";
import { idPage } from "@/app/_server/id-page";
import { AgentScreen } from "@/components/agents/agent-screen";
import { readAgentPosture } from "@/lib/features/posture/read";

export const metadata: Metadata = { title: "Agent" };

export default idPage("/agents", readAgentPosture, AgentScreen);
