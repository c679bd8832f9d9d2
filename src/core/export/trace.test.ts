import { describe, expect, it } from 'vitest';
import { gpu, HEALTHY, recordingOf, times } from '../../../test/support/diagnosis';
import { archiveOf } from '../../../test/support/export-archive';
import { extend, timeSpent } from '../../../test/support/frames';
import { ALL_TIME } from '../../shared/frame';
import { METRICS, type Values } from '../../shared/metrics';
import { Recording } from '../recording/recording';
import { traceChunks } from './trace';

interface TraceEvent {
  ph: string;
  name: string;
  pid: number;
  tid?: number;
  ts: number;
  dur: number;
  args: Record<string, unknown>;
}

function traceOf(recording: Recording) {
  const text = [...traceChunks(archiveOf(recording), ALL_TIME)].join('');
  const events = (JSON.parse(text) as { traceEvents: TraceEvent[] }).traceEvents;
  const named = (kind: string, name: string) =>
    events.find((event) => event.name === `${kind}_name` && event.args.name === name);
  /** Seconds and values. */
  const counter = (group: string, name: string) => {
    const pid = named('process', group)?.pid;
    return events
      .filter((event) => event.ph === 'C' && event.pid === pid && event.name === name)
      .map(({ ts, args }) => [ts / 1e6, ...Object.values(args)]);
  };
  const spans = (track: string) =>
    events
      .filter(({ ph, tid }) => ph === 'X' && tid === named('thread', track)?.tid)
      .map(({ name, ts, dur }) => [name, ts / 1e6, dur / 1e6]);
  return { events, counter, spans };
}

describe('the trace export', { timeout: 60_000 }, () => {
  it('shows neither a zero nor a plateau where a figure is unknown', () => {
    const recording = new Recording();
    for (const busy of [null, 80, 80, null, 0, 50])
      extend(recording, 1, { 'gpu.0.busy': busy, 'gpu.0.power': null });
    recording.append({ time: 11_000, elapsedMs: 1000, values: { 'gpu.0.busy': 50 }, job: null });
    const { counter, spans } = traceOf(recording);
    // prettier-ignore
    expect(counter('GPU 0', 'Busy')).toEqual([[0, -1], [1, 80], [3, -1], [4, 0], [5, 50], [6, -1], [10, 50], [11, 50]]);
    expect(counter('GPU 0', 'Power')).toEqual([]);
    expect(spans('Gaps')).toEqual([['Not recorded', 6, 4]]);
    expect(spans('Jobs')).toEqual([['python train.py', 0, 6]]);
  });

  it('draws the verdict, its recurring gaps, phases and marks', () => {
    const saving: Values = { 'job.cpu': 0.1, 'job.write': 1e8, ...timeSpent({ diskWrite: 100 }) };
    const recording = recordingOf(times(80, (second) => (second % 20 >= 14 ? saving : HEALTHY)));
    recording.addEvents([{ kind: 'mark', time: 2500, text: 'a "b"' }]);
    const { events, spans } = traceOf(recording);
    expect(spans('Verdict: disk-write')).toEqual([[expect.stringContaining('every 20 s'), 0, 80]]);
    expect(spans('Recurring: disk-write')).toEqual(
      [14, 34, 54, 74].map((at) => ['disk-write', at, 6]),
    );
    expect(spans('Phases')).toEqual([['steady', 0, 80]]);
    expect(events.filter(({ ph }) => ph === 'i')).toMatchObject([{ name: 'a "b"', ts: 2.5e6 }]);
  });

  it('gives every metric a counter of its own', () => {
    const ids = Object.keys(METRICS).flatMap((id) => [id.replace('*', '0'), id.replace('*', '1')]);
    const recording = extend(new Recording(), 1, Object.fromEntries(ids.map((id) => [id, 1])));
    const starts = traceOf(recording).events.filter(({ ph, ts }) => ph === 'C' && ts === 0);
    expect(starts.length).toBeGreaterThan(Object.keys(METRICS).length);
    expect(new Set(starts.map(({ pid, name }) => `${pid} ${name}`)).size).toBe(starts.length);
  });

  it('folds a long recording, and keeps its one spike and its one dip', () => {
    const cores = Object.fromEntries(times(400, {}).map((_, core) => [`cpu.${core}.busy`, 1]));
    const recording = new Recording(undefined, Infinity);
    for (let second = 0; second < 4000; second++)
      extend(recording, 1, {
        ...cores,
        ...gpu(second === 700 ? 100 : second === 2100 ? 0 : 40 + (second % 7)),
      });
    const { counter } = traceOf(recording);
    const values = (name: string) => counter('GPU 0', name).map(([, value]) => value);
    expect(values('Busy').length).toBeLessThan(2000);
    expect(values('Busy, highest')).toContain(100);
    expect(values('Busy, lowest')).toContain(0);
  });
});
