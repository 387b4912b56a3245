const MIB = 1024 * 1024;

/** Past a limit, that one item is refused with a reason in the log, and all else goes on. */
export const SIZE_LIMITS = {
  sessions: 1000,
  hookPayloadBytes: 16 * MIB,
  transcriptLineBytes: 64 * MIB,
  settingsBytes: MIB,
  /** The agents' files are not ours to limit, short of what is surely no settings file. */
  agentSettingsBytes: 16 * MIB,
};
