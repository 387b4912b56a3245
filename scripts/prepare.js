// Builds after `npm ci`, and when npm packs or installs from git.
//
// `npm install --global git+URL` passes `global` on to the install that prepares its clone. That install fetches no
// build tools, and puts a link to the clone where the package and its dependencies are being unpacked. Left like that,
// the user gets a dangling link and no error.
import {execSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const {engines} = JSON.parse(fs.readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
const oldestNode = engines.node.replace('>=', '');
if (process.versions.node.localeCompare(oldestNode, 'en', {numeric: true}) < 0) {
  console.error(`bellboard needs Node ${oldestNode} or later, and this is Node ${process.versions.node}.`);
  process.exit(1);
}

const root = fs.realpathSync(path.join(import.meta.dirname, '..'));

/** The link that npm made to this clone. The first variable is set only for a clone, so `npm link` is left alone. */
function findStrayLink() {
  const {_PACOTE_NO_PREPARE_: isClone, npm_config_global_prefix: prefix} = process.env;
  if (!isClone || !prefix) return undefined;
  const link = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/bellboard');
  return fs.existsSync(link) && fs.realpathSync(link) === root ? link : undefined;
}

const destination = findStrayLink();
if (destination) {
  fs.unlinkSync(destination);
  fs.mkdirSync(destination);
}

if (!fs.existsSync(path.join(root, 'node_modules/esbuild'))) {
  execSync('npm ci --global=false --ignore-scripts --prefix . --include=dev --no-audit --no-fund', {
    cwd: root,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
}

await import('./build.js');

if (destination) {
  // The link replaced the dependencies that npm had already unpacked.
  const {packages} = JSON.parse(fs.readFileSync(path.join(root, 'package-lock.json'), 'utf8'));
  for (const [folder, {dev}] of Object.entries(packages)) {
    if (folder && !dev && fs.existsSync(path.join(root, folder))) {
      fs.cpSync(path.join(root, folder), path.join(destination, folder), {recursive: true});
    }
  }
}
