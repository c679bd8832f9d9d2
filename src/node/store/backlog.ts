import type { Update } from '../../shared/api';
import type { Entry } from './protocol';

/** About 30 minutes of a machine with 64 cores and 8 GPUs, at one sample a second. */
const MAX_VALUES = 600_000;
const VALUES_PER_PROCESS = 16;

function sizeOf({ frame, jobProcesses = [] }: Entry): number {
  return 1 + Object.keys(frame?.values ?? {}).length + jobProcesses.length * VALUES_PER_PROCESS;
}

/** The entries that are not yet known to be saved. When it is full, the oldest samples go. */
export class Backlog {
  /** The time of the samples that had to go. */
  droppedMs = 0;
  private readonly queue: { entry: Entry; size: number }[] = [];
  private size = 0;
  private count = 0;
  /** What the entries that have left said last. */
  private readonly said: Pick<Entry, 'machine' | 'health'> = {};

  get length(): number {
    return this.queue.length;
  }

  add({ frame, events, jobProcesses, state: { machine, health } = {} }: Update): void {
    if (!(frame ?? events ?? jobProcesses ?? machine ?? health)) return;
    const number = ++this.count;
    const entry = { number, time: Date.now(), frame, events, jobProcesses, machine, health };
    const size = sizeOf(entry);
    this.queue.push({ entry, size });
    this.size += size;
    while (this.size > MAX_VALUES && this.queue.length > 1) this.dropOldest();
  }

  /** The first has the hardware and the health as they then were, in case the file is new. */
  oldest(count: number): Entry[] {
    return this.queue.slice(0, count).map(({ entry }, index) => {
      if (index > 0) return entry;
      const { machine = this.said.machine, health = this.said.health } = entry;
      return { ...entry, machine, health };
    });
  }

  /** Forgets the entries up to this number. */
  confirm(number: number): void {
    while (this.queue[0] && this.queue[0].entry.number <= number) this.shift();
  }

  private shift(): Entry {
    const { entry, size } = this.queue.shift() as (typeof this.queue)[number];
    this.size -= size;
    this.said.machine = entry.machine ?? this.said.machine;
    this.said.health = entry.health ?? this.said.health;
    return entry;
  }

  /** Its events pass to the next entry. */
  private dropOldest(): void {
    const { frame, events } = this.shift();
    const next = this.queue[0]?.entry as Entry;
    this.droppedMs += frame?.elapsedMs ?? 0;
    if (events) next.events = [...events, ...(next.events ?? [])];
  }
}
