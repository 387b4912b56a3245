import type {RunCommand} from '../../core/command.ts';
import {listDistrusted} from '../../store/trust.ts';
import {print} from '../../system/prompts.ts';
import {withContext} from '../selfcheck/context.ts';
import {formatBugReport, formatLegend, printResults, printWrapped} from '../selfcheck/output.ts';
import {runSelfcheck} from '../selfcheck/run.ts';

const INTRODUCTION =
  'bellboard tries each capability here, and asks you what it cannot see itself. This takes about two minutes. Ctrl-C stops it.';

export const run: RunCommand = ({flags}) =>
  withContext(async (context) => {
    const {questions, desktop, app, attached} = context;
    if (questions) printWrapped(INTRODUCTION);
    const checks = await runSelfcheck(context);
    const ok = checks.every(({status}) => status !== 'failed');
    if (!ok) process.exitCode = 1;
    const distrusted = listDistrusted();
    const distrustedNames = distrusted.map(({capability, name}) => `${name} (${capability})`).join(', ');
    const terminal = attached ? (app?.name ?? 'an unknown terminal') : 'no terminal';
    const report = formatBugReport(checks, [
      `Tried on: ${desktop?.name ?? 'no desktop'}, ${terminal}`,
      `Distrusted: ${distrustedNames || 'nothing'}`,
    ]);
    if (questions) print();
    if (flags.json) return console.log(JSON.stringify({version: 1, ok, checks, distrusted, report}));

    // The report comes first, so that the table is what stays on the screen.
    printWrapped('For a bug report, copy these lines. They name no user, host or folder.', 'strong');
    for (const line of report.split('\n')) printWrapped(line, 'faint');
    print();
    printResults(checks);
    print();
    printWrapped(formatLegend(checks), 'faint');
    if (distrustedNames) printWrapped(`Not trusted until a self-check passes: ${distrustedNames}.`);
    if (!questions)
      printWrapped('Nothing was asked, as there is no terminal. Run it in one to confirm the rest.');
  });
