import { homedir, userInfo } from 'node:os';
import { basename } from 'node:path';
import type { Archive } from '../../core/archive/archive';
import { judgedRange } from '../../core/archive/judged-range';
import { markdownReport } from '../../core/export/markdown';
import type { User } from '../../core/privacy/people';
import { PrivateArchive } from '../../core/privacy/private-archive';
import { privateLabels, textsOf } from '../../core/privacy/private-labels';
import { privateReport } from '../../core/privacy/private-report';
import { Scrubber } from '../../core/privacy/scrub';
import type { TimeRange } from '../../shared/frame';
import type { Report } from '../../shared/report';

function account(): User {
  try {
    return { name: userInfo().username, home: homedir() };
  } catch {
    // A container may run under an id that has no account, and its processes are listed by that id.
    return { name: String(process.getuid?.() ?? ''), home: process.env.HOME ?? null };
  }
}

export function thisUser(): User {
  const { name, home } = account();
  const { SUDO_USER = '', USER = '', LOGNAME = '' } = process.env;
  return { name, home, aliases: [SUDO_USER, USER, LOGNAME, basename(home ?? '')] };
}

export const withoutPrivateIn = (archive: Archive, range: TimeRange): Archive =>
  new PrivateArchive(archive, range, thisUser());

export const withoutPrivate = (report: Report): Report => privateReport(report, thisUser());

/** Cleans the title and the marks alone, so that scripts still find each metric by its id. */
export const withoutPrivateLabels = (report: Report): Report => ({
  ...report,
  ...privateLabels(report, new Scrubber(thisUser(), [], textsOf(report))),
});

export const markdownOf = (archive: Archive, range: TimeRange): string =>
  markdownReport(withoutPrivateIn(archive, range), judgedRange(archive.contents(), range));
