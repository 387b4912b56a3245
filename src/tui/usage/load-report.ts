import path from 'node:path';
import {cleanLine} from '../../core/text.ts';
import {HOUR_MS} from '../../core/time.ts';
import {distFolder} from '../../store/bundles.ts';
import {run} from '../../system/run.ts';
import type {UsageReport} from '../../usage/model/report.ts';
import {parseObject} from '../../usage/parser.ts';
import type {LoadedReport, ReportQuery} from '../model.ts';

/** Runs `usage --json` in a child process, so that a scan neither grows the board's memory nor delays its keys. */
export async function loadReport(query: ReportQuery): Promise<LoadedReport> {
  const args = [path.join(distFolder(), 'bellboard.cjs'), 'usage', '--json', ...query.flags.split(' ')];
  const {stdout, reason} = await run(process.execPath, args, {timeoutMs: HOUR_MS});
  const report = parseObject(stdout) as UsageReport | undefined;
  if (report) return {...query, report};
  return {...query, problem: cleanLine(reason.replace(/^.*?bellboard: /, ''), 500)};
}
