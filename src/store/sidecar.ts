/** Starts the sidecar when it is missing or older. Cheap when it runs; never throws; BELLBOARD_NO_SIDECAR stops it. */
export function ensureSidecar(): void {}

/** Records the allowlisted part of this environment (display, D-Bus, PATH, SSH agent) for the sidecar. */
export function recordDesktopEnv(): void {}
