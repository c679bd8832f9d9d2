import { posix } from 'node:path';
import type { ProcessReading } from '../../core/processes/reading';
import { commonReading, type ListedProcess } from './listed-process';
import type { PsEntry } from './ps';

/** What `ps` shows when there is no command line: [kthreadd], (python) or <defunct>. */
const PLACEHOLDER = /^[[(<]|^$/;
/** A macOS application, whose path may hold spaces. */
const APPLICATION = /^\/(?:(?! [-/]).)*\/([^/]+)\.app\/Contents\/MacOS\/\1(?= |$)/;

/** `ps` joins arguments with spaces, so one that holds a space comes back as two. */
function splitCommandLine(commandLine: string): string[] {
  if (PLACEHOLDER.test(commandLine)) return [];
  const [application = ''] = APPLICATION.exec(commandLine) ?? [];
  return [application, ...commandLine.slice(application.length).split(' ')].filter(Boolean);
}

/** A process that has ended between the two lists is left out. */
export function unixReadings(
  rows: ListedProcess[],
  atMs: number,
  entries: Map<number, PsEntry>,
  ownUid: number | undefined,
): ProcessReading[] {
  return rows.flatMap((row) => {
    const entry = entries.get(row.pid);
    if (!entry) return [];
    const argv = splitCommandLine(entry.commandLine);
    return {
      ...commonReading(row, atMs),
      startTime: entry.startTime,
      name: argv[0] ? posix.basename(argv[0]) : row.name,
      argv,
      own: entry.uid === ownUid,
      kernel: entry.commandLine.startsWith('[') && row.state !== 'zombie',
    };
  });
}
