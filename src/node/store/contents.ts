import { endAmong } from '../../core/diagnosis/observation';
import { parseJob, parseTexts } from '../../core/store/stored-json';
import type { Contents, Run } from '../../shared/contents';
import { ALL_TIME } from '../../shared/frame';
import { isSameProcess } from '../../shared/processes';
import { readAbout, readingMsOf } from './about';
import { eventsOfRun } from './event-reader';
import { readRuns, spanOf, type StoredRun } from './runs';
import { latestMachine } from './state-reader';
import type { Statements } from './statements';

const TIMES = ['clock', 'elapsed', 'order'] as const;
const LATEST_ENDS = 16;

function describeRun(sql: Statements, run: StoredRun): Run {
  const { command, closed } = sql.one<{ command: string | null; closed: number }>(
    'SELECT command, closed FROM runs WHERE id = ?',
    run.id,
  );
  // With max(), SQLite takes the other columns from the row that has it.
  const [longest] = sql.all<{ data: string }>(
    'SELECT data, max(end_ms - start_ms) FROM jobs WHERE run = ? HAVING data NOTNULL',
    run.id,
  );
  const job = longest ? parseJob(longest.data) : null;
  // Under `run` there is one job, which may have been too brief for any sample.
  const end = endAmong(
    eventsOfRun(sql, run, 'end', ALL_TIME, LATEST_ENDS).filter(
      (event) => command !== null || ('job' in event && isSameProcess(event.job, job)),
    ),
  );
  return {
    span: run.span,
    command: command === null ? null : parseTexts(command),
    jobName: (end?.job ?? job)?.name ?? null,
    exit: end && { code: end.exitCode, signal: end.signal },
    wallSeconds: end?.wallSeconds ?? null,
    ...(end?.interruptedBy && { interruptedBy: end.interruptedBy }),
    closed: closed === 1,
  };
}

export function readContents(sql: Statements): Contents {
  const runs = readRuns(sql);
  const { title = null, times, notes = '[]' } = readAbout(sql);
  const described = runs.findLast(({ span }) => span) ?? (runs[0] as StoredRun);
  return {
    title,
    hostname: latestMachine(sql, described).hostname,
    span: spanOf(runs),
    runs: runs.map((run) => describeRun(sql, run)),
    times: TIMES.find((known) => known === times) ?? 'clock',
    notes: parseTexts(notes),
    readingMs: readingMsOf(sql),
  };
}
