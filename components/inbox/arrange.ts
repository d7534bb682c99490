export interface Slot<Card> {
  card: Card;
  /** It arrived while an identical request was waiting. */
  repeat: boolean;
}

/** Cards keep the place they first had, even if the server stops listing them, and new ones go last. */
export function arrange<Card extends { id: string; state: string; sameAs: string }>(
  slots: Slot<Card>[],
  cards: Card[],
): Slot<Card>[] {
  const latest = new Map(cards.map((card) => [card.id, card]));
  const arranged = slots.map((slot) => ({ ...slot, card: latest.get(slot.card.id) ?? slot.card }));
  const placed = new Set(slots.map(({ card }) => card.id));
  const waiting = new Set(
    arranged.filter(({ card }) => card.state === "held").map(({ card }) => card.sameAs),
  );
  for (const card of cards) {
    if (placed.has(card.id)) continue;
    arranged.push({ card, repeat: waiting.has(card.sameAs) });
    if (card.state === "held") waiting.add(card.sameAs);
  }
  return arranged;
}
