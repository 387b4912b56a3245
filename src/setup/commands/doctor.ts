import {readBoard} from '../../sessions/board.ts';
import {checkHosts} from '../../hosts/sessions.ts';
import {runChecks} from '../doctor/checks.ts';
import {formatReport} from '../doctor/report.ts';
import {readSettings} from '../../settings/read.ts';
import type {RunCommand} from '../../core/command.ts';
import {printChecks} from '../../system/prompts.ts';

const JSON_FIELDS = ['version', 'ok', 'checks', 'name', 'level', 'text', 'repair'];

export const run: RunCommand = async ({flags}) => {
  const checks = await runChecks(readBoard, {mayStartSidecar: true});
  checks.push(...checkHosts(readSettings().settings));
  const ok = checks.every(({level}) => level !== 'fault');
  if (flags.report) console.log(formatReport(checks));
  else if (flags.json) console.log(JSON.stringify({version: 1, ok, checks}, JSON_FIELDS));
  else printChecks(checks);
  if (!ok) process.exitCode = 1;
};
