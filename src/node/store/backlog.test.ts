import { expect, it } from 'vitest';
import { UNKNOWN_MACHINE } from '../../shared/machine';
import { Backlog } from './backlog';

it('drops the oldest samples of a backlog that is full, counts them, and keeps what is said once', () => {
  const values = Object.fromEntries(
    Array.from({ length: 999 }, (_, core) => [`cpu.${core}.busy`, 1]),
  );
  const mark = { kind: 'mark', time: 0, text: 'first' } as const;
  const backlog = new Backlog();
  backlog.add({ events: [mark], state: { machine: UNKNOWN_MACHINE } });
  for (let second = 1; second <= 1000; second++)
    backlog.add({ frame: { time: second * 1000, elapsedMs: 1000, values, job: null } });

  expect([backlog.length, backlog.droppedMs]).toEqual([600, 400_000]);
  expect(backlog.oldest(1)).toMatchObject([
    { frame: { time: 401_000 }, events: [mark], machine: UNKNOWN_MACHINE },
  ]);
  backlog.confirm(1000);
  expect(backlog.oldest(5)).toMatchObject([{ frame: { time: 1_000_000 } }]);
});
