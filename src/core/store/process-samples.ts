import type { ProcessRow } from '../../shared/processes';
import { roundToDigits } from './precision';

/** One process at one time. The fields are named one by one, so that nothing is stored unawares. */
export function sampleProcess(time: number, row: ProcessRow) {
  const rounded = (value: number | null, scale: number): number | null =>
    value === null ? null : Math.round(roundToDigits(value * scale, 4)) / scale;
  return {
    time,
    pid: row.pid,
    startTime: row.startTime,
    parentPid: row.parentPid,
    name: row.name,
    command: row.command,
    user: row.user,
    state: row.state,
    threads: row.threads,
    cpuCores: rounded(row.cpuCores, 100),
    memoryBytes: row.memoryBytes,
    readBytesPerSecond: rounded(row.readBytesPerSecond, 1),
    writeBytesPerSecond: rounded(row.writeBytesPerSecond, 1),
    gpuPercent: rounded(row.gpuPercent, 1),
    gpuMemoryBytes: row.gpuMemoryBytes,
    gpuInferred: row.gpuInferred,
  };
}

export type ProcessSample = ReturnType<typeof sampleProcess>;

/** JSON with one array a field, process by process, since like beside like compresses well. */
export function encodeProcessSamples(samples: readonly ProcessSample[]): string {
  const sorted = samples.toSorted((a, b) => a.pid - b.pid || a.time - b.time);
  const fields = Object.keys(sorted[0] ?? {}) as (keyof ProcessSample)[];
  return JSON.stringify(
    Object.fromEntries(fields.map((field) => [field, sorted.map((sample) => sample[field])])),
  );
}

/** Checks nothing, so it is for what the writer itself has just stored. */
export function decodeProcessSamples(json: string): ProcessSample[] {
  return samplesOf(JSON.parse(json) as Record<string, unknown[]>);
}

export function samplesOf(columns: Record<string, unknown[]>): ProcessSample[] {
  const fields = Object.entries(columns);
  return (fields[0]?.[1] ?? []).map((_, index) => {
    const sample: Record<string, unknown> = {};
    for (const [field, values] of fields) sample[field] = values[index];
    return sample as ProcessSample;
  });
}
