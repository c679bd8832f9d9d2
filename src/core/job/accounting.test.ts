import { describe, expect, it } from 'vitest';
import { steadyTable } from '../../../test/support/process-readings';
import type { Values } from '../../shared/metrics';
import { attributeGpuUse } from '../gpu/attribute';
import { listProcesses } from '../processes/list';
import { writeJobGpuTotals } from './totals';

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
