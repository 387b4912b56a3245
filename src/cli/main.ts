import {codeOf, UserError} from '../core/errors.ts';
import {build} from '../store/bundles.ts';
import {copyIsBehind} from '../store/launcher.ts';
import {commandHelp, overview} from './help.ts';
import {parseInvocation} from './parse.ts';
import {COMMANDS, DEFAULT_COMMAND} from './command-table.ts';

/** Every other command brings the installed hook and sidecar up to date after an upgrade of the package. */
const LEAVE_THE_COPY = new Set(['setup', 'uninstall', 'demo']);

/** These must start fast. They remove stale text as they read the sessions, or a running sidecar does. */
function cleansUpByItself(command: string): boolean {
  if (command === 'segment' || command === 'statusline') return true;
  return (command === 'board' || command === 'popup') && process.stdout.isTTY && process.stdin.isTTY;
}

async function main(argv: string[]): Promise<void> {
  const [first = ''] = argv;
  if (!cleansUpByItself(first || DEFAULT_COMMAND)) {
    const {removeStaleText} = await import('../sessions/cleanup/after-command.ts');
    await removeStaleText();
  }
  if (first === '--version' || first === '-v') return console.log(build.version);
  if (first === '--help' || first === '-h' || first === 'help') return console.log(overview());

  const named = first !== '' && !first.startsWith('-');
  const spec = COMMANDS.find(({name}) => name === (named ? first : DEFAULT_COMMAND));
  if (!spec) throw new UserError(`There is no command "${first}". See \`bellboard --help\`.`);
  const invocation = parseInvocation(spec, named ? argv.slice(1) : argv);
  if (invocation.flags.help) return console.log(commandHelp(spec));
  if (invocation.flags['no-color']) process.env.NO_COLOR = '1';
  if (!LEAVE_THE_COPY.has(spec.name) && copyIsBehind()) {
    const {refreshCopy} = await import('../setup/runtime.ts');
    refreshCopy();
  }
  const {run} = await spec.load();
  await run(invocation);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  // The reader of a pipe, such as `head`, has all that it wants.
  if (codeOf(error) === 'EPIPE') return;
  // Each bundle has its own copy of the class, so go by the name. A system error names its path and cause itself.
  const explained = error instanceof Error && (error.name === 'UserError' || 'syscall' in error);
  console.error(explained ? `bellboard: ${error.message}` : error);
  process.exitCode = 1;
});
