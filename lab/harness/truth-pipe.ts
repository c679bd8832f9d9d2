import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

/** One call of `truth.tell` in a job. */
export interface Told {
  kind: string;
  time: number;
  pid: number;
  details: string[];
}

/** As much as a pipe holds, so one read takes everything and never splits a line. */
const PIPE_BYTES = 65_536;

export function openTruthPipe(path: string) {
  execFileSync('mkfifo', [path]);
  const pipe = fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
  const buffer = Buffer.alloc(PIPE_BYTES);
  return {
    /** What has been told since the last call. */
    poll(): Told[] {
      // An empty pipe would refuse the read.
      fs.writeSync(pipe, '\n');
      const lines = buffer.toString('utf8', 0, fs.readSync(pipe, buffer)).split('\n');
      return lines.filter(Boolean).map((line) => {
        const [kind = '', time, pid, ...details] = line.split(' ');
        return { kind, time: Math.round(Number(time)), pid: Number(pid), details };
      });
    },
    close: () => fs.closeSync(pipe),
  };
}
