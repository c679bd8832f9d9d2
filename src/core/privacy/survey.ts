import type { Run } from '../../shared/contents';
import type { TimeRange } from '../../shared/frame';
import type { HealthByCollector } from '../../shared/machine';
import type { ProcessRow } from '../../shared/processes';
import type { Archive } from '../archive/archive';
import { deviceNames } from './devices';
import type { User } from './people';

/** An outline keeps this many jobs apart. One that it misses counts as somebody else's. */
const SURVEY_ROWS = 512;

/** What has to be known of a range before any of it is handed out. */
export interface Survey {
  accounts: string[];
  /** All that may give away a name. */
  texts: string[];
  devices: string[];
  /** The names of the range's jobs, less those that somebody else ran. */
  ownJobs: Set<string>;
}

/** A process is the user's own if it has their name, or if they had Stallwatch start it. */
export function isOwn(process: ProcessRow, time: number, runs: Run[], user: User): boolean {
  const started = runs.some(
    ({ command, span }) => command && span && span.from <= time && time <= span.to,
  );
  return (started && process.inJob) || (process.user !== null && process.user === user.name);
}

/** Where no process tells: the system hides another user's job from the recorder. */
export const isOthersJob = ({ job }: HealthByCollector): boolean => job?.state === 'denied';

export function survey(archive: Archive, range: TimeRange, user: User): Survey {
  const { title, notes, runs } = archive.contents();
  const { recording, machine, health } = archive.outline(range, SURVEY_ROWS);
  const { columns, rows, events } = recording.toHistory();
  const devices = deviceNames(columns, machine);
  const texts = new Set([
    title ?? '',
    ...notes,
    ...devices,
    ...runs.map(({ command }) => command?.join(' ') ?? ''),
    ...events.flatMap((event) => (event.kind === 'mark' ? event.text : [])),
    ...machine.disks.flatMap(({ mountPoints }) => mountPoints),
    ...machine.mounts.map(({ server }) => server),
    ...Object.values(health).map(({ reason }) => reason ?? ''),
  ]);

  const lastSeen = new Map(
    rows.flatMap(({ job, end }) => (job ? [[`${job.pid} ${job.name}`, { job, end }]] : [])),
  );
  const accounts = new Set<string>();
  const othersJobs = new Set<string>();
  for (const { job, end } of lastSeen.values()) {
    const { rows: processes = [], time = end } = archive.processesAt(end) ?? {};
    for (const { command, user: account } of processes) {
      texts.add(command);
      if (account !== null) accounts.add(account);
    }
    // The root may have ended before the last list was made.
    const root =
      processes.find(({ pid }) => pid === job.pid) ?? processes.find(({ inJob }) => inJob);
    const isOthers = root?.user ? !isOwn(root, time, runs, user) : isOthersJob(health);
    if (isOthers) othersJobs.add(job.name);
  }
  const jobs = [
    ...Array.from(lastSeen.values(), ({ job }) => job.name),
    // One that we started may have ended before any sample. Only its parent learns how.
    ...events.flatMap((event) =>
      event.kind === 'end' && (event.exitCode ?? event.signal) !== null ? event.job.name : [],
    ),
  ];
  const ownJobs = new Set(jobs.filter((name) => !othersJobs.has(name)));
  return { accounts: [...accounts], texts: [...texts], devices, ownJobs };
}
