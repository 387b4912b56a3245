import type {RolloutLine} from './line.ts';

/** What Codex's settings let it do without asking, in a few words. */
export function describePermissionMode(
  settings: NonNullable<RolloutLine['thread_settings']>,
): string | undefined {
  const {permission_profile: profile, approvals_reviewer: reviewer} = settings;
  if (!profile) return undefined;
  if (profile.type === 'disabled' || profile.file_system?.type === 'unrestricted') return 'full access';
  if ((reviewer ?? 'user') !== 'user') return 'auto-review';
  if (!profile.file_system) return undefined;
  return profile.file_system.entries?.some(({access}) => access === 'write') ? 'workspace' : 'read only';
}
