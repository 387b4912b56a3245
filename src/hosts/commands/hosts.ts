import {UserError} from '../../core/errors.ts';
import type {RemoteHost} from '../model/command.ts';
import {HOST_NAME} from '../settings.ts';
import {plural, shellQuote} from '../../core/text.ts';
import {checkHosts} from '../sessions.ts';
import {probeHost} from '../client/probe.ts';
import {writeSetting} from '../../settings/write.ts';
import {hostSnapshots} from '../snapshots.ts';
import {readSettings} from '../../settings/read.ts';
import {recordDesktopEnv} from '../../store/sidecar/env.ts';
import {ensureSidecar} from '../../store/sidecar/lifecycle.ts';
import {withSubcommands} from '../../core/subcommands.ts';
import {AGENT_INFOS} from '../../agents/registry.ts';

/** These variables choose where a command connects to, or as whom, and the sidecar does not have them. */
const ROUTING_VARIABLES = ['KUBECONFIG', 'DOCKER_HOST', 'DOCKER_CONTEXT', 'AWS_PROFILE', 'KRB5CCNAME'];

export const run = withSubcommands(
  'hosts',
  {
    list: {run: list},
    add: {
      args: ['NAME'],
      takesRest: true,
      run: ({rest}, name) => add({name, command: rest.length > 0 ? rest : undefined}),
    },
    remove: {args: ['NAME'], run: (_, name) => remove(name.replace(/^@/, ''))},
  },
  {
    byDefault: list,
    explain: ({args}) =>
      `"hosts ${args.join(' ')}" is none of \`hosts list\`, \`hosts add NAME [-- COMMAND…]\` and \`hosts remove NAME\`.`,
  },
);

function list(): void {
  const {settings} = readSettings();
  const commands = Object.values(settings.hosts).map(({command}) => command);
  if (commands.length === 0) return console.log('No hosts. Add one with `bellboard hosts add NAME`.');
  ensureSidecar(AGENT_INFOS);
  const checks = checkHosts(settings);
  const width = Math.max(...checks.map(({name}) => name.length));
  for (const [index, {name, text}] of checks.entries()) {
    const command = commands[index];
    console.log(`${name.padEnd(width)}  ${text}`);
    if (command) console.log(`${' '.repeat(width)}  through ${command.map(shellQuote).join(' ')}`);
  }
}

async function add(host: RemoteHost): Promise<void> {
  const {name, command} = host;
  if (!HOST_NAME.test(name)) {
    throw new UserError(
      `"${name}" is not a valid host name. Use up to 64 letters, digits and "._@-"; ` +
        'any other address goes in the command: `bellboard hosts add NAME -- ssh ADDRESS`.',
    );
  }
  for (const variable of ROUTING_VARIABLES) {
    const isGiven = command?.some((word) => word.startsWith(`${variable}=`));
    if (process.env[variable] && !isGiven)
      console.error(
        `The connection does not get your ${variable}. If it needs that variable, add \`-- env ${variable}=… COMMAND…\`.`,
      );
  }
  const {sessions, warnings} = await probeHost(host);
  writeSetting(['hosts', name], {command});
  recordDesktopEnv();
  ensureSidecar(AGENT_INFOS);
  console.log(`Added ${name}, which has ${plural(sessions.length, 'session')} now.`);
  for (const warning of warnings) console.log(`@${name}: ${warning}`);
}

function remove(name: string): void {
  const names = Object.keys(readSettings().settings.hosts);
  if (!names.includes(name)) throw new UserError(`There is no host "${name}". See \`bellboard hosts list\`.`);
  writeSetting(['hosts', name], undefined);
  hostSnapshots.remove(name);
  console.log(`Removed ${name}.`);
}
