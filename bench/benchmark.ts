import type { Stage } from './stage';

export interface Settings {
  /** Length of a measured window. */
  seconds: number;
  warmUpSeconds: number;
  /** Length of the soak. */
  minutes: number;
  /** Length of the made-up recording. */
  hours: number;
  launches: number;
  /** Of jobs with and without Stallwatch, and the turns that each job takes. */
  pairs: number;
  turns: number;
  /** Of two comparisons of a job with itself, and one with a slower job. */
  rounds: number;
  series?: boolean;
  /** A running job for the visible app to follow, in place of its own pick. */
  pid?: number;
}

export interface Result {
  what: string;
  figure: string;
  target: string;
  met: boolean;
}

export type Benchmark = (stage: Stage, settings: Settings) => Promise<Result[]>;

export function cpuAgainstPeer(
  what: string,
  percent: number,
  peer: { name: string; percent: number; factor: number },
): Result {
  return {
    what: `${what}: CPU`,
    figure: `${percent.toFixed(2)}% of a core, ${(percent / peer.percent).toFixed(2)}× ${peer.name}`,
    target: `≤ ${peer.factor}× ${peer.name} (${peer.percent.toFixed(2)}%)`,
    met: percent <= peer.factor * peer.percent,
  };
}

export function memoryAtMost(what: string, megabytes: number, limit: number): Result {
  return {
    what: `${what}: memory`,
    figure: `${megabytes.toFixed(0)} MB PSS`,
    target: `≤ ${limit} MB`,
    met: megabytes <= limit,
  };
}
