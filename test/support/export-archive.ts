import type { Archive } from '../../src/core/archive/archive';
import { memoryArchive } from '../../src/core/archive/memory-archive';
import type { Recording } from '../../src/core/recording/recording';
import type { Contents } from '../../src/shared/contents';
import { UNKNOWN_MACHINE, type HealthByCollector, type Machine } from '../../src/shared/machine';

export interface Surroundings {
  machine?: Partial<Machine>;
  health?: HealthByCollector;
  contents?: Partial<Contents>;
}

export function archiveOf(
  recording: Recording,
  { machine, health = {}, contents }: Surroundings = {},
): Archive {
  const history = recording.toHistory();
  return memoryArchive({ history, machine: { ...UNKNOWN_MACHINE, ...machine }, health, contents });
}
