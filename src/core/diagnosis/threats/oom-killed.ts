import type { Threat } from '../rule';
import { headroomOf } from '../headroom';
import { rangeOf } from '../observation';
import { advise, asBytes } from '../wording';
import { asGrowth, findGrowth } from './forecast';
import { adviseOnLeak } from './leak-advice';
import { heldIn } from './ram-exhaustion';

/** The kernel may kill a worker, after which the job takes a moment to fail. */
const FATAL_WITHIN_MS = 30_000;

export const oomKilled: Threat = (observation) => {
  const { events, end, past, rows } = observation;
  const kill = events.findLast((event) => event.kind === 'oom-kill');
  if (!kill) return null;
  const before = (past.length > 0 ? past : rows).filter((row) => row.end <= kill.time - 1);
  const alive = { ...observation, past: before };
  const headroom = headroomOf(observation.over(before.slice(-1)));
  const held = heldIn(observation);
  const peak = before.reduce((most, row) => Math.max(most, held(row) ?? 0), 0);
  const growth = findGrowth(alive, held);

  const fatal = end && end.exitCode !== 0 && end.time - kill.time < FATAL_WITHIN_MS;
  const victim =
    fatal && (end.signal ?? 'SIGKILL') === 'SIGKILL' && end.exitCode === null
      ? 'the job'
      : 'one of the job’s processes';
  const reason = headroom?.capped
    ? `it reached its ${asBytes(headroom.limitBytes)} memory limit`
    : 'memory ran out';
  return {
    cause: 'oom-killed',
    confidence: kill.certain ? 'high' : 'medium',
    severity: 'serious',
    headline: `The kernel ${kill.certain ? '' : 'probably '}killed ${victim}: ${reason}.`,
    lostShare: null,
    speedup: null,
    recurrence: null,
    range: rangeOf(before),
    etaSeconds: null,
    evidence: [
      ...(peak > 0
        ? [
            {
              text: `The most that it was seen to hold is ${asBytes(peak)}.`,
              metrics: ['job.memHeld'],
            },
          ]
        : []),
      ...(growth
        ? [{ text: `That had been growing by ${asGrowth(growth)}.`, metrics: ['job.memHeld'] }]
        : []),
    ],
    advice: advise(
      ...(growth
        ? adviseOnLeak(alive, growth)
        : [
            'Hold less at once: a smaller batch, fewer workers, or data that is mapped instead of loaded.',
          ]),
      headroom?.capped &&
        `${growth ? 'A higher limit would only put it off' : 'Or raise the limit'}: --memory in Docker, --mem in Slurm.`,
    ),
  };
};
