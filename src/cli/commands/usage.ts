import {messageOf, UserError} from '../../core/errors.ts';
import {buildReport, formatCsv, type UsageResult} from '../../usage/model/report.ts';
import {parsePeriodFlags, type Period} from '../../usage/model/period.ts';
import type {Settings} from '../../core/settings.ts';
import {reportHealth} from '../../store/health.ts';
import {addTitles} from '../../sessions/usage-titles.ts';
import {readSettings} from '../../settings/read.ts';
import {paint} from '../../core/terminal-text/line.ts';
import {paletteOf} from '../../core/terminal-text/theme.ts';
import {reportLines} from '../../tui/usage/report-lines.ts';
import {refreshLimits, updatePricesDaily} from '../../usage/scan/jobs.ts';
import {updateUsage} from '../../usage/scan/update.ts';
import type {RunCommand} from '../../core/command.ts';
import {changeV8Flags} from '../../system/v8-flags.ts';
import {USAGE_PARSERS} from '../../agents/registry.ts';

const WIDTH_IN_A_PIPE = 100;

export const run: RunCommand = async ({flags}) => {
  // Inlining makes V8 spend more time on compiling than a scan of any size gains from it.
  changeV8Flags('--no-turbo-inlining', '--turbo-inlining');
  const {settings, problems} = readSettings();
  if (flags.scan) return scanQuietly(settings);
  if (flags.json && flags.csv) throw new UserError('Give either --json or --csv, not both.');
  const period = parsePeriodFlags(flags, Date.now());
  // A price of the user's own that is being ignored would otherwise go unnoticed.
  for (const problem of problems) console.error(problem);

  const usage = await updateWithProgress(settings, period);
  if (flags.csv) {
    for (const problem of usage.problems) console.error(problem);
    return console.log(formatCsv(usage.dailyUsage));
  }
  const report = buildReport(usage, period);
  if (settings.privacy !== 'strict') addTitles(report);
  if (flags.json) return console.log(JSON.stringify(report));
  const {isTTY, columns} = process.stdout;
  const lines = reportLines(report, columns || WIDTH_IN_A_PIPE, Date.now());
  console.log(lines.map((line) => paint(line, paletteOf(isTTY, process.env))).join('\n'));
};

async function updateWithProgress(settings: Settings, period: Period): Promise<UsageResult> {
  let isShown = false;
  try {
    return await updateUsage(USAGE_PARSERS, settings, period, (share) => {
      isShown = process.stderr.isTTY;
      if (isShown) process.stderr.write(`\rReading transcripts: ${Math.floor(share * 100)}%`);
    });
  } finally {
    if (isShown) process.stderr.write('\r\u001B[K');
  }
}

/** Nobody sees this process's output, so an error is reported where the board and `doctor` show it. */
async function scanQuietly(settings: Settings): Promise<void> {
  try {
    await updatePricesDaily(USAGE_PARSERS, settings);
    const {estimates} = await updateUsage(USAGE_PARSERS, settings);
    if (settings.usage.refreshLimits) {
      const {findWorkingConfigDirs} = await import('../../sessions/working-accounts.ts');
      if (await refreshLimits(USAGE_PARSERS, findWorkingConfigDirs(), estimates))
        await updateUsage(USAGE_PARSERS, settings);
    }
    reportHealth('usage', true, 'Usage is being counted.');
  } catch (error) {
    reportHealth('usage', false, `Usage is not being counted: ${messageOf(error)}`);
    throw error;
  }
}
