import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/**
 * What systeminformation loses on macOS and Linux. It works a start time out from a rounded age,
 * so that it differs from call to call, and it drops arguments that hold a colon (`cuda:0`).
 */
export interface PsEntry {
  uid: number;
  startTime: number;
  commandLine: string;
}

const LINE = /^ *(\d+) +(-?\d+) +(\w{3} \w{3} +\d+ [\d:]{8} \d{4}) *(.*)$/gm;

export function parsePs(text: string): Map<number, PsEntry> {
  return new Map(
    [...text.matchAll(LINE)].map(([, pid, uid, started, commandLine = '']) => [
      Number(pid),
      { uid: Number(uid), startTime: Date.parse(`${started} UTC`), commandLine },
    ]),
  );
}

export async function runPs(signal: AbortSignal): Promise<Map<number, PsEntry>> {
  const columns = ['pid', 'uid', 'lstart', 'args'].flatMap((column) => ['-o', `${column}=`]);
  const { stdout } = await promisify(execFile)('ps', ['-A', '-ww', ...columns], {
    env: { ...process.env, TZ: 'UTC', LC_ALL: '', LC_TIME: 'C' },
    maxBuffer: Infinity,
    signal,
  });
  return parsePs(stdout);
}
