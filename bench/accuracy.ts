import { setTimeout as sleep } from 'node:timers/promises';
import { processTree } from '../e2e/support/process-tree';
import { format } from '../src/shared/format';
import { describeMetric, type MetricId } from '../src/shared/metrics';
import { reportSchema, type Report } from '../src/shared/report';
import type { Benchmark, Result } from './benchmark';
import { free, iostat, mpstat, output, pidstat } from './references';
import type { Stage } from './stage';
import { CLI } from './subjects';

const TOLERANCE = 0.03;
/** sysstat prints two decimals, which is all that it has to say of a short queue. */
const REFERENCE_ROUNDING = 0.005;
const LOAD_SETTLES_MS = 5000;

/** A steady load on CPU, memory and disk, under one shell. Returns the shell's PID. */
async function startLoad(stage: Stage): Promise<number> {
  const file = ['--name=load', '--size=256m', '--direct=1'];
  await output('fio', [`--directory=${stage.dir}`, ...file, '--rw=write', '--bs=1m']);
  const fio = [
    ...['fio', ...file, '--time_based', '--runtime=1h'],
    ...['--rw=randrw', '--bs=256k', '--rate=40m,20m', '--ioengine=libaio', '--iodepth=4'],
  ];
  const stress = 'stress-ng --cpu 1 --cpu-load 70 --cpu-load-slice 10 --cpu-method int64';
  const hold = '--vm 1 --vm-bytes 1g --vm-method zero-one --vm-hang 0';
  const job = stage.start('sh', ['-c', `${fio.join(' ')} & ${stress} ${hold} & wait`], {
    cwd: stage.dir,
  });
  await sleep(LOAD_SETTLES_MS);
  return job;
}

function compare(report: Report, tool: string, id: MetricId, expected: number): Result {
  const actual = report.metrics[id]?.mean ?? null;
  const { unit } = describeMetric(id);
  const show = (value: number | null) =>
    unit === 'percent' && value !== null ? `${value.toFixed(2)}%` : format(value, unit);
  const error = Math.abs((actual ?? NaN) - expected);
  return {
    what: `${id} against ${tool}`,
    figure: `${show(actual)}, off by ${(error && (100 * error) / expected).toFixed(1)}%`,
    target: `within 3% of ${show(expected)}`,
    met: error <= TOLERANCE * expected + REFERENCE_ROUNDING,
  };
}

export const accuracy: Benchmark = async (stage, { seconds }) => {
  const job = await startLoad(stage);
  const flags = ['--pid', job, '--duration', `${seconds}s`, '--json', '-'];
  const [json, ...references] = await Promise.all([
    output(process.execPath, [CLI, 'record', ...flags]),
    mpstat(seconds).then((figures) => ({ tool: 'mpstat', figures })),
    iostat(seconds).then((figures) => ({ tool: 'iostat', figures })),
    pidstat(seconds, processTree(job)).then((figures) => ({ tool: 'pidstat', figures })),
    free(seconds).then((figures) => ({ tool: 'free', figures })),
  ]);
  const report = reportSchema.parse(JSON.parse(json));
  const hostOnly = [report.machine.cpuLimited && 'mpstat', report.machine.memoryLimited && 'free'];
  return references.flatMap(({ tool, figures }) => {
    if (hostOnly.includes(tool)) {
      console.log(
        `  ${tool} is left out: it reads the host, and Stallwatch this container's limit`,
      );
      return [];
    }
    return Object.entries(figures).map(([id, expected = NaN]) =>
      compare(report, tool, id as MetricId, expected),
    );
  });
};
