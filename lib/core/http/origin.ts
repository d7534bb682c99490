interface Sender {
  host?: string;
  origin?: string;
  "sec-fetch-site"?: string;
}

/**
 * Whether a browser sent this for a page that is not the console's. A request with neither header is not a
 * browser's, and so carries nobody's cookie but its sender's. Check the Host first.
 */
export function isFromAnotherSite(headers: Sender, publicUrl: string): boolean {
  const { origin, host = "" } = headers;
  if (headers["sec-fetch-site"]?.endsWith("-site")) return true;
  if (origin === undefined || origin === publicUrl) return false;
  // The public name over plain HTTP is whoever sits on the network.
  if (origin === publicUrl.replace(/^https:/, "http:")) return true;
  return origin.replace(/^https?:\/\//, "") !== host.toLowerCase();
}
