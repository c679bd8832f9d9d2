import { setTimeout as sleep } from 'node:timers/promises';
import { linearRegression, sum } from 'simple-statistics';
import { memoryAtMost, type Benchmark } from './benchmark';
import { APP_MEMORY_LIMIT_MB } from './overhead';
import { jobFlags, startApp } from './subjects';
import { livePids, pssMegabytes, roleOf } from './usage';

const READINGS = 60;
const FLAT_MB_PER_MINUTE = 0.5;

export const soak: Benchmark = async (stage, { minutes, pid }) => {
  const app = startApp(stage, ['--interval', '100ms', ...jobFlags(pid)]);
  const totals: { x: number; y: number }[] = [];
  for (let reading = 1; reading <= READINGS; reading++) {
    await sleep((minutes * 60_000) / READINGS);
    const processes = livePids(app).map((it) => ({ role: roleOf(it), mb: pssMegabytes(it) }));
    const point = { x: (minutes * reading) / READINGS, y: sum(processes.map(({ mb }) => mb)) };
    totals.push(point);
    const parts = processes.map(({ role, mb }) => `${role} ${mb.toFixed(0)}`).join(', ');
    console.log(`  ${point.x.toFixed(1).padStart(5)} min ${point.y.toFixed(0)} MB: ${parts}`);
  }
  // The history is still filling to its bound during the first third.
  const growth = linearRegression(totals.slice(READINGS / 3).map(({ x, y }) => [x, y])).m;
  const what = `App, ${minutes} min at 100 ms`;
  return [
    {
      what: `${what}: growth`,
      figure: `${growth.toFixed(2)} MB/min after the first third`,
      target: `≤ ${FLAT_MB_PER_MINUTE} MB/min`,
      met: growth <= FLAT_MB_PER_MINUTE,
    },
    memoryAtMost(`${what}, peak`, Math.max(...totals.map(({ y }) => y)), APP_MEMORY_LIMIT_MB),
  ];
};
