import { expect, it, vi } from 'vitest';
import { UNKNOWN_MACHINE } from '../../shared/machine';
import { mayHostWriter, SharedProcess, type SharedReply } from './shared-process';

/** Its processes never exit by themselves, like one with a thread stuck on a dead disk. */
function start() {
  const processes: { onMessage(reply: SharedReply): void; onExit(): void; killed: boolean }[] = [];
  const shared = new SharedProcess((events) => {
    const process = { ...events, killed: false };
    processes.push(process);
    return { send() {}, kill: () => (process.killed = true) };
  });
  const listener = () => ({ onMessage: vi.fn(), onExit: vi.fn() });
  return { shared, processes, sampler: listener(), writer: listener() };
}

it('frees both for a new process as soon as a hung sampler is killed', () => {
  const { shared, processes, sampler, writer } = start();
  const hung = shared.launchSampler(sampler);
  shared.launchWriter(writer);
  expect(processes).toHaveLength(1);
  hung.kill();
  shared.launchWriter(writer);
  shared.launchSampler(sampler);
  processes[0]?.onMessage({ sampler: {} });
  processes[0]?.onExit();
  expect(processes.map(({ killed }) => killed)).toEqual([true, false]);
  expect(sampler.onMessage).not.toHaveBeenCalled();
  expect(sampler.onExit).toHaveBeenCalledOnce();
  expect(writer.onExit).toHaveBeenCalledOnce();
});

it('goes on sampling when the writer ends or is ended', () => {
  const { shared, processes, sampler, writer } = start();
  shared.launchSampler(sampler);
  shared.launchWriter(writer).kill();
  processes[0]?.onMessage({ writer: null });
  expect(writer.onExit).toHaveBeenCalledOnce();
  expect(sampler.onExit).not.toHaveBeenCalled();
  expect(processes[0]?.killed).toBe(false);
});

it('keeps the writer apart where the history may be on a network mount', () => {
  const mounts = [{ id: '/home', server: 'store:/home', fileSystem: 'nfs4' }];
  expect(mayHostWriter({ ...UNKNOWN_MACHINE, mounts })).toBe(false);
  expect(mayHostWriter(UNKNOWN_MACHINE)).toBe(false);
  expect(mayHostWriter({ ...UNKNOWN_MACHINE })).toBe(process.platform === 'linux');
});
