import type { Contents } from '../../shared/contents';
import type { TimeRange } from '../../shared/frame';
import type { HealthByCollector, Machine } from '../../shared/machine';
import type { Report } from '../../shared/report';
import type { Archive } from '../archive/archive';
import { judgedRange } from '../archive/judged-range';
import { reportOn } from '../report';

/** All that an HTML snapshot holds, short of its figures. */
export interface Overview {
  /** Its span is that of the samples in the exported range. */
  contents: Contents & { span: TimeRange };
  machine: Machine;
  health: HealthByCollector;
  /** The last of several runs, where the report is on that and not on the whole span. */
  judged?: TimeRange;
  /** From the recording itself and not from what was kept of it. */
  report: Report;
}

export function overviewOf(archive: Archive, range: TimeRange): Overview {
  const { recording, machine, health } = archive.outline(range, 1);
  const { span } = recording;
  if (!span) throw new Error('Nothing was recorded in that range. Choose another.');
  const contents = archive.contents();
  const judged = judgedRange(contents, range);
  const report = reportOn(archive, judged);
  return {
    contents: { ...contents, span },
    machine,
    health,
    report,
    ...(judged !== range && { judged }),
  };
}

export function headingOf({ contents, report, machine }: Overview): string {
  const unnamed = contents.log && machine.gpus.length > 0 ? 'GPU log' : 'Recording';
  return contents.title ?? report.job?.name ?? (machine.hostname || unnamed);
}
