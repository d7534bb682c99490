// Security headers, and the Host and Origin checks, are in cli/launcher/front-door.
/** @type {import("next").NextConfig} */
const config = {
  output: "standalone",
  poweredByHeader: false,
  // Without these, a lockfile in some parent folder would move the standalone server.
  outputFileTracingRoot: import.meta.dirname,
  turbopack: { root: import.meta.dirname },
  images: { unoptimized: true },
  outputFileTracingExcludes: { "*": ["node_modules/sharp/**", "node_modules/@img/**"] },
  // `npm test` checks the types; a first `npm start` need not wait for that.
  typescript: { ignoreBuildErrors: true },
  experimental: {
    serverActions: { bodySizeLimit: "2mb" },
    // Loading every route at once would keep a replica busy just as agents come back to it.
    preloadEntriesOnStart: false,
    // The server's maps are left out of what runs, so making them only slows the build.
    turbopackSourceMaps: false,
    turbopackInputSourceMaps: false,
  },
};

export default config;
