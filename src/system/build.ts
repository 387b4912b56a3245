declare const BUILD: {version: string; builtAtMs: number} | undefined;

/** Set by the bundler. Unit tests run the source, which has no build. */
export const build = typeof BUILD === 'undefined' ? {version: '0.0.0', builtAtMs: 0} : BUILD;
