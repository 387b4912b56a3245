import fs from 'node:fs';
import {parseStatusInput, type StatusInput} from '../../agents/claude/usage-status-line.ts';
import {messageOf, UserError} from '../../core/errors.ts';
import {formatSegment} from '../../core/segment.ts';
import {formatTokens, formatUsd} from '../../core/usage/format.ts';
import {formatLimits} from '../../core/usage/summary.ts';
import {readBoard} from '../../feed/feed.ts';
import {beaconMarker} from '../../store/beacon.ts';
import {readLimits} from '../../store/limits.ts';
import {log} from '../../store/log.ts';
import {printLine} from '../print.ts';
import type {RunCommand} from '../spec.ts';

const SEPARATOR = ' · ';

export const run: RunCommand = ({rest: [command]}) => {
  if (fs.fstatSync(0).isCharacterDevice() && process.stdin.isTTY)
    throw new UserError(
      'statusline is for Claude Code to run. Install it with `bellboard setup --statusline`.',
    );
  const input = fs.readFileSync(0);
  const status = parseStatusInput(input.toString());
  orLog(() => status.record());
  const line = command ? runOwnLine(command, input) : orLog(() => describe(status));
  printLine([line, orLog(() => describeOthers(status))].filter(Boolean).join(SEPARATOR));
};

/** A fault of ours, such as a full disk, must not cost the user their line. */
function orLog<T>(work: () => T): T | undefined {
  try {
    return work();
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

function describe({model, tokens, share, usd, hasLimits, home}: StatusInput): string {
  const nowMs = Date.now();
  const limits = hasLimits ? readLimits(nowMs, []).filter(({account}) => account === home) : [];
  const context = share !== null && `context ${Math.round(share * 100)}% (${formatTokens(tokens)})`;
  return [model, context, usd > 0 && formatUsd(usd), formatLimits(limits, nowMs)]
    .filter(Boolean)
    .join(SEPARATOR);
}

function describeOthers({conversationId}: StatusInput): string {
  const {sessions, settings} = readBoard({brief: true});
  const others = sessions.filter((session) => session.conversationId !== conversationId);
  return [formatSegment(others, 'plain'), beaconMarker(settings)].filter(Boolean).join(SEPARATOR);
}
