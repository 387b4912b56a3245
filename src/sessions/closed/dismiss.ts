import {defineRecords} from '../../store/records.ts';
import * as z from 'zod/mini';

/** Takes a closed session off the list. Its conversation stays with the agent. */
export function dismissClosed(id: string): void {
  defineRecords('closed', z.unknown()).remove(id);
}
