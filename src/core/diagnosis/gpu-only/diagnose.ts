import { formatDuration } from '../../../shared/format';
import type { Row } from '../../../shared/history';
import type { Diagnosis, Evidence, Verdict } from '../../../shared/report';
import { gpusInUse } from '../gpus';
import { asFindings, findThreats, rankLosses } from '../judge';
import type { Observation } from '../observation';
import { gpuCommunication } from '../rules/gpu-communication';
import { gpuThrottled } from '../rules/gpu-throttled';
import { asPercent, nameGpus } from '../wording';
import {
  gpusFed,
  gpusIdle,
  gpusStarved,
  gpusUneven,
  heatSuspected,
  vramChurns,
  vramFilled,
  withoutUtilisation,
} from './rules';
import { workingRows } from './working';

const LOSSES = [gpusStarved, gpuThrottled, heatSuspected, gpusUneven, gpuCommunication];
/** Each row is a glimpse of under a second, so a few say little. */
const ENOUGH_ROWS = 20;
const NOTABLE_SHARE = 0.02;

/** What the verdict leaves out: time before and after the work, and GPUs that take no part. */
function citeRest(whole: Observation, working: Observation): Evidence[] {
  const restMs = (whole.seconds - working.seconds) * 1000;
  const restShare = 1 - working.seconds / whole.seconds;
  const rest =
    whole.timed === false ? `${asPercent(restShare)} of the log` : formatDuration(restMs);
  const used = gpusInUse(working).map(({ id }) => id);
  const unused = whole
    .instances('gpu', 'busy')
    .filter(
      (id) => used.length > 0 && !used.includes(id) && working.mean(`gpu.${id}.busy`) !== null,
    );
  return [
    ...(restShare >= NOTABLE_SHARE
      ? [
          {
            text: `Idle time before or after the work is not judged: ${rest}.`,
            metrics: ['gpu.busy'],
          },
        ]
      : []),
    ...(unused.length > 0
      ? [
          {
            text: `${nameGpus(unused)} ${unused.length > 1 ? 'do' : 'does'} no work.`,
            metrics: unused.map((id) => `gpu.${id}.busy`),
          },
        ]
      : []),
  ];
}

function judgeWork(working: Observation, before: Row[]): [Verdict, ...Verdict[]] {
  const losses = LOSSES.flatMap((rule) => rule(working) ?? []);
  const vram = [vramFilled(working, before) ?? []].flat();
  const [first, ...lesser] = vramChurns(working)
    ? rankLosses([...losses, ...vram])
    : [...rankLosses(losses), ...vram];
  return [first ?? gpusFed(working) ?? withoutUtilisation(working), ...lesser];
}

/** Judges figures of GPUs alone, which show that a GPU waits but never what for. */
export function diagnoseGpus(whole: Observation): Diagnosis {
  const rows = workingRows(whole);
  const working = { ...whole.over(rows), past: rows };
  const before = whole.rows.filter(({ end }) => end <= (rows[0]?.start ?? 0));
  const idle = gpusIdle(working) && gpusIdle(whole);
  const [first, ...lesser] = idle ? [idle] : judgeWork(working, before);
  const verdict: Verdict = {
    ...first,
    confidence: rows.length < ENOUGH_ROWS ? 'low' : first.confidence,
    evidence: [...first.evidence, ...(idle ? [] : citeRest(whole, working))],
  };
  return {
    verdict,
    findings: [...findThreats(working), ...asFindings([verdict, ...lesser])],
    phases: [],
    timeShares: {},
  };
}
