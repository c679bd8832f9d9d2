import { packHistory } from '../../core/recording/packed';
import { ALL_TIME, type TimeRange } from '../../shared/frame';
import type { HistoryStatus } from '../../shared/library';
import type { Monitor } from '../monitor';
import type { RollingHistory } from '../rolling-history';
import type { Lane } from './lane';
import { QUICK_MS, type Lanes } from './lanes';
import type { HistoryAddress } from './protocol';

/** An old measure is still right, as memory covers the rest; it only has more of memory copied. */
const MEASURE_LASTS_MS = 10_000;
/** Each try at a disk that hangs holds up the charts. */
const FAILURE_LASTS_MS = 120_000;

type Measure = Pick<HistoryStatus, 'span' | 'bytes' | 'fault'>;
const NOTHING: Measure = { span: null, bytes: 0, fault: null };

export type LiveMonitor = Pick<
  Monitor,
  'recording' | 'state' | 'addMark' | 'removeMark' | 'forget'
>;

/** Stands behind `HISTORY_ID`: the file as far as it goes, and the monitor's memory for the rest. */
export class HistorySource {
  private measured: { measure: Measure; staleAt: number } | undefined;

  constructor(
    private readonly monitor: LiveMonitor,
    private readonly history: RollingHistory,
    private readonly lanes: Lanes,
  ) {}

  async status(): Promise<Omit<HistoryStatus, 'folder'>> {
    const { span, bytes, fault } = await this.measure(this.lanes.files);
    const live = this.monitor.recording.span;
    return {
      span:
        span && live
          ? { from: Math.min(span.from, live.from), to: Math.max(span.to, live.to) }
          : (span ?? live),
      bytes,
      kept: this.history.path !== null,
      fault: this.history.whyNotKept ?? this.history.fault ?? fault,
    };
  }

  /** Holds the samples that are not on disk as far as they overlap `needed`. */
  async address(needed: TimeRange = ALL_TIME): Promise<HistoryAddress> {
    const { span } = await this.lastMeasure();
    const { recording, state } = this.monitor;
    const { path } = this.history;
    // The disk reaches into the future once the clock has been set back.
    const until = span ? Math.min(span.to, recording.span?.to ?? Infinity) : -Infinity;
    const rows = recording
      .rowsIn({ from: Math.max(needed.from, until), to: needed.to })
      // Stored times are rounded.
      .filter(({ end }) => end > until + 1)
      .map((row) => (row.start < until + 1 ? { ...row, start: until } : row));
    return {
      stored: path && span ? { path, until } : null,
      recent: packHistory({ ...recording.toHistory(), rows }),
      processes: this.history.recentProcesses.filter(({ time }) => time > until),
      machine: state.machine,
      health: state.health,
    };
  }

  addMark(time: number, text: string): void {
    this.monitor.addMark(time, text);
    // The mark is kept with the samples, and shares their fate if the disk fails.
    void this.history.flush();
  }

  async removeMark(time: number, text: string): Promise<void> {
    await this.history.flush();
    const { path } = this.history;
    const { files } = this.lanes;
    if (path && (await this.measure(this.lanes.files)).span)
      await files.run(QUICK_MS, 'removeMark', path, time, text);
    this.monitor.removeMark(time, text);
  }

  async clear(): Promise<void> {
    await this.history.clear();
    this.monitor.forget();
    this.measured = undefined;
  }

  private async lastMeasure(): Promise<Measure> {
    const { measured } = this;
    if (this.history.isOn && measured && performance.now() < measured.staleAt)
      return measured.measure;
    return this.measure(this.lanes.charts);
  }

  private async measure(lane: Lane): Promise<Measure> {
    const { path } = this.history;
    if (!path || !this.history.isOn) return NOTHING;
    const askedAt = performance.now();
    const measure = await lane.run(QUICK_MS, 'measureHistory', path).then(
      (found) => ({ ...found, fault: null }),
      ({ message }: Error) => ({
        ...NOTHING,
        fault: `The stored history cannot be read. ${message}`,
      }),
    );
    const hung = performance.now() - askedAt > QUICK_MS / 2;
    this.measured = {
      measure,
      staleAt: performance.now() + (hung ? FAILURE_LASTS_MS : MEASURE_LASTS_MS),
    };
    return measure;
  }
}
