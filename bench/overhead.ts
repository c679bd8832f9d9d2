import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { cpuAgainstPeer, memoryAtMost, type Benchmark } from './benchmark';
import { jobFlags, startApp, startBtop, startGlances, startRecord } from './subjects';
import { measureSideBySide } from './usage';

export const APP_MEMORY_LIMIT_MB = 330;

export const record: Benchmark = async (stage, settings) => {
  const [ours, btop] = await measureSideBySide(
    [startRecord(stage, ['--no-job', '--duration', '3600s']), startBtop(stage)],
    settings,
  );
  const what = 'record --no-job';
  return [
    cpuAgainstPeer(what, ours.cpuPercent, { name: 'btop', percent: btop.cpuPercent, factor: 0.5 }),
    memoryAtMost(what, ours.megabytes, 70),
  ];
};

export const visible: Benchmark = async (stage, settings) => {
  const [ours, glances] = await measureSideBySide(
    [startApp(stage, jobFlags(settings.pid)), startGlances(stage)],
    settings,
  );
  const what = 'App, Overview visible';
  const peer = { name: 'Glances', percent: glances.cpuPercent, factor: 0.5 };
  return [
    cpuAgainstPeer(what, ours.cpuPercent, peer),
    memoryAtMost(what, ours.megabytes, APP_MEMORY_LIMIT_MB),
  ];
};

export const minimised: Benchmark = async (stage, settings) => {
  // With its defaults, so that it keeps looking for a job.
  const app = startApp(stage, []);
  // The page first gets to load and draw, as it would before anyone minimised it.
  await sleep(5000);
  const search = ['search', '--sync', '--all', '--onlyvisible', '--pid', String(app.pid)];
  execFileSync('xdotool', [...search, '--name', 'Stallwatch', 'windowminimize', '--sync'], {
    timeout: 30_000,
  });
  const [ours, btop] = await measureSideBySide([app, startBtop(stage)], settings);
  const peer = { name: 'btop', percent: btop.cpuPercent, factor: 1 };
  return [cpuAgainstPeer('App, minimised, no job', ours.cpuPercent, peer)];
};
