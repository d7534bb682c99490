import { createHmac, timingSafeEqual } from "node:crypto";

export interface Button {
  verb: "approve" | "confirm" | "reject" | "undo" | "redo";
  actionId: string;
  /** The nonce, for Undo the number of earlier attempts, or for Redo the id of the undo. */
  proof: string;
}

export interface Choice {
  verb: Button["verb"];
  id: string;
  title: string;
}

interface Endpoint {
  id: string;
  channel: string;
}

const TITLES = { approve: "Approve", confirm: "Confirm", reject: "Reject", undo: "Undo", redo: "Redo" };
const SHAPE =
  /^(approve|confirm|reject|undo|redo):([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}):([\w.-]{1,60}):[\w-]{22}$/;

/** The id is at most 128 characters. It is signed with its verb and recipient, so only a button that was offered counts. */
export function offer(key: Buffer, { id, channel }: Endpoint, { verb, actionId, proof }: Button): Choice {
  const text = `${verb}:${actionId}:${proof}`;
  const mac = createHmac("sha256", key).update(`${channel} button ${id} ${text}`).digest("base64url");
  return { verb, id: `${text}:${mac.slice(0, 22)}`, title: TITLES[verb] };
}

/** What an id claims to be. Only `wasOffered` says whether to believe it. */
export function readButton(id: string): Button | undefined {
  const [, verb, actionId, proof] = SHAPE.exec(id) ?? [];
  return verb ? { verb: verb as Button["verb"], actionId: actionId!, proof: proof! } : undefined;
}

export function wasOffered(key: Buffer, to: Endpoint, id: string): boolean {
  const button = readButton(id);
  return !!button && timingSafeEqual(Buffer.from(id), Buffer.from(offer(key, to, button).id));
}
