import { formatDuration } from '../../shared/format';
import { THREATS, type Finding } from '../../shared/report';

type Threat = Finding & { cause: (typeof THREATS)[number] };

const WARNINGS: Record<Threat['cause'], string> = {
  'oom-killed': 'Killed for lack of memory',
  'ram-exhaustion': 'RAM runs out',
  'vram-exhaustion': 'VRAM runs out',
  'shm-exhaustion': '/dev/shm fills up',
  'disk-full': 'The disk fills up',
};

export const endsAJob = (cause: Finding['cause']): boolean =>
  THREATS.some((threat) => threat === cause);

export function isThreat(finding: Finding): finding is Threat {
  return endsAJob(finding.cause);
}

/** No finer than a forecast deserves. */
export function formatTimeLeft(seconds: number): string {
  const step = seconds < 100 ? 1 : seconds < 6000 ? 60 : 1800;
  return formatDuration(Math.max(1, Math.round(seconds / step)) * step * 1000);
}

/** A threat in a few words, such as "RAM runs out in 12 min". */
export function warningOf({ cause, etaSeconds }: Threat): string {
  return WARNINGS[cause] + (etaSeconds === null ? '' : ` in ${formatTimeLeft(etaSeconds)}`);
}
