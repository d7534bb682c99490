// Zod would try `new Function`, which the content security policy forbids. Its `config()` sets this same
// global, but importing that here would put Zod on every page.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });

export {};
