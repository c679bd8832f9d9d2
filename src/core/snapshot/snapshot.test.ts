import fc from 'fast-check';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it, vi } from 'vitest';
import { archiveOf } from '../../../test/support/export-archive';
import { extend, JOB } from '../../../test/support/frames';
import { largeMachine } from '../../../test/support/large-machine';
import { ALL_TIME, type TimeRange } from '../../shared/frame';
import type { MetricId } from '../../shared/metrics';
import type { Archive } from '../archive/archive';
import { Recording } from '../recording/recording';
import { summarise } from '../recording/summary';
import { reportOn } from '../report';
import { decodeSnapshot } from './decode';
import { encodeSnapshot } from './encode';
import { overviewOf } from './overview';

vi.setConfig({ testTimeout: 60_000 });

const unbounded = () => new Recording(undefined, Infinity);

function snapshotOf(archive: Archive, budget = 1e6, range: TimeRange = ALL_TIME) {
  const bytes = encodeSnapshot(archive, overviewOf(archive, range), {
    budget,
    compress: (pieces) => gzipSync(Buffer.concat(pieces)),
  });
  const snapshot = decodeSnapshot(gunzipSync(bytes));
  return { ...snapshot, size: bytes.length, recording: new Recording(snapshot.history) };
}

const summaryOf = (recording: Recording, id: MetricId, range = ALL_TIME) =>
  summarise(recording.samples(id, recording.rowsIn(range)));

function gapsIn(recording: Recording): number[][] {
  const rows = recording.rowsIn(ALL_TIME);
  return rows.flatMap(({ start }, at) =>
    at && rows[at - 1]!.end < start ? [[rows[at - 1]!.end, start]] : [],
  );
}

describe('a short recording', () => {
  const recording = extend(extend(unbounded(), 400, { 'cpu.3.busy': 7 }), 5, {
    'mem.used': 1234567,
  });
  recording.addEvents([
    { kind: 'mark', time: 10_000, text: 'Early' },
    { kind: 'mark', time: 200_000, text: 'Two\nlines' },
    { kind: 'end', time: 405_300, job: JOB, exitCode: 3, signal: null },
  ]);

  it('keeps every sample exactly, the unknown as unknown, and an end after the last', () => {
    const { history, resolution } = snapshotOf(archiveOf(recording));
    const kept = new Recording(history);
    for (const id of recording.metricIds)
      expect(kept.samples(id, history.rows)).toEqual(
        recording.samples(id, recording.rowsIn(ALL_TIME)),
      );
    expect(history.events).toEqual(recording.eventsIn(ALL_TIME));
    expect(resolution).toMatchObject({ rowMs: 1000, folded: false, minorRowMs: null });
  });

  it('holds nothing from outside the range', () => {
    const range = { from: 100_000, to: 300_000 };
    const { history, contents, recording: kept } = snapshotOf(archiveOf(recording), 1e6, range);
    expect([kept.span, contents.span]).toEqual([range, range]);
    expect(history.events).toMatchObject([{ text: 'Two\nlines' }]);
  });

  it('is refused where the range holds no sample', () => {
    expect(() => snapshotOf(archiveOf(recording), 1e6, { from: 1e9, to: 2e9 })).toThrow(
      'Nothing was recorded',
    );
  });
});

describe('a recording too large for its budget', () => {
  const recording = unbounded();
  for (const { frame, number } of largeMachine(2400)) {
    const spikes = number === 700 && { 'job.read': 9.87e9, 'cpu.5.busy': 0, 'job.cpu': 0.012 };
    if (number !== 1500) recording.append({ ...frame!, values: { ...frame!.values, ...spikes } });
  }
  const archive = archiveOf(recording);
  const BUDGET = 170_000;
  const snapshot = snapshotOf(archive, BUDGET);

  it('fits it, uses most of it, and says how', () => {
    expect(snapshot.size).toBeLessThanOrEqual(BUDGET);
    expect(snapshot.size).toBeGreaterThan(BUDGET * 0.7);
    const { rowMs, minorRowMs, folded } = snapshot.resolution;
    expect(folded).toBe(true);
    expect(minorRowMs! / rowMs).toBeCloseTo(8, 0);
  });

  it('keeps a spike and a gap of one sample', () => {
    expect(summaryOf(snapshot.recording, 'job.read').max).toBe(9.87e9);
    expect(summaryOf(snapshot.recording, 'job.cpu').min).toBe(0.012);
    expect(summaryOf(snapshot.recording, 'cpu.5.busy').min).toBe(0);
    expect(gapsIn(recording)).toHaveLength(1);
    expect(gapsIn(snapshot.recording).flat()).toEqual(gapsIn(recording).flat().map(Math.round));
  });

  it('keeps every mean to what the page shows, and its last samples as they are', () => {
    for (const id of recording.metricIds) {
      const mean = summaryOf(recording, id).mean!;
      const error = Math.abs(summaryOf(snapshot.recording, id).mean! - mean);
      expect(error, id).toBeLessThanOrEqual(Math.max(mean / 200, mean > 100 ? 0 : 0.5));
    }
    expect(snapshot.history.rows.slice(-100).some((row) => row.folded)).toBe(false);
  });

  it('carries the report on the recording itself, and counts the same steps', () => {
    const report = reportOn(archive, ALL_TIME);
    expect(snapshot.report).toEqual(report);
    expect(reportOn(archiveOf(snapshot.recording), ALL_TIME).steps?.count).toBe(
      report.steps?.count,
    );
  });
});

it('keeps the longest gaps where there are too many', () => {
  const recording = unbounded();
  fc.sample(fc.integer({ min: 0, max: 1e9 }), { numRuns: 8000, seed: 4 }).forEach((read, at) => {
    const time = at * 2000 + (at >= 5000 ? 3000 : 0) + 1000;
    recording.append({ time, elapsedMs: 1000, values: { 'disk.read': read }, job: null });
  });
  const { size, resolution, recording: kept } = snapshotOf(archiveOf(recording), 9000);
  expect(size).toBeLessThanOrEqual(9000);
  expect(resolution.bridged).toBe(true);
  expect(gapsIn(kept)).toContainEqual([9_999_000, 10_003_000]);
});

it('keeps span, gaps, jobs and extremes of any recording under any budget', () => {
  const stretch = fc.record({
    gapMs: fc.constantFrom(0, 0, 700, 90_000),
    job: fc.constantFrom(null, JOB, { ...JOB, pid: 43 }),
    values: fc.array(fc.option(fc.integer({ min: 0, max: 100 })), {
      minLength: 1,
      maxLength: 400,
      size: 'max',
    }),
  });
  const jobsOf = (recording: Recording) =>
    recording
      .rowsIn(ALL_TIME)
      .map(({ job, start }) => [job?.pid, start])
      .filter(([pid], at, all) => at === 0 || pid !== all[at - 1]![0]);
  fc.assert(
    fc.property(
      fc.array(stretch, { minLength: 1 }),
      fc.integer({ min: 0, max: 6000 }),
      (stretches, budget) => {
        const recording = unbounded();
        let time = 0;
        for (const { gapMs, job, values } of stretches) {
          time += gapMs;
          for (const busy of values)
            recording.append({
              time: (time += 1000),
              elapsedMs: 1000,
              job,
              values: { 'cpu.busy': busy, 'cpu.0.busy': busy },
            });
        }
        const kept = snapshotOf(archiveOf(recording), budget).recording;
        expect([kept.span, gapsIn(kept), jobsOf(kept)]).toEqual([
          recording.span,
          gapsIn(recording),
          jobsOf(recording),
        ]);
        for (const id of recording.metricIds) {
          const { min, max } = summaryOf(recording, id);
          expect(summaryOf(kept, id)).toMatchObject({ min, max });
        }
      },
    ),
    { seed: 4, numRuns: 40 },
  );
});
