import type { Contents, Run } from '../../shared/contents';
import { format } from '../../shared/format';
import { MAX_INTERVAL_MS } from '../../shared/frame';
import type { Listed } from '../../shared/library';
import { formatDay } from '../charts/clock';

/** A file that is being written trails the present by one interval, and by its writer's delay. */
const LONGEST_QUIET_MS = MAX_INTERVAL_MS + 10_000;

export function contentsOf({ contents }: Listed): Contents | null {
  return contents.ok ? contents.value : null;
}

export function nameOf(listed: Listed): string {
  const contents = contentsOf(listed);
  const jobName = listed.place === 'outside' ? null : contents?.runs.at(-1)?.jobName;
  return contents?.title ?? jobName ?? listed.fileName;
}

export function commandOf(listed: Listed): string | null {
  return contentsOf(listed)?.runs.at(-1)?.command?.join(' ') ?? null;
}

/** Null where the time of day is unknown. */
export function startOf(listed: Listed): number | null {
  const contents = contentsOf(listed);
  return contents?.times === 'clock' ? (contents.span?.from ?? null) : null;
}

/** Without the pauses between its runs. Null where the time between samples is unknown. */
export function lengthMsOf({ runs, span, times }: Contents): number | null {
  if (!span || times === 'order') return null;
  const spans = runs.length > 0 ? runs.flatMap((run) => run.span ?? []) : [span];
  return spans.reduce((sum, { from, to }) => sum + to - from, 0);
}

export interface Status {
  kind: 'writing' | 'interrupted' | 'failed' | 'finished';
  label: string;
  help: string;
}

function failureOf({ exit }: Run): string | null {
  return exit?.signal ?? (exit?.code ? `Exit ${exit.code}` : null);
}

/** How it ended, or that it has not. Null where nothing is known of that, as for a log. */
export function statusOf({ runs, span }: Contents, now: number): Status | null {
  const last = runs.at(-1);
  if (last && !last.closed && span && now - span.to < LONGEST_QUIET_MS)
    return { kind: 'writing', label: 'Recording', help: 'It is still being written.' };
  const failures = runs.flatMap((run) => failureOf(run) ?? []);
  const failure = failures.at(-1);
  if (failure) {
    const which = runs.length > 1 ? `${failures.length} of its ${runs.length} runs` : 'The job';
    return { kind: 'failed', label: failure, help: `${which} failed.` };
  }
  if (last && !last.closed)
    return { kind: 'interrupted', label: 'Not closed', help: 'Its recorder has stopped writing.' };
  if (last?.interruptedBy)
    return {
      kind: 'interrupted',
      label: 'Stopped',
      help: `It was stopped by ${last.interruptedBy}.`,
    };
  if (last?.exit?.code !== 0) return null;
  return { kind: 'finished', label: 'Finished', help: 'The job exited with code 0.' };
}

/** "Today 14:05", "Wed 3 Mar 14:05", or the date alone for another year. */
export function formatWhen(time: number, now: number): string {
  const [then, today] = [new Date(time), new Date(now)];
  if (then.getFullYear() !== today.getFullYear()) return formatDay(time, true);
  const day = then.toDateString() === today.toDateString() ? 'Today' : formatDay(time);
  return `${day} ${then.toTimeString().slice(0, 5)}`;
}

export function counted(count: number, noun: string): string {
  return `${format(count, 'count')} ${noun}${count === 1 ? '' : 's'}`;
}
