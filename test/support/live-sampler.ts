import { expect, onTestFinished } from 'vitest';
import { LocalFiles } from '../../src/node/linux/local-files';
import { openLinuxSource } from '../../src/node/linux/source';
import type { SamplerOutput } from '../../src/node/sampler/protocol';
import { Sampler } from '../../src/node/sampler/sampler';
import type { MetricId } from '../../src/shared/metrics';
import type { JobChoice } from '../../src/shared/processes';

/** The real sampler on this machine, as a recording runs it, until the test ends. */
export function sampleLive(job: number | undefined | JobChoice, intervalMs = 200) {
  const outputs: SamplerOutput[] = [];
  const jobChoice = typeof job === 'object' ? job : ({ mode: 'pid', pid: job! } as const);
  const sampler = new Sampler(
    openLinuxSource(new LocalFiles('/')),
    process.pid,
    { intervalMs, jobChoice, watchProcesses: false, unattended: true },
    (output) => outputs.push(output),
  );
  onTestFinished(() => sampler.close());
  const frames = () => outputs.flatMap(({ frame }) => frame ?? []);
  const series = (id: MetricId) => frames().flatMap(({ values }) => values[id] ?? []);
  return {
    sampler,
    outputs,
    series,
    latest: (id: MetricId) => series(id).at(-1) ?? NaN,
    job: () => frames().at(-1)?.job,
    events: (kind: string) =>
      outputs.flatMap(({ events }) => events ?? []).filter((event) => event.kind === kind),
  };
}

export const eventually = <Value>(look: () => Value) => expect.poll(look, { timeout: 30_000 });
