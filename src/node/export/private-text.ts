import { homedir, userInfo } from 'node:os';
import type { Archive } from '../../core/archive/archive';
import { markdownReport } from '../../core/export/markdown';
import type { User } from '../../core/privacy/people';
import { PrivateArchive } from '../../core/privacy/private-archive';
import { privateReport } from '../../core/privacy/private-report';
import type { TimeRange } from '../../shared/frame';
import type { Report } from '../../shared/report';

export function thisUser(): User {
  try {
    return { name: userInfo().username, home: homedir() };
  } catch {
    // A container may run under an id that has no account, and its processes are listed by that id.
    return { name: String(process.getuid?.() ?? ''), home: process.env.HOME ?? null };
  }
}

export const withoutPrivateIn = (archive: Archive, range: TimeRange): Archive =>
  new PrivateArchive(archive, range, thisUser());

export const withoutPrivate = (report: Report): Report => privateReport(report, thisUser());

export const markdownOf = (archive: Archive, range: TimeRange): string =>
  markdownReport(withoutPrivateIn(archive, range), range);
