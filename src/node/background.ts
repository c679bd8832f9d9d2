import { CollectorFault } from './source';

/** Frames come a little early or late, and one that is just early must not cost a whole interval. */
const DUE_FROM = 0.97;

export interface BackgroundOptions {
  /** Names the work in a fault: "Reading the free space of /data". */
  doing: string;
  everyMs: number;
  deadlineMs: number;
}

/**
 * Slow or hang-prone work, kept off the sampler's path. At most one attempt is in flight,
 * so a dead mount or driver ties up one request and no more.
 */
export class Background<Value> {
  private latest: { value: Value } | { error: unknown } | undefined;
  private startedMs = -Infinity;
  private pending = false;

  constructor(
    private readonly fetch: () => Promise<Value>,
    private readonly options: BackgroundOptions,
  ) {}

  /** Starts the work when it is due, and gives its latest result or throws why there is none. */
  poll(nowMs: number): Value {
    const { doing, everyMs, deadlineMs } = this.options;
    if (!this.pending && nowMs - this.startedMs >= everyMs * DUE_FROM) void this.attempt(nowMs);
    if (this.pending && nowMs - this.startedMs > deadlineMs) {
      throw new CollectorFault(
        'timed-out',
        `${doing} has had no answer for over ${deadlineMs / 1000} s.`,
      );
    }
    if (!this.latest) throw new CollectorFault('starting', `${doing}.`);
    if ('error' in this.latest) throw this.latest.error;
    return this.latest.value;
  }

  private async attempt(nowMs: number): Promise<void> {
    this.pending = true;
    this.startedMs = nowMs;
    try {
      this.latest = { value: await this.fetch() };
    } catch (error) {
      this.latest = { error };
    }
    this.pending = false;
  }
}
