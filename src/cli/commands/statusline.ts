import fs from 'node:fs';
import {parseStatusInput, type StatusInput} from '../../agents/claude/usage-status-line.ts';
import {messageOf, UserError} from '../../core/errors.ts';
import {formatSegment} from '../../core/segment.ts';
import {formatTokens, formatUsd} from '../../core/usage/format.ts';
import {formatLimits} from '../../core/usage/summary.ts';
import {currentBriefs} from '../../feed/briefs.ts';
import {log} from '../../store/log.ts';
import {readSettings} from '../../store/settings.ts';
import {printLine} from '../print.ts';
import type {RunCommand} from '../spec.ts';

const SEPARATOR = ' · ';

// It runs every few seconds in every session, so each part is loaded only by the runs that need it.
export const run: RunCommand = async ({rest}) => {
  if (fs.fstatSync(0).isCharacterDevice() && process.stdin.isTTY)
    throw new UserError(
      'statusline is for Claude Code to run. Install it with `bellboard setup --statusline`.',
    );
  const input = fs.readFileSync(0);
  const status = parseStatusInput(input.toString());
  await orLog(() => status.record());
  const command = rest.join(' ');
  const line = command ? runOwnLine(command, input) : await orLog(() => describe(status));
  printLine([line, await orLog(() => describeOthers(status))].filter(Boolean).join(SEPARATOR));
};

/** A fault of ours, such as a full disk, must not cost the user their line. */
async function orLog<T>(work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    log('fault', `statusline: ${messageOf(error)}`);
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

async function describe({model, tokens, share, usd, hasLimits, home}: StatusInput): Promise<string> {
  const nowMs = Date.now();
  const limits = hasLimits ? (await import('../../store/limits.ts')).readLimits(nowMs, []) : [];
  const own = limits.filter(({account}) => account === home);
  const context = share !== null && `context ${Math.round(share * 100)}% (${formatTokens(tokens)})`;
  return [model, context, usd > 0 && formatUsd(usd), formatLimits(own, nowMs)]
    .filter(Boolean)
    .join(SEPARATOR);
}

async function describeOthers({conversationId}: StatusInput): Promise<string> {
  const others = currentBriefs().filter((session) => session.conversationId !== conversationId);
  const {settings} = readSettings();
  const marker = settings.beacon.enabled && (await import('../../store/beacon.ts')).beaconMarker(settings);
  return [formatSegment(others, 'plain'), marker].filter(Boolean).join(SEPARATOR);
}
