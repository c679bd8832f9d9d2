import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  decodeMemoryV1,
  decodeMemoryV2,
  decodePcieCounters,
  decodeProcesses,
  decodeProcessSamples,
  memoryV2Request,
  pcieCountersRequest,
  temperatureRequest,
} from './nvml-structs';
import { joinUses, type ProcessLists } from './nvml-uses';
import { throttleShares } from './throttle';

const QUICK = { seed: 2026, numRuns: 200 };
const GIB = 2 ** 30;
const entrySizes = fc.constantFrom(16, 24, 32);
const words = (...values: number[]) => new DataView(Uint32Array.from(values).buffer);

describe('structs', () => {
  it('reads the 32-byte process entries of driver 535', () => {
    const array = words(...[1111, 0, GIB, 0, ~0, ~0, 0, 0], ...[2222, 0, 2 * GIB, 0, ~0, ~0, 0, 0]);
    expect(decodeProcesses(array, 2, 32)).toEqual([
      { pid: 1111, memoryBytes: GIB },
      { pid: 2222, memoryBytes: 2 * GIB },
    ]);
  });

  it('reads back any process list at any entry size, whatever is in the padding', () => {
    const entry = fc.record(
      { pid: fc.nat(), memoryBytes: fc.option(fc.maxSafeNat()) },
      { noNullPrototype: true },
    );
    fc.assert(
      fc.property(fc.array(entry), entrySizes, fc.nat(255), (entries, size, padding) => {
        const array = new DataView(new Uint8Array(entries.length * 32).fill(padding).buffer);
        entries.forEach(({ pid, memoryBytes }, index) => {
          array.setUint32(index * size, pid, true);
          array.setBigUint64(index * size + 8, BigInt(memoryBytes ?? -1), true);
        });
        expect(decodeProcesses(array, entries.length, size)).toEqual(entries);
      }),
      QUICK,
    );
  });

  it('gives nothing impossible from junk or an overstated count', () => {
    const junk = fc.uint8Array({ minLength: 80, maxLength: 400 });
    fc.assert(
      fc.property(junk, fc.nat(), entrySizes, (bytes, count, size) => {
        const array = new DataView(bytes.buffer);
        expect(decodeProcesses(array, count, size).length * size).toBeLessThanOrEqual(bytes.length);
        for (const { busyPercent } of decodeProcessSamples(array, count)) {
          expect(busyPercent ?? 0).toBeLessThanOrEqual(100);
        }
        for (const memory of [decodeMemoryV1(array), decodeMemoryV2(array)]) {
          if (memory) expect(memory.usedBytes).toBeLessThanOrEqual(memory.totalBytes);
        }
      }),
      QUICK,
    );
  });

  it('stamps versioned structs as nvml.h does', () => {
    expect(memoryV2Request().getUint32(0, true)).toBe(0x02000028);
    expect(temperatureRequest().getUint32(0, true)).toBe(0x0100000c);
  });

  it('takes a total of zero as no VRAM of its own', () => {
    expect(decodeMemoryV2(memoryV2Request())).toBeNull();
  });

  it.each([
    ['64-bit', 3, 0, 1, { send: 5, receive: 2 ** 32 + 6 }],
    ['possibly narrow', 3, 0, 0, null],
    ['32-bit', 1, 0, 1, null],
    ['unsupported', 3, 3, 1, null],
  ])('reads %s PCIe counters', (_, type, status, highWord, expected) => {
    const fields = new Uint32Array(pcieCountersRequest().buffer);
    fields.set([type, status, 5], 6);
    fields.set([type, status, 6, highWord], 16);
    expect(decodePcieCounters(new DataView(fields.buffer))).toEqual(expected);
  });
});

describe('throttling', () => {
  it.each([
    ['idle, application clocks, display and reliability', 0x503n, 90, [0, 0, 0]],
    ['the power cap under load', 0x4n, 90, [100, 0, 0]],
    ['the power cap on an idle card', 0x4n, 0, [0, 0, 0]],
    ['software thermal slowdown', 0x20n, 90, [0, 100, 0]],
    ['hardware thermal slowdown', 0x48n, 90, [0, 100, 100]],
    ['a power brake, even on an idle card', 0x88n, 0, [0, 0, 100]],
    ['no answer', null, 90, [null, null, null]],
  ])('%s', (_, reasons, busy, [throttlePower, throttleThermal, throttleHardware]) => {
    expect(throttleShares(reasons, busy)).toEqual({
      throttlePower,
      throttleThermal,
      throttleHardware,
    });
  });
});

describe('use by process', () => {
  const entry = (pid: number, memoryBytes = GIB) => ({ pid, memoryBytes });
  const sample = (pid: number, busyPercent: number, epochMicroseconds = 1) => ({
    pid,
    busyPercent,
    epochMicroseconds,
  });

  it.each<[string, number, ProcessLists['samples'], (number | null)[]]>([
    ['omitted beside a busy one', 90, [sample(1, 90)], [90, 0]],
    ['sampled twice', 90, [sample(1, 70, 9), sample(1, 20, 8)], [70, 0]],
    ['omitted on an idle GPU', 0, [], [0, 0]],
    ['omitted on a busy GPU', 90, [], [null, null]],
    ['sampled under the host’s PID', 90, [sample(48213, 90)], [null, null]],
    ['on a driver that does not sample', 0, null, [null, null]],
  ])('a process %s', (_, busy, samples, expected) => {
    const uses = joinUses('0', busy, { compute: [entry(1), entry(2)], graphics: [], samples });
    expect(uses.map(({ busyPercent }) => busyPercent)).toEqual(expected);
  });

  it('counts memory once across the lists, and adds it across MIG instances', () => {
    const compute = [entry(1), entry(2), entry(2)];
    expect(
      joinUses('0', 0, { compute, graphics: [entry(1), entry(3)], samples: [] }),
    ).toMatchObject([
      { driverPid: 1, compute: true, memoryBytes: GIB },
      { driverPid: 2, compute: true, memoryBytes: 2 * GIB },
      { driverPid: 3, compute: false, memoryBytes: GIB },
    ]);
  });
});
