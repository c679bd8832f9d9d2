import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { History } from '../src/shared/history';
import type { Machine } from '../src/shared/machine';

const FOLDER = fileURLToPath(new URL('recordings', import.meta.url));
const DIGITS = 5;

/** What really happened, from the job and the lab alone. Times are in epoch milliseconds. */
export interface Truth {
  /** The end of each step, on every rank. */
  steps: number[];
  /** The start of each checkpoint. */
  gaps: number[];
  /** When a stall began in mid-run. */
  onset: number | null;
  /** When the job died for want of memory or space. */
  exhaustion: number | null;
}

/** One run of one scenario. */
export interface Fixture {
  history: History;
  machine: Machine;
  /** Its GPUs were the stand-in driver's. */
  simulated: boolean;
  truth: Truth;
}

/** Values by column and steps by difference, which compress better. Null is unknown. */
interface Stored extends Omit<Fixture, 'history'> {
  rows: Omit<History['rows'][number], 'mean'>[];
  columns: Record<string, (number | null)[]>;
  events: History['events'];
}

const pathOf = (name: string) => `${FOLDER}/${name}.json.gz`;

export function hasFixture(name: string): boolean {
  return fs.existsSync(pathOf(name));
}

export function saveFixture(name: string, { history, machine, simulated, truth }: Fixture): void {
  const stored: Stored = {
    machine: {
      ...machine,
      hostname: '',
      disks: machine.disks.map((disk) => ({ ...disk, mountPoints: [] })),
      mounts: [],
    },
    simulated,
    truth: { ...truth, steps: truth.steps.map((time, at) => time - (truth.steps[at - 1] ?? 0)) },
    rows: history.rows.map(({ start, end, job }) => ({ start, end, job })),
    columns: Object.fromEntries(
      history.columns
        .map((id, column) => [id, history.rows.map(({ mean }) => round(mean[column]))] as const)
        // A network mount's id is its path.
        .filter(([id]) => !id.startsWith('mount.')),
    ),
    events: history.events,
  };
  fs.mkdirSync(FOLDER, { recursive: true });
  fs.writeFileSync(pathOf(name), gzipSync(JSON.stringify(stored), { level: 9 }));
}

/** `new Recording(loadFixture(name).history)` is the run as Stallwatch saw it. */
export function loadFixture(name: string): Fixture {
  const { rows, columns, events, truth, ...rest }: Stored = JSON.parse(
    gunzipSync(fs.readFileSync(pathOf(name))).toString(),
  );
  const series = Object.values(columns);
  let time = 0;
  return {
    ...rest,
    truth: { ...truth, steps: truth.steps.map((sinceLast) => (time += sinceLast)) },
    history: {
      columns: Object.keys(columns) as History['columns'],
      rows: rows.map((row, at) => ({
        ...row,
        mean: Float64Array.from(series, (values) => values[at] ?? NaN),
      })),
      events,
    },
  };
}

function round(value = NaN): number | null {
  return Number.isNaN(value) ? null : Number(Number(value.toPrecision(DIGITS)).toFixed(3));
}
