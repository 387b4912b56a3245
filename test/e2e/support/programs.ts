import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** Pi needs Node 22, so `.ci/run` installs it. */
export const NODE_22 = path.join(import.meta.dirname, '../../../.cache/node22/bin/node');

/** A path inside the installed agents and peers. Throws when they are missing, or could reach the network. */
export function programPath(...parts) {
  const reachable = Object.keys(os.networkInterfaces()).filter((name) => name !== 'lo');
  if (reachable.length > 0)
    throw new Error('Real agents run only without a network: use `test/e2e/isolate`.');
  const file = path.join(import.meta.dirname, '../programs/node_modules', ...parts);
  if (!fs.existsSync(file))
    throw new Error(
      `${file} is missing: run \`npm install --no-save --ignore-scripts\` in test/e2e/programs.`,
    );
  return file;
}
