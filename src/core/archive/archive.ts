import type { Contents } from '../../shared/contents';
import type { TimeRange } from '../../shared/frame';
import type { History } from '../../shared/history';
import type { HealthByCollector, Machine } from '../../shared/machine';
import type { MetricId } from '../../shared/metrics';
import type { ProcessesAt } from '../../shared/processes';
import type { Recording } from '../recording/recording';

export interface Excerpt {
  recording: Recording;
  machine: Machine;
  /** As it was at the end of the range. */
  health: HealthByCollector;
}

/**
 * Anything that was recorded: a `.stall` file, the rolling history or an imported log. Reports,
 * exports, comparisons and views read it by range, and never ask which kind it is.
 */
export interface Archive {
  contents(): Contents;
  /** What a diagnosis needs: the range, and the earlier life of its job. Long stretches are folded. */
  read(range: TimeRange): Excerpt;
  /**
   * What a chart needs: the range alone, folded only where it has more than about `maxRows`.
   * Given `metrics`, it may leave out the others.
   */
  outline(range: TimeRange, maxRows: number, metrics?: MetricId[]): Excerpt;
  /** Every sample and event of the range, in pieces of bounded size that share their columns. */
  samples(range: TimeRange): Iterable<History>;
  /** The job's processes as last listed by this time; null where none were. */
  processesAt(time: number): ProcessesAt | null;
}
