import { processes } from 'systeminformation';
import type { ProcessReading } from '../../core/processes/reading';
import { Background } from '../background';
import { CollectorFault, type ProcessSource } from '../source';
import { fresh } from './fresh';
import { everySeconds } from './pace';
import { runPs } from './ps';
import { unixReadings } from './unix-processes';
import { windowsReadings } from './windows-processes';

const ON_WINDOWS = process.platform === 'win32';

export function processSource(closed: AbortSignal): ProcessSource {
  const list = fresh(processes, closed);

  async function read(): Promise<ProcessReading[]> {
    const { value, atMs } = await list();
    const readings = ON_WINDOWS
      ? windowsReadings(value.list, atMs)
      : unixReadings(value.list, atMs, await runPs(closed), process.getuid?.());
    // This process at least is running, so an empty list is a failure and not an empty machine.
    if (readings.length === 0)
      throw new CollectorFault('failed', 'The system listed no processes.');
    return readings;
  }

  // On Windows each list also asks for the state of every thread.
  const latest = new Background(read, everySeconds(ON_WINDOWS ? 2 : 1, 'Listing processes'));
  return {
    scan: ({ nowMs }) => latest.poll(nowMs),
    async startTimeOf(pid) {
      const found = ON_WINDOWS
        ? (await read()).find((reading) => reading.pid === pid)
        : (await runPs(closed)).get(pid);
      return found?.startTime ?? null;
    },
    gpuHolders: () => null,
  };
}
