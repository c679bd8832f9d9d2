import { expect, it } from 'vitest';
import {
  DISK_BOUND,
  gpu,
  HEALTHY,
  liveOver,
  ofRun,
  recordingOf,
  times,
} from '../../../test/support/diagnosis';
import { timeSpent } from '../../../test/support/frames';
import type { Values } from '../../shared/metrics';
import { diagnose } from './diagnose';

const MB = 1e6;
const loaded = (codeMb: number, heapMb: number): Values => ({
  'job.trainer.code': codeMb * MB,
  'job.trainer.heap': heapMb * MB,
});
const aged = (seconds: Values[], fromMs = 0) =>
  seconds.map((values, second) => ({ ...values, 'job.age': fromMs + (second + 1) * 1000 }));
/** A library is mapped at once, and then paged in for seconds. */
const coldImports = times(10, (second) => ({
  ...DISK_BOUND,
  'job.majorFaults': 200,
  ...loaded(second < 5 ? 400 : 450, second < 5 ? 20 : second * 20),
}));
const training = times(5, { ...HEALTHY, ...loaded(450, 180) });

it('leaves cold imports out of a 15 s run', () => {
  expect(ofRun(aged([...coldImports, ...training]))).toMatchObject({
    verdict: { cause: 'cpu-bound' },
    findings: [],
    phases: [
      { kind: 'start-up', from: 0, to: 10_000 },
      { kind: 'steady', to: 15_000 },
    ],
  });
});

it('never shows them live', () => {
  const shown = liveOver(aged([...coldImports, ...training]));
  expect(shown.flatMap(({ findings }) => findings)).toEqual([]);
  expect([shown[7].verdict?.headline, shown[14].verdict?.cause]).toEqual([
    expect.stringContaining('Starting up'),
    'cpu-bound',
  ]);
});

it('says so of a range that holds only start-up', () => {
  const recording = recordingOf(aged([...coldImports, ...training]));
  expect(diagnose(recording, { from: 1000, to: 8000 }).verdict.headline).toContain('Starting up');
});

it('judges the same figures in a job that is long past its start', () => {
  expect(ofRun(aged([...coldImports, ...training], 3_600_000)).verdict.cause).toBe('disk-read');
});

it('waits for the first step, or the first work on the GPU', () => {
  const preparing = times(20, { ...timeSpent({ running: 100 }), ...loaded(450, 180) });
  const then = (values: Values) =>
    ofRun(aged([...preparing, ...training.map((row) => ({ ...row, ...values }))])).verdict.cause;
  expect(then({ 'job.steps': 9 })).toBe('cpu-bound');
  expect(then({ ...gpu(97), 'job.gpuBusy': 97 })).toBe('gpu-bound');
});

it('gives a GPU that is held time to be compiled for', () => {
  const compiling = times(90, {
    ...timeSpent({ running: 100 }),
    ...gpu(0),
    'job.gpuMem': 1e9,
    ...loaded(450, 180),
  });
  expect(liveOver(aged(compiling)).flatMap(({ findings }) => findings)).toEqual([]);
});

it('does not take endless waits for new workers for start-up', () => {
  const pools = {
    'job.cpu': 8,
    'job.workers': 8,
    'job.workerCpu': 8,
    'job.workerStarts': 24,
    'job.memHeld': 1e8,
  };
  const { verdict } = ofRun(
    aged(times(12, { ...pools, ...loaded(180, 20), ...timeSpent({ workerStart: 100 }) })),
  );
  expect(verdict).toMatchObject({ cause: 'worker-restart', confidence: 'low', speedup: null });
});

it('does not take a leak for an endless start-up', () => {
  const leaking = times(20, (second) => ({ ...HEALTHY, ...loaded(450, 200 + second * 50) }));
  expect(ofRun(aged(leaking)).verdict.cause).toBe('cpu-bound');
});

it('does not take a heap that swings with its workers’ batches for start-up', () => {
  const swinging = [247, 254, 246, 266].map((heapMb) => ({
    ...DISK_BOUND,
    'job.workers': 2,
    ...loaded(450, heapMb),
  }));
  expect(ofRun(aged(swinging, 5000)).phases).toMatchObject([{ kind: 'steady', from: 0 }]);
});
