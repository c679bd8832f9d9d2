import type { Benchmark, Result } from './benchmark';
import { startPythonJob } from './python-job';
import { jobFlags, startRecord } from './subjects';
import { measureSideBySide } from './usage';

const THREADS = 2000;
const MOST_PERCENT = 3;
const WAKE_PERIOD_SECONDS = { idle: 1e6, 'waking each second': 1 };

/** The cost of following a job with very many threads. */
export const threads: Benchmark = async (stage, settings) => {
  const results: Result[] = [];
  for (const [manner, period] of Object.entries(WAKE_PERIOD_SECONDS)) {
    const job = await startPythonJob(stage, 'many_threads.py', { args: [THREADS, period] });
    const recorder = startRecord(stage, jobFlags(job.pid));
    const [{ cpuPercent }] = await measureSideBySide([recorder], settings);
    for (const pid of [...recorder.pids(), job.pid]) process.kill(pid, 'SIGKILL');
    results.push({
      what: `record, with ${THREADS} threads ${manner}: CPU`,
      figure: `${cpuPercent.toFixed(2)}% of a core`,
      target: `≤ ${MOST_PERCENT}%`,
      met: cpuPercent <= MOST_PERCENT,
    });
  }
  return results;
};
