import {updateEntries} from './records.ts';

/** Takes a closed session off the list. Its conversation stays with the agent. */
export function dismissClosed(id: string): void {
  updateEntries((entries) => entries.map((entry) => (entry.id === id ? {...entry, details: null} : entry)));
}
