import fc from 'fast-check';
import { expect, it } from 'vitest';
import { OutputCopy } from './output-copy';

const write = fc.record({
  length: fc.oneof(fc.integer({ min: 1, max: 200 }), fc.integer({ min: 1, max: 65_536 })),
  times: fc.constantFrom(1, 1, 1, 3),
});

it('keeps the newest output with its times, within a bound, and owns up to dropping any', () => {
  const property = fc.property(fc.array(write, { minLength: 1, maxLength: 40 }), (writes) => {
    const copy = new OutputCopy('stdout');
    const chunks = writes.flatMap(({ length, times }, atMs) =>
      Array.from({ length: times }, () => Buffer.alloc(length, atMs)),
    );
    for (const chunk of chunks) copy.add(chunk, chunk[0]!);
    const all = Buffer.concat(chunks);
    const { bytes, pieces, afterGap } = copy.take()!;

    expect(bytes.length).toBeLessThanOrEqual(128 * 1024);
    expect(bytes.length).toBeGreaterThanOrEqual(chunks.at(-1)!.length);
    expect(all.subarray(-bytes.length).equals(bytes)).toBe(true);
    expect(afterGap).toBe(all.length > 128 * 1024);
    expect(pieces.at(-1)?.end).toBe(bytes.length);
    pieces.forEach(({ atMs, end }, index) => {
      expect([bytes[pieces[index - 1]?.end ?? 0], bytes[end - 1]]).toEqual([atMs, atMs]);
    });
    expect(copy.take()).toBeNull();
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

it('stays bounded under many small writes that nobody collects', () => {
  const copy = new OutputCopy('stderr');
  for (let atMs = 0; atMs < 100_000; atMs++) copy.add(Buffer.from('.'), atMs);
  const { pieces, afterGap } = copy.take()!;
  expect(pieces.length).toBeLessThanOrEqual(1024);
  expect([pieces.at(-1)?.atMs, afterGap]).toEqual([99_999, true]);
});
