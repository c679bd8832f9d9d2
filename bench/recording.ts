import { statSync } from 'node:fs';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import type { Archive } from '../src/core/archive/archive';
import { openRecordingFile } from '../src/node/store/reader';
import { ALL_TIME } from '../src/shared/frame';
import { largeRecording } from '../test/support/large-machine';
import type { Benchmark, Result } from './benchmark';
import { output } from './references';
import type { Stage } from './stage';
import { CLI } from './subjects';
import { timedReport } from './timed-report';

const REPORTS = 5;
const MOST = { bytesPerValue: 1.5, seconds: 2, megabytes: 200 };

/** Of its samples alone, although the file holds the processes and the coarser levels too. */
function countValues(archive: Archive): number {
  let count = 0;
  for (const { rows } of archive.samples(ALL_TIME))
    for (const { mean } of rows) for (const value of mean) count += Number(!Number.isNaN(value));
  return count;
}

function sizeOf(path: string, hours: number): Result {
  const { size } = statSync(path);
  const perValue = size / countValues(openRecordingFile(path));
  return {
    what: `Recording of ${hours} h: size`,
    figure: `${perValue.toFixed(2)} bytes a value, ${(size / 1e6).toFixed(1)} MB`,
    target: `≤ ${MOST.bytesPerValue} bytes a value`,
    met: perValue <= MOST.bytesPerValue,
  };
}

function costOfReport(path: string, hours: number): Result {
  const runs = Array.from({ length: REPORTS }, () => timedReport(path));
  const seconds = median(runs.map((run) => run.seconds));
  const megabytes = Math.max(...runs.map((run) => run.megabytes));
  return {
    what: `report on ${hours} h`,
    figure: `${seconds.toFixed(2)} s, median of ${REPORTS}; ${megabytes.toFixed(0)} MB peak RSS`,
    target: `≤ ${MOST.seconds} s and ${MOST.megabytes} MB`,
    met: seconds <= MOST.seconds && megabytes <= MOST.megabytes,
  };
}

/** Both take a sample a second of this machine. atop keeps every active process, and we only the job's. */
async function besideAtop(stage: Stage, seconds: number): Promise<Result> {
  const [ours, theirs] = [join(stage.dir, 'real.stall'), join(stage.dir, 'real.atop')];
  const job = stage.start('stress-ng', ['--cpu', '2', '--cpu-load', '30']);
  await Promise.all([
    output(process.execPath, [
      CLI,
      'record',
      '--pid',
      job,
      '--duration',
      `${seconds}s`,
      '--out',
      ours,
    ]),
    // Or atop would switch the whole machine's process accounting on.
    output('env', ['ATOPACCT=', 'atop', '-w', theirs, 1, seconds]),
  ]);
  const [size, atopSize] = [statSync(ours).size, statSync(theirs).size];
  const perValue = size / countValues(openRecordingFile(ours));
  return {
    what: `This machine for ${seconds} s: size`,
    figure: `${(size / seconds).toFixed(0)} bytes a sample (${perValue.toFixed(1)} a value), with the file's fixed part`,
    target: `≤ atop -w (${(atopSize / seconds).toFixed(0)} bytes a sample)`,
    met: size <= atopSize,
  };
}

/** A made-up recording on 64 cores and 8 GPUs, and a real one of this machine. */
export const recording: Benchmark = async (stage, { hours, seconds }) => {
  const path = largeRecording(hours);
  return [
    sizeOf(path, hours),
    costOfReport(path, hours),
    await besideAtop(stage, Math.ceil(seconds)),
  ];
};
