import type { Contents } from '../../shared/contents';
import type { RecordedEvent } from '../../shared/events';
import type { TimeRange } from '../../shared/frame';
import type { History } from '../../shared/history';
import type { HealthByCollector } from '../../shared/machine';
import type { Job, ProcessesAt } from '../../shared/processes';
import type { Archive, Excerpt } from '../archive/archive';
import { Recording } from '../recording/recording';
import { PrivateDevices } from './devices';
import { maskArguments } from './mask';
import type { User } from './people';
import { Scrubber } from './scrub';
import { isOwn, survey } from './survey';

/** "python" of "python train.py". */
export const programOf = (name: string): string => name.replace(/\s.*/s, '');

export function privateHealth(health: HealthByCollector, scrub: Scrubber): HealthByCollector {
  return Object.fromEntries(
    Object.entries(health).map(([id, { state, reason }]) => [
      id,
      { state, reason: reason && scrub.prose(reason) },
    ]),
  );
}

/**
 * An archive without secrets, user names, home folders and other people's command lines. Every
 * export reads through it, so what is derived from it, such as a verdict, is clean too.
 */
export class PrivateArchive implements Archive {
  private readonly scrub: Scrubber;
  private readonly devices: PrivateDevices;
  private readonly ownJobs: Set<string>;
  private readonly jobs = new WeakMap<Job, Job>();
  private readonly commands = new Map<string, string>();
  private readonly plain: Contents;

  /** `range` is what will be exported. Names and owners are learnt from there. */
  constructor(
    private readonly archive: Archive,
    private readonly range: TimeRange,
    private readonly user: User,
  ) {
    const { accounts, texts, devices, ownJobs } = survey(archive, range, user);
    this.scrub = new Scrubber(user, accounts, texts);
    this.devices = new PrivateDevices(this.scrub, devices);
    this.ownJobs = ownJobs;
    this.plain = archive.contents();
  }

  contents(): Contents {
    const { scrub, range } = this;
    const { title, hostname, runs, notes, ...rest } = this.plain;
    return {
      ...rest,
      title: title && scrub.text(title),
      hostname: scrub.hostname(hostname),
      notes: notes.map((note) => scrub.prose(note)),
      runs: runs.map(({ command, jobName, ...run }) => {
        // What ran at other times is no part of the export.
        const outside = run.span && (run.span.to <= range.from || run.span.from >= range.to);
        if (outside) return { ...run, command: null, jobName: null };
        return {
          ...run,
          command: command && maskArguments(command).map((word) => scrub.prose(word)),
          jobName: jobName && this.jobName(jobName),
        };
      }),
    };
  }

  read(range: TimeRange): Excerpt {
    return this.excerpt(this.archive.read(range));
  }

  outline(range: TimeRange, maxRows: number): Excerpt {
    return this.excerpt(this.archive.outline(range, maxRows));
  }

  *samples(range: TimeRange): Iterable<History> {
    for (const piece of this.archive.samples(range)) yield this.history(piece);
  }

  processesAt(time: number): ProcessesAt | null {
    const list = this.archive.processesAt(time);
    if (!list) return null;
    const rows = list.rows
      .filter(({ inJob }) => inJob)
      .map((process) => {
        const name = this.command(process.name);
        const own = isOwn(process, list.time, this.plain.runs, this.user);
        return { ...process, name, user: null, command: own ? this.command(process.command) : '' };
      });
    return { ...list, rows };
  }

  /** The same few come again every few seconds. */
  private command(line: string): string {
    const scrubbed = this.commands.get(line) ?? this.scrub.text(line);
    this.commands.set(line, scrubbed);
    return scrubbed;
  }

  private excerpt({ recording, machine, health }: Excerpt): Excerpt {
    return {
      recording: new Recording(this.history(recording.toHistory())),
      machine: this.devices.machine(machine),
      health: privateHealth(health, this.scrub),
    };
  }

  private history({ columns, rows, events }: History): History {
    return {
      columns: columns.map((id) => this.devices.metric(id)),
      rows: rows.map((row) => ({ ...row, job: row.job && this.job(row.job) })),
      events: events.map((event) => this.event(event)),
    };
  }

  private jobName(name: string): string {
    return this.command(this.ownJobs.has(name) ? name : programOf(name));
  }

  private job(job: Job): Job {
    const scrubbed = this.jobs.get(job) ?? { ...job, name: this.jobName(job.name) };
    this.jobs.set(job, scrubbed);
    return scrubbed;
  }

  private event(event: RecordedEvent): RecordedEvent {
    switch (event.kind) {
      case 'mark':
        return { ...event, text: this.scrub.text(event.text) };
      case 'rival': {
        // Whose it is was never recorded.
        const { rival } = event;
        return {
          ...event,
          rival: rival && { ...rival, name: this.command(programOf(rival.name)) },
        };
      }
      case 'end':
      case 'oom-kill':
        return { ...event, job: this.job(event.job) };
    }
  }
}
