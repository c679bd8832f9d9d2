import type { TimeRange } from '../../shared/frame';
import type { Cause, Diagnosis, Verdict } from '../../shared/report';
import type { Recording } from '../recording/recording';
import { observe } from './observation';
import type { Rule } from './rule';
import { cpuBound } from './rules/cpu-bound';
import { diskRead } from './rules/disk-read';
import { gpuBound } from './rules/gpu-bound';
import { idle } from './rules/idle';
import { memoryPressure } from './rules/memory-pressure';
import { unknown } from './rules/unknown';
import { vramPressure } from './rules/vram-pressure';

/** The first that fires decides. Swapping reads from the disk, so memory is asked before the disk. */
const RULES: Rule[] = [idle, memoryPressure, diskRead, vramPressure, gpuBound, cpuBound];

export function diagnose(recording: Recording, range: TimeRange): Diagnosis {
  return { verdict: judge(recording, range), findings: [], phases: [], timeShares: {} };
}

export function judge(
  recording: Recording,
  range: TimeRange,
  incumbent: Cause | null = null,
): Verdict {
  const observation = observe(recording, range, incumbent);
  for (const rule of RULES) {
    const verdict = rule(observation);
    if (verdict) return { ...verdict, recurrence: null, range: null };
  }
  return { ...unknown(observation), recurrence: null, range: null };
}
