import { statSync } from 'node:fs';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import { createAt } from '../src/node/store/create';
import { FileWriter } from '../src/node/store/file-writer';
import type { Entry } from '../src/node/store/protocol';
import { largeMachine } from '../test/support/large-machine';
import type { Benchmark } from './benchmark';
import { output } from './references';
import { CLI } from './subjects';

const BATCH = 128;
const REPORTS = 5;
const MOST = { bytesPerValue: 1.5, seconds: 2 };

/** Returns the number of values in its frames. */
function writeRecording(path: string, hours: number): number {
  const writer = new FileWriter(createAt(path));
  const batch: Entry[] = [];
  let values = 0;
  for (const entry of largeMachine(hours * 3600)) {
    values += Object.keys(entry.frame?.values ?? {}).length;
    if (batch.push(entry) === BATCH) writer.write(batch.splice(0));
  }
  writer.write(batch);
  writer.finish();
  writer.close();
  return values;
}

/** The size of a made-up recording on 64 cores and 8 GPUs, and the time to report on it. */
export const recording: Benchmark = async (stage, { hours }) => {
  const path = join(stage.dir, 'long.stall');
  const values = writeRecording(path, hours);
  const { size } = statSync(path);
  const times: number[] = [];
  while (times.length < REPORTS) {
    const began = performance.now();
    await output(process.execPath, [CLI, 'report', path]);
    times.push((performance.now() - began) / 1000);
  }
  return [
    {
      what: `Recording of ${hours} h: size`,
      figure: `${(size / values).toFixed(2)} bytes a value, ${(size / 1e6).toFixed(1)} MB`,
      target: `≤ ${MOST.bytesPerValue} bytes a value`,
      met: size / values <= MOST.bytesPerValue,
    },
    {
      what: `report on ${hours} h`,
      figure: `${median(times).toFixed(2)} s, median of ${REPORTS}`,
      target: `≤ ${MOST.seconds} s`,
      met: median(times) <= MOST.seconds,
    },
  ];
};
