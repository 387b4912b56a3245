import fs from 'node:fs';
import {stripVTControlCharacters} from 'node:util';
import {STATUS_INPUT_PARSERS} from '../../agents/registry.ts';
import type {StatusLineInput} from '../parser.ts';
import {UserError} from '../../core/errors.ts';
import {isSameJson} from '../../core/json.ts';
import {digest} from '../../core/text.ts';
import {reportedContexts} from '../contexts.ts';
import {baseModel} from '../model/models.ts';
import {formatSegment} from '../../sessions/model/segment.ts';
import {formatLimits, formatTokens, formatUsd} from '../model/format.ts';
import {readSummaries} from '../../sessions/summaries.ts';
import {logFault} from '../../store/log.ts';
import {readSettings} from '../../settings/read.ts';
import {widthOf} from '../../core/terminal-text/width.ts';
import {printLine} from '../../system/print.ts';
import {readStdin} from '../../system/stdin.ts';
import {findProgram} from '../../system/windows/programs.ts';
import type {RunCommand} from '../../core/command.ts';

const SEPARATOR = ' · ';
const DEFAULT_COLUMNS = 80;
/** Claude Code keeps 4 of `COLUMNS` for itself. The rest allows for the user's `statusLine.padding`. */
const MARGIN_COLUMNS = 16;

// It runs every few seconds in every session, so each part is loaded only by the runs that need it.
export const run: RunCommand = async ({rest}) => {
  // The command takes no agent's name, since only one agent has a status line.
  const parseStatusInput = STATUS_INPUT_PARSERS.find(Boolean);
  if (!parseStatusInput || (fs.fstatSync(0).isCharacterDevice() && process.stdin.isTTY))
    throw new UserError(
      'statusline is for Claude Code to run. Install it with `bellboard setup --statusline`.',
    );
  const input = readStdin();
  const status = parseStatusInput(input.toString());
  await logAsyncErrors(() => recordStatus(status));
  const command = rest.join(' ');
  const line = command ? runOwnLine(command, input) : await logAsyncErrors(() => describe(status));
  const others = await logAsyncErrors(() => describeOthers(status));
  printLine(line && others ? append(line, others) : line || others || '');
};

/** Stores the context, the limits and the pull request, if they changed. */
export async function recordStatus(status: StatusLineInput): Promise<void> {
  const {agent, conversationId, configDir, modelId, tokens, share, apiMs, rawLimits, pullRequest} = status;
  if (!conversationId) return;
  const limits = digest(JSON.stringify(rawLimits));
  const reported = {
    model: baseModel(modelId),
    tokens,
    share,
    apiMs,
    limits,
    ...(pullRequest && {pullRequest}),
  };
  const last = reportedContexts.read(conversationId);
  if (isSameJson(last, reported)) return;
  // An idle session repeats the limits of its last reply, so their time is reliable only just after a new reply.
  const hasReplied = last !== undefined && last.apiMs !== apiMs;
  if (rawLimits) {
    const {recordLimitSamples} = await import('../limits/accounts.ts');
    recordLimitSamples(agent, configDir, null, status.readLimitSamples(hasReplied));
  }
  reportedContexts.write(conversationId, reported);
}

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
  const shell = process.platform === 'win32' ? findProgram('bash') : '/bin/sh';
  if (shell === undefined) return '';
  // Not through `run`, whose library takes longer to load than this whole command.
  const {stdout} = process
    .getBuiltinModule('node:child_process')
    .spawnSync(shell, ['-c', command], {input, stdio: ['pipe', 'pipe', 'inherit'], windowsHide: true});
  return String(stdout ?? '').replace(/[\r\n]+$/, '');
}

async function describe(status: StatusLineInput): Promise<string> {
  const {modelName, tokens, share, usd, rawLimits, configDir} = status;
  const nowMs = Date.now();
  const limits = rawLimits ? (await import('../limits/accounts.ts')).readLimits(nowMs, []) : [];
  const own = limits.filter(({account}) => account === configDir);
  const context = share !== null && `context ${Math.round(share * 100)}% (${formatTokens(tokens)})`;
  return [modelName, context, usd > 0 && formatUsd(usd), formatLimits(own, nowMs)]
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
