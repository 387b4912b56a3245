import * as z from 'zod/mini';
import type {Alert} from '../../core/alert.ts';
import type {DesktopEnv} from '../../store/sidecar/env.ts';

/** The session in the self-check's banners. The self-check takes the clicks on them, and the sidecar does not. */
export const SELFCHECK_SESSION_ID = 'selfcheck';

export const handleSchema = z.object({
  id: z.string(),
  /** On D-Bus, an id means something only to the running server that gave it out. */
  server: z.optional(z.object({busAddress: z.string(), busId: z.string(), uniqueName: z.string()})),
});

/** What a backend needs to replace or withdraw a banner that it showed. */
export type NotificationHandle = z.infer<typeof handleSchema>;

/** What a backend says about an alert that it delivered. */
export interface Delivery {
  /** For the log, where the backend knows more than its own name. */
  deliveredBy?: string;
  handle?: NotificationHandle;
}

/** One program or service that shows a banner or plays a sound. */
export interface Backend {
  name: string;
  /** Its success does not prove that anything was shown, so a terminal's own notification is tried first. */
  mayFailSilently?: boolean;
  /**
   * Rejects with the reason. `shown` is the handle that it last gave for this alert's key.
   * `timeoutMs` is how long it may wait for the user to answer the system's question about notifications.
   */
  deliver(
    alert: Alert,
    context: {shown?: NotificationHandle; onClick: () => void; timeoutMs?: number},
  ): Promise<Delivery | void>;
}

export interface BannerBackend extends Backend {
  /** Shows nothing. Rejects with the reason why no banner would show. It may give a more exact name than `name`. */
  check(env: DesktopEnv): Promise<string | void>;
  /** Rejects when the banner may still be showing. */
  withdraw?(shown: NotificationHandle): Promise<void>;
  /** A click on its banner jumps to the session. */
  isClickable?: boolean;
  /** What the user should know or do when banners depend on this backend. */
  warning?: string;
}
