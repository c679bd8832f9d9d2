import type { Contents, Run } from '../../shared/contents';
import type { TimeRange } from '../../shared/frame';
import type { History, Row } from '../../shared/history';
import type { HealthByCollector, Machine } from '../../shared/machine';
import { isSameProcess, type Job } from '../../shared/processes';
import { endAmong, rangeOf, rowsOfMainJob } from '../diagnosis/observation';
import { Recording } from '../recording/recording';
import { planReading } from '../store/plan';
import { thin } from '../store/thin';
import type { Archive, Excerpt } from './archive';
import { Pyramid } from './pyramid';
import { piecesOf, placesIn, spanOf, tableOf, type RowTable } from './row-table';

const ROWS_PER_PIECE = 1024;
/** Fine enough to tell which job a range is about. */
const SURVEY_ROWS = 4096;
/** Levels are eight times apart, so this leaves an outline at least half of the rows it asks for. */
const SURPLUS = 4;

export interface Held {
  history: Omit<History, 'rows'> & { rows: Row[] | RowTable };
  machine: Machine;
  health: HealthByCollector;
  /** What is left out is taken from the history, as one run. */
  contents?: Partial<Contents>;
}

/** An archive of what is already in memory. It lists no processes. */
export function memoryArchive({ history, machine, health, contents }: Held): Archive {
  const { columns, events } = history;
  const table = Array.isArray(history.rows) ? tableOf(history.rows) : history.rows;
  const pyramid = new Pyramid(table);
  const span = spanOf(table);

  const clip = ({ from, to }: TimeRange): TimeRange => ({
    from: Math.max(from, span?.from ?? 0),
    to: Math.min(to, span?.to ?? 0),
  });
  const rowsIn = (range: TimeRange, maxRows: number): Row[] =>
    pyramid.cover(pyramid.finestLevel(range, maxRows), range);
  const survey = (): Row[] => (span ? rowsIn(span, SURVEY_ROWS) : []);
  const excerptOf = (rows: Row[]): Excerpt => ({
    recording: new Recording({ columns, rows, events }),
    machine,
    health,
  });
  const lifeOf = (job: Job | null): TimeRange | null =>
    job && rangeOf(survey().filter((row) => isSameProcess(row.job, job)));

  function onlyRun(): Run {
    const { job } = rowsOfMainJob(survey());
    const end = endAmong(events.filter((event) => 'job' in event && isSameProcess(event.job, job)));
    const exit = end && { code: end.exitCode, signal: end.signal };
    return {
      span,
      command: null,
      jobName: job?.name ?? null,
      exit,
      wallSeconds: null,
      closed: true,
    };
  }

  return {
    contents: () => ({
      title: null,
      hostname: machine.hostname,
      span,
      times: 'clock',
      notes: [],
      ...contents,
      runs: contents?.runs ?? [onlyRun()],
    }),
    read(asked) {
      const range = clip(asked);
      if (range.from >= range.to) return excerptOf([]);
      const { job } = rowsOfMainJob(rowsIn(range, SURVEY_ROWS));
      const plan = planReading(range, lifeOf(job), (part, most) => pyramid.finestLevel(part, most));
      const rows = plan.flatMap((stretch) => pyramid.cover(stretch.level, stretch));
      // A sample that lies across two stretches comes with both.
      return excerptOf(rows.filter((row, index) => row.end !== rows[index - 1]?.end));
    },
    outline: (range, maxRows) => excerptOf(thin(rowsIn(clip(range), maxRows * SURPLUS), maxRows)),
    *samples(range) {
      const [first, pastLast] = placesIn(table, range);
      let unsent = events.filter(({ time }) => time >= range.from && time <= range.to);
      let left = pastLast - first;
      for (const rows of piecesOf(table, ROWS_PER_PIECE, [first, pastLast])) {
        left -= rows.length;
        const until = left > 0 ? (rows.at(-1) as Row).end : Infinity;
        yield { columns, rows, events: unsent.filter(({ time }) => time <= until) };
        unsent = unsent.filter(({ time }) => time > until);
      }
      if (unsent.length > 0) yield { columns, rows: [], events: unsent };
    },
    processesAt: () => null,
  };
}
