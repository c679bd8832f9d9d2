import { execFileSync } from 'node:child_process';
import { canLimit, createCgroup } from '../test/support/cgroup';
import { cpuAgainstPeer, type Benchmark } from './benchmark';
import { python, startPythonJob } from './python-job';
import { RUN, startBtop } from './subjects';
import { measureSideBySide } from './usage';

/** The cost of the relay and the recorder, around a stalled job of nine processes with a tqdm bar. */
export const running: Benchmark = async (stage, settings) => {
  if (!canLimit()) throw new Error('Capping a disk takes a cgroup that this user can write to.');
  // Outside the cap, so that loading PyTorch is not what waits for the disk.
  execFileSync(python(), ['-c', 'import torch, torch._dynamo, tqdm']);
  const cgroup = createCgroup({ disk: { path: stage.dir, bytesPerSecond: 10e6 } });
  try {
    const launcher = [...RUN, ...cgroup.wrap([]).flat()];
    const job = await startPythonJob(stage, 'stalled.py', { launcher });
    const [ours, btop] = await measureSideBySide(
      [{ name: 'Stallwatch', pids: job.launcherPids }, startBtop(stage)],
      settings,
    );
    const peer = { name: 'btop', percent: btop.cpuPercent, factor: 1 };
    return [cpuAgainstPeer('run, with a job of 9 processes', ours.cpuPercent, peer)];
  } finally {
    stage.clear();
    await cgroup.remove();
  }
};
