import { format } from '../../shared/format';
import { describeMetric, type MetricId } from '../../shared/metrics';
import type { Evidence, Verdict } from '../../shared/report';
import type { GpuState } from './gpus';
import type { Headroom } from './headroom';
import type { Observation } from './observation';

export const asPercent = (share: number): string => format(share * 100, 'percent');
export const asBytes = (bytes: number): string => format(bytes, 'bytes');

export function asFactor({ low, high }: NonNullable<Verdict['speedup']>): string {
  const [from, to] = [low, high].map((factor) => factor.toFixed(high < 10 ? 1 : 0));
  return from === to ? `about ${to}×` : `${from}–${to}×`;
}

/** A sentence about one metric's mean, or nothing where that is unknown. */
export function cite(
  { mean }: Observation,
  id: MetricId,
  sentence: (figure: string) => string,
): Evidence[] {
  const value = mean(id);
  return value === null
    ? []
    : [{ text: sentence(format(value, describeMetric(id).unit)), metrics: [id] }];
}

export function citeGpu(gpu: GpuState | undefined): Evidence[] {
  return gpu
    ? [
        {
          text: `GPU ${gpu.id} is busy ${asPercent(gpu.busy)} of the time.`,
          metrics: [`gpu.${gpu.id}.busy`],
        },
      ]
    : [];
}

export function citeCpu(observation: Observation): Evidence[] {
  const allowed = observation.mean('job.cpuLimit');
  const ofAllowed = allowed === null ? '' : ` of the ${format(allowed, 'count')} that it may use`;
  return observation.job
    ? cite(observation, 'job.cpu', (cores) => `The job uses ${cores}${ofAllowed}.`)
    : cite(observation, 'cpu.busy', (busy) => `The CPU is ${busy} busy.`);
}

export function citeHeadroom(headroom: Headroom | null): Evidence[] {
  if (!headroom) return [];
  const whole = headroom.capped
    ? `the job’s ${asBytes(headroom.limitBytes)} limit`
    : `${asBytes(headroom.limitBytes)} of RAM`;
  return [
    {
      text: `${asBytes(headroom.bytes)} is available out of ${whole}.`,
      metrics: [headroom.metric],
    },
  ];
}

export function advise(...texts: (string | false | null | undefined)[]): Verdict['advice'] {
  return texts.flatMap((text) => (text ? { text } : []));
}
