import type { Archive, Excerpt } from '../../core/archive/archive';
import { memoryArchive } from '../../core/archive/memory-archive';
import { unpackHistory } from '../../core/recording/packed';
import { Recording } from '../../core/recording/recording';
import { rowsBy } from '../../core/recording/splice';
import type { RecordedEvent } from '../../shared/events';
import type { TimeRange } from '../../shared/frame';
import type { MetricId } from '../../shared/metrics';
import type { HistoryAddress } from './protocol';

const isSameMark = (a: RecordedEvent, b: RecordedEvent): boolean =>
  a.kind === 'mark' && b.kind === 'mark' && a.time === b.time && a.text === b.text;

const byTime = (a: RecordedEvent, b: RecordedEvent): number => a.time - b.time;

/** This machine's past as one archive: the disk's up to `until`, and the monitor's from then on. */
export function historyArchive(
  { recent, processes, machine, health }: Omit<HistoryAddress, 'stored'>,
  stored: { archive: Archive; until: number } | null,
): Archive {
  const history = unpackHistory(recent);
  const memory = memoryArchive({ history, machine, health });
  const listedBy = (time: number) => processes.findLast((list) => list.time <= time) ?? null;
  if (!stored) return { ...memory, processesAt: listedBy };

  const { archive: disk, until } = stored;
  const onDisk = ({ from, to }: TimeRange): TimeRange => ({ from, to: Math.min(to, until) });
  const columnsWith = (earlier: MetricId[]) => [...new Set([...earlier, ...history.columns])];
  /** Memory also holds marks on earlier times that the disk has not taken. */
  const unsaved = (saved: RecordedEvent[]): RecordedEvent[] =>
    history.events.filter((event) =>
      event.kind === 'mark' ? !saved.some((it) => isSameMark(it, event)) : event.time > until,
    );

  function join(range: TimeRange, earlier: Excerpt, later: Excerpt): Excerpt {
    const [old, fresh] = [earlier.recording.toHistory(), later.recording.toHistory()];
    const columns = fresh.rows.length > 0 ? columnsWith(old.columns) : old.columns;
    // A fold on disk may have grown past `until` since that was taken.
    const seam = Math.max(until, old.rows.at(-1)?.end ?? until);
    fresh.rows = fresh.rows
      .filter(({ end }) => end > seam)
      .map((row) => (row.start < seam ? { ...row, start: seam } : row));
    const saved = old.events.filter(({ kind, time }) => kind === 'mark' || time <= until);
    const recording = new Recording({
      columns,
      // A row may be shorter than the columns, which saves copying the many old ones.
      rows: [...old.rows, ...rowsBy(columns, fresh)],
      events: [...saved, ...unsaved(saved)].sort(byTime),
    });
    return { ...(range.to > until ? later : earlier), recording };
  }

  return {
    contents() {
      const [old, { span }] = [disk.contents(), memory.contents()];
      if (!span) return old;
      const reaching = (earlier: TimeRange | null): TimeRange => ({
        from: earlier?.from ?? span.from,
        to: Math.max(earlier?.to ?? 0, span.to),
      });
      const last = old.runs.at(-1);
      const runs =
        last && !last.closed
          ? [...old.runs.slice(0, -1), { ...last, span: reaching(last.span) }]
          : [...old.runs, ...memory.contents().runs];
      return { ...old, span: reaching(old.span), runs };
    },
    read(range) {
      // Even a range that memory covers needs the earlier life of its job.
      const earlier = disk.read(onDisk({ ...range, from: Math.min(range.from, until - 1) }));
      return join(range, earlier, memory.read({ from: until, to: range.to }));
    },
    outline: (range, maxRows, metrics) =>
      join(range, disk.outline(onDisk(range), maxRows, metrics), memory.outline(range, maxRows)),
    *samples(range) {
      let columns: MetricId[] | undefined;
      const marks: RecordedEvent[] = [];
      for (const piece of range.from < until ? disk.samples(onDisk(range)) : []) {
        columns ??= columnsWith(piece.columns);
        marks.push(...piece.events.filter(({ kind }) => kind === 'mark'));
        yield { columns, rows: rowsBy(columns, piece), events: piece.events };
      }
      columns ??= history.columns;
      const rows = new Recording(history).rowsIn(range);
      const events = unsaved(marks).filter(({ time }) => time >= range.from && time <= range.to);
      if (rows.length + events.length > 0)
        yield { columns, rows: rowsBy(columns, { ...history, rows }), events };
    },
    processesAt: (time) => (time > until ? listedBy(time) : null) ?? disk.processesAt(time),
  };
}
