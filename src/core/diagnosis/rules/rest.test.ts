import { describe, expect, it } from 'vitest';
import { gpu, HEALTHY, ofJob, ofMachine, ofRun, times } from '../../../../test/support/diagnosis';
import { JOB, steady, timeSpent } from '../../../../test/support/frames';
import { ALL_TIME } from '../../../shared/frame';
import { Recording } from '../../recording/recording';
import { diagnose } from '../diagnose';

describe('idle and unknown', () => {
  it('tells a sleeping job from a starved one', () => {
    expect(ofJob({ 'job.cpu': 0, ...timeSpent({ sleep: 100 }) }).cause).toBe('idle');
    expect(ofJob({ 'job.cpu': 0.02, ...timeSpent({ running: 2, network: 98 }) }).cause).toBe(
      'network',
    );
  });

  it('does not take one busy core among many for an idle machine', () => {
    expect(ofMachine({ 'cpu.busy': 1 }).cause).toBe('idle');
    expect(ofMachine({ 'cpu.busy': 0.5, 'cpu.cores': 256 }).cause).toBe('unknown');
  });

  it('does not take missing figures for idleness', () => {
    expect(diagnose(steady({}, null), ALL_TIME).verdict.cause).toBe('unknown');
    expect(diagnose(new Recording(), ALL_TIME).verdict.cause).toBe('unknown');
  });
});

describe('hang', () => {
  const locked = { 'job.cpu': 0, ...timeSpent({ lock: 100 }) };
  const causeOf = (...seconds: object[][]) => ofRun(seconds.flat()).verdict.cause;

  it('fires when a job that was running stops', () => {
    expect(ofRun([...times(60, HEALTHY), ...times(8, locked)]).verdict).toMatchObject({
      cause: 'hang',
      headline: expect.stringContaining('no progress for 8 s'),
    });
  });

  it('sees GPUs that spin in a collective', () => {
    const working = { ...HEALTHY, 'job.ranks': 2, ...gpu(98), ...gpu(98, 20, 1) };
    const spinning = {
      ...working,
      ...gpu(100),
      ...gpu(100, 20, 1),
      'gpu.0.power': 130,
      'gpu.1.power': 130,
    };
    expect(causeOf(times(20, working), times(8, spinning))).toBe('hang');
    expect(causeOf(times(20, working), times(8, { ...spinning, 'job.steps': 3 }))).toBe(
      'gpu-bound',
    );
  });

  it('does not take a working GPU on little power for a hang, nor miss one behind a heartbeat', () => {
    const drawing = (watts: number) => ({ ...HEALTHY, ...gpu(98), 'gpu.0.power': watts });
    expect(causeOf(times(20, drawing(600)), times(20, drawing(200)))).toBe('gpu-bound');
    const beating = times(20, (second) => ({ ...locked, 'job.cpu': second % 4 === 0 ? 0.03 : 0 }));
    expect(causeOf(times(20, HEALTHY), beating)).toBe('hang');
  });

  it('is silent on a notebook at rest, a stopped job, and a pause that it has come back from', () => {
    expect(
      ofRun([...times(3, HEALTHY), ...times(600, locked)], { ...JOB, interactive: true }).findings,
    ).toEqual([]);
    expect(
      causeOf(times(5, HEALTHY), times(60, { 'job.cpu': 0, 'job.time.stopped': 100 })),
    ).not.toBe('hang');
    expect(
      causeOf(times(5, HEALTHY), times(10, locked), times(5, HEALTHY), times(12, locked)),
    ).not.toBe('hang');
  });

  it('gives a slow server longer', () => {
    const waiting = { 'job.cpu': 0, ...timeSpent({ network: 100 }) };
    expect(causeOf(times(5, HEALTHY), times(10, waiting))).toBe('network');
    expect(causeOf(times(5, HEALTHY), times(40, waiting))).toBe('hang');
  });

  it('is silent where no progress was seen, or CPU time is unknown', () => {
    expect(causeOf(times(60, locked))).toBe('idle');
    expect(causeOf(times(5, HEALTHY), times(60, { 'job.cpu': null }))).not.toBe('hang');
  });
});
