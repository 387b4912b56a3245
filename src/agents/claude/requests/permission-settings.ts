import os from 'node:os';
import path from 'node:path';
import * as z from 'zod/mini';
import {SIZE_LIMITS} from '../../../core/size-limits.ts';
import {inspectFile} from '../../../system/inspect-file.ts';
import {type ToolInput, writesFile} from '../transcript/tools.ts';
import {parseJson} from '../../../core/json.ts';

const settingsSchema = z.lazy(() => {
  const text = z.optional(z.string());
  const permissions = z.object({
    ask: z.optional(z.array(z.string())),
    defaultMode: text,
    disableAutoMode: text,
  });
  return z.object({disableAutoMode: text, permissions: z.optional(permissions)});
});

export type PermissionSettings = z.infer<typeof settingsSchema> & {source: string};

/** What the user's and the project's Claude Code settings say about permissions. A broken file says nothing. */
export function readPermissionSettings(configDir: string, project: string): PermissionSettings[] {
  const files = {
    '.claude/settings.local.json': path.join(project, '.claude/settings.local.json'),
    '.claude/settings.json': path.join(project, '.claude/settings.json'),
    'your settings': path.join(configDir, 'settings.json'),
  };
  return Object.entries(files).flatMap(([source, file]) => {
    const content = inspectFile(file, SIZE_LIMITS.agentSettingsBytes);
    const settings = content.kind === 'text' && parseJson(content.text, settingsSchema);
    return settings ? {...settings, source} : [];
  });
}

/** Names the first "ask" rule that matches a call, as Claude Code's dialog does. */
export function askRuleNotes(tool: string, input: ToolInput, project: string, all: PermissionSettings[]) {
  const notes = all.flatMap(({permissions, source}) =>
    (permissions?.ask ?? [])
      .filter((rule) => ruleMatches(rule, tool, input, project))
      .map((rule) => `The rule ${rule} in ${source} says to ask.`),
  );
  return notes.slice(0, 1);
}

function ruleMatches(rule: string, tool: string, input: ToolInput, project: string): boolean {
  const [, name = '', pattern] = /^([^(]+)(?:\((.*)\))?$/s.exec(rule) ?? [];
  const isForTool =
    globMatches(name, tool) || tool.startsWith(`${name}__`) || (name === 'Edit' && writesFile(tool));
  if (!isForTool || pattern === undefined) return isForTool;

  const {command, url, file_path: file = input.notebook_path} = input;
  if (typeof command === 'string') {
    const glob = pattern.replace(/:\*$/, ' *');
    const parts = command.split(/[;&|\n]+/, 200).map((part) => part.trim());
    return parts.some((part) => globMatches(glob, part) || globMatches(glob, `${part} `));
  }
  if (typeof url === 'string')
    return URL.canParse(url) && globMatches(pattern, `domain:${new URL(url).hostname}`);
  if (typeof file !== 'string') return false;
  if (pattern.startsWith('//')) return globMatches(pattern.slice(1), file);
  if (pattern.startsWith('~/')) return globMatches(os.homedir() + pattern.slice(1), file);
  const absolute = path.join(project, pattern.includes('/') ? '' : '*', pattern);
  return globMatches(absolute.replace(/\*\//g, '*'), file);
}

/** `*` matches any text. */
function globMatches(glob: string, text: string): boolean {
  const [first = '', ...rest] = glob.split('*');
  const last = rest.pop();
  if (last === undefined) return text === first;
  let offset = text.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    const found = offset < 0 ? -1 : text.indexOf(part, offset);
    offset = found < 0 ? -1 : found + part.length;
  }
  return offset >= 0 && text.slice(offset).endsWith(last);
}
