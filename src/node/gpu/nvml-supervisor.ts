import { DRIVER_HUNG, READER_CRASHED } from '../../core/gpu/nvml-status';
import type { GpuFault } from '../../core/gpu/reading';
import type { Child, LaunchChild } from '../child';
import type { GpuReport } from './report';

/** The driver measures over 1/6 to 1 s: faster polls repeat a figure, and slower ones miss time. */
const MIN_PAUSE_MS = 250;
const MAX_PAUSE_MS = 1000;
/** Without persistence mode, the first read wakes each GPU in turn. */
const FIRST_READ_DEADLINE_MS = 60_000;
const READ_DEADLINE_MS = 5000;
const RESTART_DELAY_MS = 1000;
const MAX_RESTART_DELAY_MS = 300_000;
/** Readings in a row that show that a restart worked. */
const READINGS_TO_RECOVER = 30;
/** A restarted sampler has to hear the reason too. */
const REPEAT_FAULT_MS = 5000;

/** The reader answers each request with one report. */
export type NvmlRequest = 'read';
export type LaunchNvmlReader = LaunchChild<NvmlRequest, GpuReport>;

export interface NvmlSupervisorOptions {
  launch: LaunchNvmlReader;
  intervalMs: number;
  onReport(report: GpuReport): void;
}

export interface NvmlSupervisor {
  setInterval(intervalMs: number): void;
  stop(): void;
}

/** Keeps one reader process polling the driver, and replaces it when it hangs, fails or dies. */
export function superviseNvml(options: NvmlSupervisorOptions): NvmlSupervisor {
  let { intervalMs } = options;
  /** Null from the moment that it is killed or found dead. */
  let reader: Child<NvmlRequest> | null = null;
  /** The next read, the deadline of this one, or the restart. */
  let nextStep: NodeJS.Timeout | undefined;
  let repeatFault: NodeJS.Timeout | undefined;
  let restartDelayMs = RESTART_DELAY_MS;
  let readings = 0;
  let finished = false;

  function schedule(step: () => void, delayMs: number): void {
    clearTimeout(nextStep);
    nextStep = setTimeout(step, delayMs);
  }

  function launch(): void {
    readings = 0;
    reader = options.launch({ onMessage, onExit });
    read();
  }

  function read(): void {
    schedule(() => fail(DRIVER_HUNG), readings === 0 ? FIRST_READ_DEADLINE_MS : READ_DEADLINE_MS);
    reader?.send('read');
  }

  function onMessage(report: GpuReport): void {
    if (!reader) return;
    if (report.type === 'fault') return fail(report.fault);
    clearInterval(repeatFault);
    if (++readings >= READINGS_TO_RECOVER) restartDelayMs = RESTART_DELAY_MS;
    schedule(read, Math.min(MAX_PAUSE_MS, Math.max(MIN_PAUSE_MS, intervalMs)));
    options.onReport(report);
  }

  // The only way to a restart, so a reader that cannot die never gets company.
  function onExit(): void {
    if (reader) {
      reader = null;
      fail(READER_CRASHED);
    }
    if (finished) return;
    schedule(launch, restartDelayMs);
    restartDelayMs = Math.min(MAX_RESTART_DELAY_MS, restartDelayMs * 2);
  }

  function fail(fault: GpuFault): void {
    finished = fault.state === 'unsupported';
    halt();
    const announce = () => options.onReport({ type: 'fault', fault });
    repeatFault = setInterval(announce, REPEAT_FAULT_MS);
    announce();
  }

  function halt(): void {
    clearTimeout(nextStep);
    clearInterval(repeatFault);
    const doomed = reader;
    reader = null;
    doomed?.kill();
  }

  launch();
  return {
    setInterval(ms) {
      intervalMs = ms;
    },
    stop() {
      finished = true;
      halt();
    },
  };
}
