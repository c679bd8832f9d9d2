import { spawnSync } from 'node:child_process';
import { CLI } from './subjects';

/** The wall time and peak resident size of one `stallwatch report`. */
export function timedReport(path: string): { seconds: number; megabytes: number } {
  const command = ['-f', '%e %M', process.execPath, CLI, 'report', path];
  const { status, stderr } = spawnSync('time', command, { encoding: 'utf8' });
  if (status !== 0) throw new Error(`report failed: ${stderr}`);
  const [seconds = NaN, kibibytes = NaN] = stderr.trim().split(/\s/).slice(-2).map(Number);
  return { seconds, megabytes: (kibibytes * 1024) / 1e6 };
}
