import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { memoryArchive } from '../../core/archive/memory-archive';
import { packHistory } from '../../core/recording/packed';
import { reportOn } from '../../core/report';
import type { TimeRange } from '../../shared/frame';
import { UNKNOWN_MACHINE } from '../../shared/machine';
import { sceneOf } from '../scene.test-support';
import { isJudging } from './scene';
import { showRecording, type SceneSource } from './source';
import { pan, showRange } from './steering';
import { timeline } from './timeline';

const history = sceneOf(
  Array.from({ length: 4000 }, () => ({ 'cpu.busy': 50 })),
).recording.toHistory();
const archive = memoryArchive({ history, machine: UNKNOWN_MACHINE, health: {} });
const [EARLY, LATE] = [
  { from: 100_000, to: 160_000 },
  { from: 900_000, to: 960_000 },
];

/** Answers each request after these many milliseconds, and lists what was asked. */
function slowSource(outlineMs: number, reportMs: number) {
  const asked: Record<'outlines' | 'reports', TimeRange[]> = { outlines: [], reports: [] };
  const after = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
  const source: SceneSource = {
    name: 'slow',
    contents: archive.contents(),
    async outline(range, maxRows) {
      asked.outlines.push(range);
      await after(outlineMs);
      const { recording, ...rest } = archive.outline(range, maxRows);
      return { ...rest, history: packHistory(recording.toHistory()) };
    },
    async report(range) {
      asked.reports.push(range);
      await after(reportMs);
      return reportOn(archive, range);
    },
    processesAt: async () => null,
  };
  return { source, asked };
}

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

it('draws at once, and asks for the first and last of a burst of moves', async () => {
  const { source, asked } = slowSource(50, 0);
  showRecording(source);
  await vi.runAllTimersAsync();
  asked.outlines.length = asked.reports.length = 0;
  showRange(EARLY);
  for (let move = 0; move < 10; move++) pan(1);
  const { range, recording, refining } = timeline.getState();
  expect([refining, recording.valueAt('cpu.busy', range.to)]).toEqual([true, 50]);

  await vi.runAllTimersAsync();
  expect(asked).toEqual({ outlines: [EARLY, range], reports: [range] });
  expect(timeline.getState().recording.rowsIn(range)).toHaveLength(60);
});

it('drops a verdict whose range has been left', async () => {
  const { source, asked } = slowSource(0, 1000);
  showRecording(source, EARLY);
  await vi.advanceTimersByTimeAsync(500);
  showRange(LATE);
  await vi.advanceTimersByTimeAsync(1000);
  expect(asked.reports).toEqual([EARLY, LATE]);
  expect([timeline.getState().verdict, isJudging(timeline.getState())]).toEqual([null, true]);
  await vi.runAllTimersAsync();
  expect(timeline.getState()).toMatchObject({ judged: LATE, verdict: { range: LATE } });
});

it('never waits for a source that is no longer on show', async () => {
  showRecording(slowSource(60_000, 0).source, EARLY);
  const { source } = slowSource(0, 0);
  showRecording(source, LATE);
  await vi.advanceTimersByTimeAsync(1000);
  expect(timeline.getState().judged).toEqual(LATE);
  await vi.runAllTimersAsync();
  expect(timeline.getState().source).toBe(source);
});
