import type { Contents } from '../../shared/contents';
import type { TimeRange } from '../../shared/frame';
import type { HealthByCollector, Machine } from '../../shared/machine';
import type { Report } from '../../shared/report';
import type { Archive } from '../archive/archive';
import { reportOn } from '../report';

/** All that an HTML snapshot holds, short of its figures. */
export interface Overview {
  /** Its span is that of the samples in the exported range. */
  contents: Contents & { span: TimeRange };
  machine: Machine;
  health: HealthByCollector;
  /** On that span, from the recording itself and not from what was kept of it. */
  report: Report;
}

export function overviewOf(archive: Archive, range: TimeRange): Overview {
  const { recording, machine, health } = archive.outline(range, 1);
  const { span } = recording;
  if (!span) throw new Error('Nothing was recorded in that range. Choose another.');
  const contents = { ...archive.contents(), span };
  return { contents, machine, health, report: reportOn(archive, range) };
}

export function headingOf({ contents, report, machine }: Overview): string {
  const unnamed = contents.log && machine.gpus.length > 0 ? 'GPU log' : 'Recording';
  return contents.title ?? report.job?.name ?? (machine.hostname || unnamed);
}
