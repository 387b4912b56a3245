import fs from 'node:fs';
import path from 'node:path';
import {readText} from '../../src/system/files.ts';

/** What an agent must get from a hook that decides nothing. */
export const SILENT = {exitCode: 0, stdout: '', stderr: ''};

/** The environment under which Node runs this code first. */
export function preloading(sandbox, code) {
  const file = sandbox.write(
    path.join(sandbox.root, 'preload.cjs'),
    `const fs = require('node:fs');\n${code}`,
  );
  return {NODE_OPTIONS: `--require ${JSON.stringify(file)}`};
}

/** Every file in the state folder. */
export function stateFiles({state}): string[] {
  const entries = fs.readdirSync(state, {recursive: true, withFileTypes: true});
  return entries.filter((entry) => entry.isFile()).map(({parentPath, name}) => path.join(parentPath, name));
}

/** The files in the state folder that contain this text. */
export function filesWith(sandbox, text): string[] {
  return stateFiles(sandbox).filter((file) => readText(file)?.includes(text));
}
