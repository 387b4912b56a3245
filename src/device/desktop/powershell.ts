import type {Run, RunResult} from '../../system/run.ts';

const PREAMBLE = `$ErrorActionPreference = 'Stop'
$given = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String([Console]::In.ReadToEnd())) | ConvertFrom-Json`;

/**
 * Runs a constant script, a statement a line, in Windows PowerShell, which WSL can start too. It finds `values` in
 * `$given`. They travel as base64, so neither quoting nor the console's code page can change them.
 */
export function powershell(
  runProgram: Run,
  script: string,
  values: Record<string, string> = {},
): Promise<RunResult> {
  const command = `${PREAMBLE}\n${script}`.replaceAll('\n', '; ');
  const input = Buffer.from(JSON.stringify(values)).toString('base64');
  return runProgram('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', command], {
    input,
    timeoutMs: 10_000,
  });
}
