import { join } from 'node:path';
import { buildReport } from '../core/report';
import { checkMonitorFlags, parseDuration, UsageError, type MonitorFlags } from '../node/flags';
import { forkChild } from '../node/fork-child';
import { Monitor } from '../node/monitor';
import { launchSamplerInProcess } from '../node/sampler/serve';
import { ALL_TIME } from '../shared/frame';
import { prepareJsonOutput } from './json-output';
import { renderReport } from './report-text';

export interface RecordFlags {
  root?: string;
  interval?: string;
  pid?: string;
  job: boolean;
  duration?: string;
  json?: string;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** The longest delay that a timer can hold: about 24 days. */
const MAX_DURATION_MS = 2 ** 31 - 1;

export async function record(flags: RecordFlags): Promise<void> {
  const settings = checkMonitorFlags({ ...flags, noJob: !flags.job });
  const durationMs =
    flags.duration === undefined ? null : parseDuration('--duration', flags.duration);
  if (durationMs !== null && durationMs > MAX_DURATION_MS) {
    throw new UsageError('--duration can be at most 24d. Leave it out to record until Ctrl-C.');
  }
  const writeJson = flags.json === undefined ? null : prepareJsonOutput(flags.json);
  if (durationMs === null && process.stderr.isTTY) {
    process.stderr.write('Recording. Press Ctrl-C to stop and see the report.\n');
  }

  const { recording, state } = await watch(settings, durationMs);
  const report = buildReport(recording, ALL_TIME, { machine: state.machine, health: state.health });
  const terminal = flags.json === '-' ? process.stderr : process.stdout;
  terminal.write(renderReport(report, terminal));
  writeJson?.(report);
}

/** Resolves at the end of the duration, at a signal, or when the process named by `--pid` ends. */
function watch(settings: MonitorFlags, durationMs: number | null): Promise<Monitor> {
  return new Promise((resolve, reject) => {
    let deadline: NodeJS.Timeout | undefined;
    let jobSeen = false;
    const finish = (error?: Error): void => {
      clearTimeout(deadline);
      for (const signal of STOP_SIGNALS) process.off(signal, flushAndFinish);
      monitor.stop();
      if (error) reject(error);
      else resolve(monitor);
    };
    const flushAndFinish = (): void => {
      monitor.flush();
      setImmediate(finish);
    };
    const monitor: Monitor = new Monitor({
      ...settings,
      feeds: 'file',
      launchSampler: launchSamplerInProcess,
      launchNvmlReader: forkChild(join(__dirname, 'nvml-reader.cjs')),
      onUpdate({ state }) {
        if (durationMs !== null) deadline ??= setTimeout(flushAndFinish, durationMs);
        jobSeen ||= !!state?.job;
        if (settings.jobChoice.mode !== 'pid' || state?.jobChoice?.mode !== 'auto') return;
        const missing = `No process has PID ${settings.jobChoice.pid}. Check it with ps (a thread’s id will not do), or leave --pid out to have the job picked.`;
        finish(jobSeen ? undefined : new UsageError(missing));
      },
    });
    for (const signal of STOP_SIGNALS) process.on(signal, flushAndFinish);
  });
}
