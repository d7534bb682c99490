import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";

// One of OWASP's equivalent scrypt settings. Each hash names its own, so they can be raised later.
const COST = { N: 2 ** 15, r: 8, p: 3 };
const HASH_BYTES = 32;

function derive(password: string, salt: Buffer, cost: typeof COST): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { ...cost, maxmem: 256 * cost.N * cost.r };
    // Phones and desktops type the same accented letter as different code points.
    scrypt(password.normalize("NFKC"), salt, HASH_BYTES, options, (error, hash) =>
      error ? reject(error) : resolve(hash),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  const hash = await derive(password, salt, COST);
  return ["scrypt", COST.N, COST.r, COST.p, salt.toString("base64url"), hash.toString("base64url")].join("$");
}

/** Takes as long with no stored hash, so that timing does not tell which logins exist. */
export async function passwordMatches(password: string, stored: string | null | undefined): Promise<boolean> {
  const [, N, r, p, salt, hash] = stored?.split("$") ?? [];
  if (!salt || !hash) return hashPassword(password).then(() => false);
  const derived = await derive(password, Buffer.from(salt, "base64url"), {
    N: Number(N),
    r: Number(r),
    p: Number(p),
  });
  return timingSafeEqual(derived, Buffer.from(hash, "base64url"));
}
