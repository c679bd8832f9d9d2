import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Lane, STUCK_MS } from './lane';
import { QUICK_MS, SLOW_MS } from './lanes';

const [IDLE_MS, AFTER_GLANCE_MS] = [300_000, 15_000];

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function startLane() {
  const worker = { alive: false, cpuSeconds: 0, answer: () => {} };
  const lane = new Lane(
    ({ onMessage }) => {
      worker.alive = true;
      worker.answer = () => onMessage({ ok: true, value: undefined });
      return { send() {}, kill: () => (worker.alive = false), cpuSeconds: () => worker.cpuSeconds };
    },
    IDLE_MS,
    AFTER_GLANCE_MS,
  );
  async function ask(): Promise<void> {
    const done = lane.run(QUICK_MS, 'reach', []);
    worker.answer();
    await done;
  }
  return { lane, worker, ask };
}

it('lets a slow task go on while it works, and fails it soon after it stops', async () => {
  const { lane, worker } = startLane();
  const failed = vi.fn();
  lane.run(SLOW_MS, 'reach', []).catch(failed);
  for (let minute = 0; minute < 10; minute++) {
    worker.cpuSeconds += 1;
    await vi.advanceTimersByTimeAsync(STUCK_MS);
  }
  expect(failed).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(STUCK_MS);
  expect(String(failed.mock.lastCall?.[0])).toContain('Check the disk');
  expect(worker.alive).toBe(false);
});

it('ends its process soon after a glance, and keeps one that is in use or was warmed', async () => {
  const [glanced, used, warmed] = [startLane(), startLane(), startLane()];
  const alive = () => [glanced, used, warmed].map(({ worker }) => worker.alive);
  warmed.lane.warm();
  for (const { ask } of [glanced, glanced, used, warmed]) await ask();
  await vi.advanceTimersByTimeAsync(AFTER_GLANCE_MS / 2);
  await used.ask();
  await vi.advanceTimersByTimeAsync(2 * AFTER_GLANCE_MS);
  expect(alive()).toEqual([false, true, true]);
  await vi.advanceTimersByTimeAsync(IDLE_MS);
  expect(alive()).toEqual([false, false, false]);
});
