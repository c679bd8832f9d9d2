import { memoryArchive } from '../../core/archive/memory-archive';
import { packHistory } from '../../core/recording/packed';
import { reportOn } from '../../core/report';
import type { Snapshot } from '../../core/snapshot/decode';
import { headingOf } from '../../core/snapshot/overview';
import type { SceneSource } from '../state/source';
import { contains } from '../state/viewport';

export function sourceOf(snapshot: Snapshot): SceneSource {
  const { contents, report } = snapshot;
  const archive = memoryArchive(snapshot);
  const { from, to } = snapshot.judged ?? contents.span;
  // Rows are kept to the millisecond.
  const judged = { from: from + 1, to: to - 1 };
  return {
    name: headingOf(snapshot),
    contents,
    async outline(range, maxRows) {
      const { recording, machine, health } = archive.outline(range, maxRows);
      return { history: packHistory(recording.toHistory()), machine, health };
    },
    report: async (range) => (contains(range, judged) ? report : reportOn(archive, range)),
    processesAt: async () => null,
  };
}
