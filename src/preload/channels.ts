import type { Requests } from '../shared/api';
import type { Listed } from '../shared/library';

export const REQUEST_CHANNEL = 'stallwatch:request';
export const UPDATE_CHANNEL = 'stallwatch:update';

/** Everything that crosses the request channel. */
export interface BridgeRequests extends Requests {
  /** Asks for the history and the whole state, and for updates from then on. */
  subscribe(): Promise<void>;
  /** Only the preload knows the paths of dropped files, and only it can make this request. */
  addPaths(paths: string[]): Promise<Listed[]>;
}
