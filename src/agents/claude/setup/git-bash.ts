import fs from 'node:fs';
import path from 'node:path';
import {findProgram} from '../../../system/windows/programs.ts';

/** Our status line is a command for `sh`. Without Git Bash, Claude Code would give it to PowerShell, and show no line at all. */
export function whyNoStatusLine(): string | undefined {
  if (process.platform !== 'win32') return undefined;
  const {CLAUDE_CODE_GIT_BASH_PATH, ProgramFiles} = process.env;
  const git = findProgram('git');
  const places = [
    CLAUDE_CODE_GIT_BASH_PATH,
    ProgramFiles && path.join(ProgramFiles, 'Git/bin/bash.exe'),
    // Git for Windows has `git.exe` in both `cmd` and `mingw64\bin`.
    ...(git ? ['../../bin/bash.exe', '../../../bin/bash.exe'].map((bash) => path.join(git, bash)) : []),
  ];
  if (places.some((file) => file && fs.existsSync(file))) return undefined;
  return 'On Windows the status line needs Git Bash, which was not found.';
}
