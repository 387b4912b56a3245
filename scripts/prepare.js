// Builds after `npm ci`, and when npm packs or installs from git.
await import('./build.js');
