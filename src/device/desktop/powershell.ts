import type {Run} from '../../system/run.ts';

const PREAMBLE = `$ErrorActionPreference = 'Stop'
$given = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String([Console]::In.ReadToEnd())) | ConvertFrom-Json`;

/**
 * Runs a constant script, a statement a line, in Windows PowerShell, which WSL can start too. It finds `values` in
 * `$given`. They travel as base64, so neither quoting nor the console's code page can change them.
 */
export function powershell(run: Run, script: string, values: Record<string, string> = {}) {
  const command = `${PREAMBLE}\n${script}`.replaceAll('\n', '; ');
  const input = Buffer.from(JSON.stringify(values)).toString('base64');
  const args = ['-NoProfile', '-NonInteractive', '-Command', command];
  return run('powershell.exe', args, {input, timeoutMs: 10_000});
}
