// The names under which methods are distrusted. Each has its desktop or terminal in it, since it may work on another one.
import type {Method} from '../store/trust.ts';

type Named = {name: string} | undefined;

const terminalName = (app: Named) => app?.name ?? 'an unknown terminal';
const onDesktop = (capability: string, name: string, desktop: Named): Method => ({
  capability,
  name: `${name} on ${desktop?.name ?? 'no desktop'}`,
});

export const METHODS = {
  backend: (capability: 'banner' | 'sound', backend: {name: string}, desktop: Named) =>
    onDesktop(capability, backend.name, desktop),
  notification: (app: Named): Method => ({capability: 'banner', name: `${terminalName(app)}'s notification`}),
  tmuxMessage: {capability: 'banner', name: 'a tmux message'},
  bell: {capability: 'sound', name: "the terminal's bell"},
  idle: (desktop: Named) => onDesktop('idle', 'the idle time', desktop),
  lock: (desktop: Named) => onDesktop('lock', 'the screen lock', desktop),
  focus: (app: Named, desktop: Named) => onDesktop('focus', `the focus of ${terminalName(app)}`, desktop),
  tint: (app: Named): Method => ({capability: 'tint', name: `the colours of ${terminalName(app)}`}),
  selectTab: (app: Named): Method => ({capability: 'jump', name: `selecting a tab of ${terminalName(app)}`}),
  raiseWindow: (app: Named, desktop: Named) =>
    onDesktop('jump', `raising a window of ${terminalName(app)}`, desktop),
};
