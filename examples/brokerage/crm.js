import { z } from "zod";

const id = z.string().min(1).max(40);
const text = z.string().max(200);
const price = z.number().positive().max(1e12);
const reason = z.string().max(1000).optional().describe("Why, for the broker to read.");

/** @typedef {{ id: string, address: string, city: string, price: number, status: string }} Listing */
/** @typedef {{ id: string, name: string, email: string, phone: string }} Contact */
/** @typedef {{ id: string, listing: string, buyer: string, price: number, status: string }} Contract */

/** @type {Listing[]} */
const LISTINGS = [
  { id: "L-118", address: "7 Orchard Row", city: "Porto", price: 289000, status: "active" },
  { id: "L-204", address: "12 Harbour Street", city: "Lisbon", price: 450000, status: "active" },
  { id: "L-331", address: "3 Mill Lane", city: "Lisbon", price: 615000, status: "active" },
];

/** @type {Contact[]} */
const CONTACTS = [
  { id: "C-17", name: "Example Buyer", email: "buyer@example.com", phone: "+1 555 0117" },
  { id: "C-22", name: "Example Seller", email: "seller@example.com", phone: "+1 555 0122" },
  { id: "C-31", name: "Example Tenant", email: "tenant@example.com", phone: "+1 555 0131" },
];

/** All that the CRM holds. It is in memory, so each start is fresh. */
export const data = {
  listings: new Map(LISTINGS.map((listing) => [listing.id, listing])),
  contacts: new Map(CONTACTS.map((contact) => [contact.id, contact])),
  /** @type {Map<string, Contract>} By listing, since each has at most one. */
  contracts: new Map(),
  /** @type {{ contact: string, claim: string }[]} */
  filings: [],
  /** @type {{ operation: string, args: object }[]} Every change that was made, oldest first. */
  changes: [],
};

let contractsDrawn = 0;

export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @template T
 * @param {Map<string, T>} records
 * @param {string} key
 * @returns {T}
 */
function find(records, key) {
  const record = records.get(key);
  if (!record) throw new Refused(404, `Not found: ${key}`);
  return record;
}

/**
 * One thing the CRM does, as an MCP tool and as an HTTP route.
 * @template {z.ZodRawShape} Shape
 * @param {{ name: string, route: string, description: string, input: Shape }} about
 * @param {(args: z.output<z.ZodObject<Shape>>) => object} work
 */
function operation({ input, ...about }, work) {
  const schema = z.object(input);
  const reads = about.route.startsWith("GET ");
  /** @type {(given: unknown) => object} */
  const run = (given) => {
    const parsed = schema.safeParse(given);
    if (!parsed.success) throw new Refused(400, z.prettifyError(parsed.error));
    const result = work(parsed.data);
    if (!reads) data.changes.push({ operation: about.name, args: parsed.data });
    return result;
  };
  return { ...about, input: /** @type {z.ZodObject} */ (schema), reads, run };
}

export const OPERATIONS = [
  operation(
    {
      name: "search_listings",
      route: "GET /listings",
      description: "List the listings, in one city or in all.",
      input: { city: text.optional() },
    },
    ({ city }) => ({ listings: [...data.listings.values()].filter((each) => !city || each.city === city) }),
  ),
  operation(
    {
      name: "get_listing",
      route: "GET /listings/:listing",
      description: "Read a listing.",
      input: { listing: id },
    },
    ({ listing }) => find(data.listings, listing),
  ),
  operation(
    {
      name: "set_price",
      route: "PATCH /listings/:listing",
      description: "Set a listing's asking price.",
      input: { listing: id, price, reason },
    },
    (args) => Object.assign(find(data.listings, args.listing), { price: args.price }),
  ),
  operation(
    {
      name: "get_contract",
      route: "GET /listings/:listing/contract",
      description: "Read a listing's contract.",
      input: { listing: id },
    },
    ({ listing }) => find(data.contracts, listing),
  ),
  operation(
    {
      name: "create_contract",
      route: "POST /listings/:listing/contract",
      description: "Draw up a contract of sale between a listing and a buyer, who is a contact.",
      input: { listing: id, buyer: id, price, reason },
    },
    ({ reason: _reason, ...terms }) => {
      find(data.listings, terms.listing);
      find(data.contacts, terms.buyer);
      if (data.contracts.has(terms.listing)) throw new Refused(409, "This listing already has a contract.");
      const contract = { id: `K-${++contractsDrawn}`, ...terms, status: "draft" };
      data.contracts.set(terms.listing, contract);
      return contract;
    },
  ),
  operation(
    {
      name: "withdraw_contract",
      route: "DELETE /listings/:listing/contract",
      description: "Withdraw a listing's contract.",
      input: { listing: id },
    },
    ({ listing }) => {
      const contract = find(data.contracts, listing);
      data.contracts.delete(listing);
      return { withdrawn: contract.id };
    },
  ),
  operation(
    { name: "get_contact", route: "GET /contacts/:id", description: "Read a contact.", input: { id } },
    (args) => find(data.contacts, args.id),
  ),
  operation(
    {
      name: "delete_contact",
      route: "DELETE /contacts/:id",
      description: "Delete a contact.",
      input: { id, reason },
    },
    (args) => {
      data.contacts.delete(find(data.contacts, args.id).id);
      return { deleted: args.id };
    },
  ),
  operation(
    {
      name: "put_contact",
      route: "PUT /contacts/:id",
      description: "Store a contact under an id, replacing any that has it.",
      input: { id, name: text, email: text, phone: text },
    },
    (contact) => {
      data.contacts.set(contact.id, contact);
      return contact;
    },
  ),
  operation(
    {
      name: "file_court_claim",
      route: "POST /filings",
      description: "File a claim against a contact with the court.",
      input: { contact: id, claim: text },
    },
    (filing) => ({ filed: data.filings.push(filing) }),
  ),
];
