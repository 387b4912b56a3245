import fs from 'node:fs';
import {stripVTControlCharacters} from 'node:util';
import {parseStatusInput, type StatusLineInput} from '../../agents/claude/usage/status-line.ts';
import {UserError} from '../../core/errors.ts';
import {formatSegment} from '../../sessions/model/segment.ts';
import {formatLimits, formatTokens, formatUsd} from '../model/format.ts';
import {readSummaries} from '../../sessions/summaries.ts';
import {logFault} from '../../store/log.ts';
import {readSettings} from '../../settings/read.ts';
import {widthOf} from '../../core/terminal-text/width.ts';
import {printLine} from '../../system/print.ts';
import type {RunCommand} from '../../core/command.ts';

const SEPARATOR = ' · ';
const DEFAULT_COLUMNS = 80;
/** Claude Code keeps 4 of `COLUMNS` for itself. The rest allows for the user's `statusLine.padding`. */
const MARGIN_COLUMNS = 16;

// It runs every few seconds in every session, so each part is loaded only by the runs that need it.
export const run: RunCommand = async ({rest}) => {
  if (fs.fstatSync(0).isCharacterDevice() && process.stdin.isTTY)
    throw new UserError(
      'statusline is for Claude Code to run. Install it with `bellboard setup --statusline`.',
    );
  const input = fs.readFileSync(0);
  const status = parseStatusInput(input.toString());
  await logAsyncErrors(() => status.record());
  const command = rest.join(' ');
  const line = command ? runOwnLine(command, input) : await logAsyncErrors(() => describe(status));
  const others = await logAsyncErrors(() => describeOthers(status));
  printLine(line && others ? append(line, others) : line || others || '');
};

/** Claude Code cuts off a line that is too long, so `others` gets a line of its own when it would not fit. */
function append(text: string, others: string): string {
  const lastLine = stripVTControlCharacters(text.slice(text.lastIndexOf('\n') + 1));
  const room = (Number(process.env.COLUMNS) || DEFAULT_COLUMNS) - MARGIN_COLUMNS;
  return text + (widthOf(lastLine + SEPARATOR + others) <= room ? SEPARATOR : '\n') + others;
}

/** Like `logErrors`, for async code. An error here, such as a full disk, must not suppress the user's own line. */
async function logAsyncErrors<T>(action: () => Promise<T>): Promise<T | undefined> {
  try {
    return await action();
  } catch (error) {
    logFault('statusline', error);
    return undefined;
  }
}

function runOwnLine(command: string, input: Buffer): string {
  const shell = process.platform === 'win32' ? 'bash' : '/bin/sh';
  // Not through `run`, whose library takes longer to load than this whole command.
  const {stdout} = process
    .getBuiltinModule('node:child_process')
    .spawnSync(shell, ['-c', command], {input, stdio: ['pipe', 'pipe', 'inherit'], windowsHide: true});
  return String(stdout ?? '').replace(/[\r\n]+$/, '');
}

async function describe({model, tokens, share, usd, hasLimits, configDir}: StatusLineInput): Promise<string> {
  const nowMs = Date.now();
  const limits = hasLimits ? (await import('../limits/accounts.ts')).readLimits(nowMs, []) : [];
  const own = limits.filter(({account}) => account === configDir);
  const context = share !== null && `context ${Math.round(share * 100)}% (${formatTokens(tokens)})`;
  return [model, context, usd > 0 && formatUsd(usd), formatLimits(own, nowMs)]
    .filter(Boolean)
    .join(SEPARATOR);
}

async function describeOthers({conversationId}: StatusLineInput): Promise<string> {
  const others = (await readSummaries()).filter((session) => session.conversationId !== conversationId);
  const {settings} = readSettings();
  const marker =
    settings.beacon.enabled && (await import('../../device/beacon/status.ts')).beaconMarker(settings);
  return [formatSegment(others, 'plain'), marker].filter(Boolean).join(SEPARATOR);
}
