import type { Requests } from '../shared/api';

export const REQUEST_CHANNEL = 'stallwatch:request';
export const UPDATE_CHANNEL = 'stallwatch:update';

/** Everything that crosses the request channel. */
export interface BridgeRequests extends Requests {
  /** Asks for the history and the whole state, and for updates from then on. */
  subscribe(): Promise<void>;
}
