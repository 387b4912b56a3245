import * as z from 'zod/mini';
import {defineRecords} from '../records.ts';

/** By token: `doctor` writes one, and the sidecar removes it to show that it is working right now. */
export const pings = defineRecords('pings', z.literal(true));
