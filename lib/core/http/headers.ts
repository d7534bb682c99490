const NOTHING = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'";

/** For the API and for files, which run and load nothing. */
export const INERT_POLICY = `${NOTHING}; form-action 'none'`;

/** For pages, and for the service worker, which fetches them. */
export function pagePolicy(nonce: string): string {
  return [
    NOTHING,
    `script-src 'nonce-${nonce}' 'strict-dynamic'`,
    `style-src 'self' 'nonce-${nonce}'`,
    // React renders `style` props as attributes, which cannot carry a nonce. They can load nothing from elsewhere.
    "style-src-attr 'unsafe-inline'",
    // CodeMirror draws its error marks with data: images.
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "manifest-src 'self'",
    "worker-src 'self'",
    "form-action 'self'",
  ].join("; ");
}

/** On every answer. */
export function commonHeaders(publicUrl: string): [string, string][] {
  return Object.entries({
    // A page inside another site's frame could be made to take a tap meant for something else.
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    // Subdomains are left out, since they are not the console's to speak for.
    ...(publicUrl.startsWith("https:") && { "strict-transport-security": "max-age=31536000" }),
  });
}

export const PAGE_HEADERS = Object.entries({
  // One-time links carry their secret in the address.
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "permissions-policy": "camera=(), microphone=(), geolocation=()",
});
