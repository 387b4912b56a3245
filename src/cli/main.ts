import {codeOf, UserError} from '../core/errors.ts';
import {build} from '../store/bundles.ts';
import {isRuntimeOutdated} from '../store/launcher.ts';
import {formatCommandHelp, formatOverview} from './help.ts';
import {parseInvocation} from './parse.ts';
import {COMMANDS, DEFAULT_COMMAND} from './command-table.ts';

/** Every other command updates the installed runtime after an upgrade of the package. */
const SKIP_RUNTIME_UPDATE = new Set(['setup', 'uninstall', 'demo']);

/** These must start fast. They remove stale text as they read the sessions, or a running sidecar does. */
function cleansUpByItself(command: string): boolean {
  if (command === 'segment' || command === 'statusline') return true;
  return (command === 'board' || command === 'popup') && process.stdout.isTTY && process.stdin.isTTY;
}

async function main(argv: string[]): Promise<void> {
  const [first = ''] = argv;
  if (!cleansUpByItself(first || DEFAULT_COMMAND)) {
    // `console.log` hides a failed write, so a report that a full disk cut short would look complete.
    process.stdout.once('error', fail);
    const {removeStaleText} = await import('../sessions/cleanup/after-command.ts');
    await removeStaleText();
  }
  if (first === '--version' || first === '-v') return console.log(build.version);
  if (first === '--help' || first === '-h' || first === 'help') return console.log(formatOverview());

  const named = first !== '' && !first.startsWith('-');
  const spec = COMMANDS.find(({name}) => name === (named ? first : DEFAULT_COMMAND));
  if (!spec) throw new UserError(`There is no command "${first}". See \`bellboard --help\`.`);
  const invocation = parseInvocation(spec, named ? argv.slice(1) : argv);
  if (invocation.flags.help) return console.log(formatCommandHelp(spec));
  if (invocation.flags['no-color']) process.env.NO_COLOR = '1';
  if (!SKIP_RUNTIME_UPDATE.has(spec.name) && isRuntimeOutdated()) {
    const {refreshRuntime: refreshCopy} = await import('../setup/runtime.ts');
    refreshCopy();
  }
  const {run} = await spec.load();
  await run(invocation);
}

function fail(error: unknown): void {
  // The reader of a pipe, such as `head`, has closed it.
  if (codeOf(error) === 'EPIPE') return;
  // Each bundle has its own `UserError` class, so `instanceof` cannot be used. A system error's message is clear
  // enough.
  const explained = error instanceof Error && (error.name === 'UserError' || 'syscall' in error);
  console.error(explained ? `bellboard: ${error.message}` : error);
  process.exitCode = 1;
}

main(process.argv.slice(2)).catch(fail);
