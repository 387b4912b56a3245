import os from 'node:os';
import path from 'node:path';
import type {RequestWarning} from '../../core/request.ts';
import {followLinks} from '../../system/inspect-file.ts';

/** The folder in which the session started, and the one that the request's relative paths start from. */
export interface Folders {
  project: string;
  cwd: string;
}

/** A path that a request names. */
export interface ResolvedPath {
  /** Relative to the project if the path, as written, is inside it. Otherwise absolute. */
  name: string;
  /** Absolute, with every symbolic link followed. */
  target: string;
  /** `target`, relative to the project if it is inside it. */
  targetName: string;
  isLinked: boolean;
  isOutside: boolean;
}

const SECRET_NAMES = [
  /\.env(?:\.(?!example$|sample$|template$)[\w.-]+)?/,
  /\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|dev\.vars)/,
  /\.(?:ssh|aws|gnupg|kube)\/.+/,
  /[^/]+\.(?:env|pem|key|tfvars|tfstate)/,
  /\.?(?:secrets?|credentials)\.(?:json|ya?ml|toml|ini)/,
  /id_(?:rsa|ecdsa|ed25519)/,
];
const SECRET_FILE = new RegExp(`(?:^|/)(?:${SECRET_NAMES.map(({source}) => source).join('|')})$`);

/** Files that a shell, git, an editor or an agent runs, or takes its permissions from. */
const SENSITIVE_FILE =
  /(?:^|\/)(?:\.(?:git|vscode|idea|husky|codex|opencode|config\/opencode)\/|opencode\.jsonc?$|\.claude\/(?!worktrees\/|plans\/)|\.(?:bashrc|bash_profile|zshrc|zshenv|zprofile|profile|envrc|gitconfig|gitmodules|mcp\.json|claude\.json)$)/;

export function expandHome(written: string): string {
  return written.replace(/^~(?=\/|$)/, () => os.homedir());
}

export function resolvePath(written: string, {project, cwd}: Folders): ResolvedPath {
  const expanded = expandHome(written);
  // `path.resolve` would drop "link/..", which the system resolves through the link.
  const absolute = path.isAbsolute(expanded) ? expanded : `${path.resolve(cwd)}${path.sep}${expanded}`;
  const [normal, target] = [path.resolve(absolute), followLinks(absolute)];
  // The project itself may lie behind a link, which says nothing about this path.
  const realProject = followLinks(path.resolve(project));
  const name = nameWithin(project, normal) ?? nameWithin(realProject, normal) ?? normal;
  const inside = nameWithin(realProject, target);
  const targetName = inside ?? target;
  return {name, target, targetName, isLinked: targetName !== name, isOutside: inside === undefined};
}

function nameWithin(folder: string, file: string): string | undefined {
  const relative = path.relative(folder, file);
  const leaves = relative === '..' || relative.startsWith(`..${path.sep}`) || path.isAbsolute(relative);
  return leaves ? undefined : relative || '.';
}

/** Warns of a path that leads elsewhere than it says, or out of the project. */
export function locationWarnings({name, targetName, isLinked, isOutside}: ResolvedPath): RequestWarning[] {
  if (!isLinked) return isOutside ? [{flag: 'outside-project', text: `${name} is outside the project.`}] : [];
  const text = `${name} leads through a symbolic link to ${targetName}${isOutside ? ', outside the project' : ''}.`;
  return [{flag: isOutside ? 'outside-project' : 'symlink', text}];
}

/** Warns of a file whose name says that it holds secrets or, if it is written, that it controls what runs. */
export function nameWarnings({name, targetName}: ResolvedPath, access: 'read' | 'write'): RequestWarning[] {
  const find = (pattern: RegExp) =>
    [targetName, name].find((each) => pattern.test(each.slice(-300).replaceAll(path.sep, '/')));
  const [secret, sensitive] = [find(SECRET_FILE), access === 'write' && find(SENSITIVE_FILE)];
  if (secret) return [{flag: 'secret-file', text: `${secret} may contain secrets.`}];
  if (!sensitive) return [];
  return [{flag: 'sensitive-file', text: `${sensitive} is a sensitive file: it can change what runs later.`}];
}

/** All the warnings for a file that a tool reads or writes. */
export function pathWarnings(resolved: ResolvedPath, access: 'read' | 'write'): RequestWarning[] {
  return [...locationWarnings(resolved), ...nameWarnings(resolved, access)];
}
