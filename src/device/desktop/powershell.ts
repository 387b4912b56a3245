import type * as z from 'zod/mini';
import {Helper} from '../../system/helper.ts';
import type {Run} from '../../system/run.ts';

const TIMEOUT_MS = 10_000;
const READ_VALUES = `$given = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String([Console]::In.ReadToEnd())) | ConvertFrom-Json`;

/**
 * Runs a constant script, a statement a line, in Windows PowerShell, which WSL can start too. It finds `values` in
 * `$given`. They travel as base64, so neither quoting nor the console's code page can change them.
 */
export function powershell(run: Run, script: string, values: Record<string, string> = {}) {
  const input = Buffer.from(JSON.stringify(values)).toString('base64');
  return run('powershell.exe', scriptArguments(`${READ_VALUES}\n${script}`), {input, timeoutMs: TIMEOUT_MS});
}

/** A PowerShell that stays running. It runs `setup` once, and `script` for each question. `script` sets `$answer`. */
export function powershellHelper<Answer>(setup: string, script: string, schema: z.ZodMiniType<Answer>) {
  const loop = `${setup}
while ($null -ne [Console]::In.ReadLine()) { ${script}
[Console]::Out.WriteLine(($answer | ConvertTo-Json -Compress)) }`;
  return new Helper({program: 'powershell.exe', args: scriptArguments(loop), schema, timeoutMs: TIMEOUT_MS});
}

function scriptArguments(script: string): string[] {
  const command = `$ErrorActionPreference = 'Stop'\n${script}`.replaceAll('\n', '; ');
  return ['-NoProfile', '-NonInteractive', '-Command', command];
}
