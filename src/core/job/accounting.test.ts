import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { steadyTable } from '../../../test/support/process-readings';
import type { Values } from '../../shared/metrics';
import { attributeGpuUse } from '../gpu/attribute';
import { listProcesses } from '../processes/list';
import { sumKnown } from '../rates';
import { StorageDirection } from './storage-direction';
import { TimeLedger, type Helper, type ThreadActivity } from './time-ledger';
import { writeJobGpuTotals } from './totals';

describe('time', () => {
  const NO_SPLITS = { writing: 0, threadsQueued: 0 };
  const worker = (activity: ThreadActivity): Helper => ({ inTrainer: false, activity });
  const thread = (activity: ThreadActivity): Helper => ({ inTrainer: true, activity });
  function settle(activity: ThreadActivity, helpers: Helper[], splits = {}) {
    const ledger = new TimeLedger();
    ledger.glimpse('running', () => []);
    ledger.glimpse(activity, () => helpers);
    return ledger.settle({ running: 0.25, queued: 0 }, { ...NO_SPLITS, ...splits });
  }

  it('follows a wait to the workers at work, however many others are idle', () => {
    const helpers = [
      worker('storage'),
      worker('storage'),
      worker('running'),
      worker('awaitingThread'),
      thread('running'),
    ];
    expect(settle('awaitingProcess', helpers)).toMatchObject({
      running: 0.25,
      diskRead: 0.5,
      workers: 0.25,
    });
  });

  it('does not blame prefetching for a deliberate sleep', () => {
    expect(settle('sleep', [worker('storage')])).toMatchObject({ diskRead: 0, sleep: 0.75 });
  });

  it('follows a sleep that polls a loader which never rests', () => {
    const ledger = new TimeLedger();
    const secondOfSleep = () => {
      for (let glimpse = 0; glimpse < 15; glimpse++)
        ledger.glimpse('sleep', () => [thread('storage')]);
      return ledger.settle({ running: 0.25, queued: 0 }, NO_SPLITS);
    };
    secondOfSleep();
    expect(secondOfSleep()).toMatchObject({ diskRead: 0.75 });
  });

  it('does not blame a background thread for a wait on a pipe or a socket', () => {
    expect(settle('awaitingProcess', [thread('storage')])).toMatchObject({ diskRead: 0 });
  });

  it('sees threads fighting for cores behind a sleeping main thread', () => {
    expect(settle('awaitingThread', [thread('running')], { threadsQueued: 1 })).toMatchObject({
      queued: 0.75,
    });
  });

  it('puts storage waits down to writes only where writes can be what is waited for', () => {
    const writing = (read: number, borrowed: boolean, sawWriteWait: boolean) =>
      new StorageDirection().advance({ read, write: 30e6, borrowed }, sawWriteWait, 10);
    expect(writing(10e6, false, false)).toBe(0);
    expect(writing(10e6, false, true)).toBeCloseTo(0.75);
    expect(writing(0, false, false)).toBeCloseTo(1);
    expect(writing(0, true, false)).toBeCloseTo(1);
  });

  it('counts a backward pass on another thread as computing', () => {
    expect(settle('awaitingThread', [thread('running')])).toMatchObject({ running: 1 });
  });

  it('does not take waiting for writes for waiting for data', () => {
    expect(settle('storage', [], { writing: 1 })).toMatchObject({ diskRead: 0, diskWrite: 0.75 });
  });

  it('falls back on glimpses without counters, and knows nothing without either', () => {
    const ledger = new TimeLedger();
    expect(ledger.settle(null, NO_SPLITS)).toBeNull();
    expect(ledger.settle({ running: 0.1, queued: 0 }, NO_SPLITS)).toBeNull();
    for (const activity of ['running', 'storage', 'storage', 'storage'] as const)
      ledger.glimpse(activity, () => []);
    expect(ledger.settle(null, NO_SPLITS)).toMatchObject({
      running: 0.25,
      queued: null,
      diskRead: 0.75,
    });
  });

  it('always accounts for all of it', () => {
    const activity = fc.constantFrom<ThreadActivity>(
      'running',
      'storage',
      'diskWrite',
      'memory',
      'network',
      'lock',
      'sleep',
      'awaitingThread',
      'awaitingProcess',
    );
    const glimpse = fc.tuple(activity, fc.array(fc.record({ inTrainer: fc.boolean(), activity })));
    const share = fc.double({ min: 0, max: 1, noNaN: true });
    fc.assert(
      fc.property(
        fc.array(glimpse),
        share,
        share,
        share,
        (glimpses, running, queued, writeShare) => {
          const ledger = new TimeLedger();
          ledger.glimpse('lock', () => []);
          for (const [doing, helpers] of glimpses) ledger.glimpse(doing, () => helpers);
          expect(
            sumKnown(
              Object.values(
                ledger.settle(
                  { running, queued },
                  { writing: writeShare, threadsQueued: running },
                )!,
              ),
            ),
          ).toBeCloseTo(1);
        },
      ),
      { seed: 1 },
    );
  });
});

describe('GPU use seen from a container', () => {
  const use = (driverPid: number, gpu = '0') => ({
    gpu,
    driverPid,
    compute: true,
    memoryBytes: 8_589_934_592,
    busyPercent: 40,
  });
  const table = steadyTable([
    { pid: 1, parentPid: 0, command: 'bash' },
    { pid: 57 },
    { pid: 58, parentPid: 57, forked: true },
    { pid: 60, command: 'nvidia-smi -l' },
    { pid: 48_213, command: 'cron' },
  ]);

  it('is linked by a labelled inference, and never to a stranger with the same PID', () => {
    const { rows } = listProcesses(
      table,
      [],
      attributeGpuUse([use(48_213)], table, new Set([57, 58, 60])),
    );
    expect(rows.find(({ pid }) => pid === 57)).toMatchObject({
      gpuMemoryBytes: 8_589_934_592,
      gpuInferred: true,
    });
    expect(rows.find(({ pid }) => pid === 48_213)).toMatchObject({
      gpuMemoryBytes: 0,
      gpuInferred: false,
    });
  });

  it('stays unresolved, and the job’s share unknown, when it could be a neighbour’s', () => {
    const attribution = attributeGpuUse([use(48_213), use(50_000)], table, new Set([57]));
    expect(attribution.unresolved).toHaveLength(2);
    const values: Values = { 'gpu.0.busy': 80, 'gpu.0.processes': 2 };
    writeJobGpuTotals(
      values,
      table.get(57)!.subtree(),
      [{ id: '0', name: '', driver: null }],
      attribution,
    );
    expect([values['job.gpuBusy'], values['job.gpuMem']]).toEqual([null, null]);
  });

  it('is trusted where the PID has the GPU open', () => {
    const attribution = attributeGpuUse([use(57)], table, new Set([57]));
    expect([[...attribution.byPid.keys()], attribution.inferred.size]).toEqual([[57], 0]);
  });
});
