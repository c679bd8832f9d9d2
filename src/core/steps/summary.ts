import type { Row } from '../../shared/history';
import type { Report } from '../../shared/report';
import type { Recording } from '../recording/recording';
import { knownMsOf, meanOf } from '../recording/summary';

export function summariseSteps(recording: Recording, rows: readonly Row[]): Report['steps'] {
  const samples = recording.samples('job.steps', rows);
  const perSecond = meanOf(samples);
  if (perSecond === null) return null;
  return { count: Math.round((perSecond * knownMsOf(samples)) / 1000), perSecond, seconds: null };
}
