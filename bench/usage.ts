import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from 'simple-statistics';
import { isAlive, readProc, statFields } from '../e2e/support/process-tree';
import type { Settings } from './benchmark';

const MS_PER_TICK = 10;

export interface Subject {
  name: string;
  pids: () => number[];
}

export interface Usage {
  /** Of one core. */
  cpuPercent: number;
  /** The larger of the readings at the two ends of the window. */
  megabytes: number;
}

interface CpuTime {
  msByThread: Map<string, number>;
  ownMs: number;
  reapedChildrenMs: number;
}

const NO_TIME: CpuTime = { msByThread: new Map(), ownMs: 0, reapedChildrenMs: 0 };

function readCpuTime(pid: number): CpuTime {
  const threads = readdirSync(`/proc/${pid}/task`);
  const threadMs = (id: string) => (parseInt(readProc(pid, `task/${id}/schedstat`)) || 0) / 1e6;
  const ms = statFields(pid).map((ticks) => Number(ticks) * MS_PER_TICK);
  return {
    msByThread: new Map(threads.map((id) => [id, threadMs(id)])),
    ownMs: sum(ms.slice(11, 13)),
    reapedChildrenMs: sum(ms.slice(13, 15)),
  };
}

/** schedstat is exact but forgets threads that exit; ticks are coarse but forget nothing. */
function cpuMsBetween(before: CpuTime, after: CpuTime): number {
  const exactMs = sum(
    [...after.msByThread].map(([id, ms]) => ms - (before.msByThread.get(id) ?? 0)),
  );
  const coarseMs = after.ownMs - before.ownMs;
  const lostThreads = coarseMs - exactMs > 2 * MS_PER_TICK;
  return (lostThreads ? coarseMs : exactMs) + after.reapedChildrenMs - before.reapedChildrenMs;
}

/** Proportional set size, in millions of bytes. */
export function pssMegabytes(pid: number): number {
  return (Number(/^Pss:\s+(\d+)/m.exec(readProc(pid, 'smaps_rollup'))?.[1] ?? 0) * 1024) / 1e6;
}

/** Chromium's name for the process's role, or else the program's. */
export function roleOf(pid: number): string {
  // These two may keep the command line of the zygote that they were forked from.
  const threads = readdirSync(`/proc/${pid}/task`).map((id) => readProc(pid, `task/${id}/comm`));
  if (threads.includes('Compositor\n')) return 'renderer';
  if (threads.includes('VizCompositorTh\n')) return 'gpu-process';
  const command = readProc(pid, 'cmdline');
  const role = /--utility-sub-type=(\w+)/.exec(command) ?? /--type=([\w-]+)/.exec(command);
  return role?.[1] ?? readProc(pid, 'comm').trim();
}

export function livePids({ name, pids }: Subject): number[] {
  const alive = pids().filter(isAlive);
  if (alive.length === 0) throw new Error(`${name} is not running: start it by hand to see why.`);
  return alive;
}

function readSubject(subject: Subject) {
  return new Map(
    livePids(subject).map((pid) => [pid, { cpu: readCpuTime(pid), megabytes: pssMegabytes(pid) }]),
  );
}

/** Measures all over the same window, and prints each one's cost by process. */
export async function measureSideBySide<const Subjects extends Subject[]>(
  subjects: Subjects,
  { warmUpSeconds, seconds }: Settings,
): Promise<{ [Index in keyof Subjects]: Usage }> {
  await sleep(warmUpSeconds * 1000);
  const startedAt = performance.now();
  const befores = subjects.map(readSubject);
  await sleep(seconds * 1000);
  const elapsedMs = performance.now() - startedAt;
  const afters = subjects.map(readSubject);

  return subjects.map(({ name }, index) => {
    const [before, after] = [befores[index] ?? new Map(), afters[index] ?? new Map()];
    const processes = [...after].map(([pid, { cpu, megabytes }]) => {
      const cpuPercent = (100 * cpuMsBetween(before.get(pid)?.cpu ?? NO_TIME, cpu)) / elapsedMs;
      const cost = `${cpuPercent.toFixed(2).padStart(6)}% ${megabytes.toFixed(0).padStart(5)} MB`;
      console.log(`  ${name.padEnd(11)} ${roleOf(pid).padEnd(14)} ${cost}`);
      return { cpuPercent, megabytes };
    });
    const totals = [[...before.values()], processes].map((all) => sum(all.map((p) => p.megabytes)));
    return { cpuPercent: sum(processes.map((p) => p.cpuPercent)), megabytes: Math.max(...totals) };
  }) as { [Index in keyof Subjects]: Usage };
}
