import { format } from '../../../shared/format';
import type { Verdict } from '../../../shared/report';
import { ratio } from '../../rates';
import { gpusInUse, unclaimedGpuBusy, type GpuState } from '../gpus';
import { headroomOf, type Headroom } from '../headroom';
import type { Observation } from '../observation';
import { leastLoss, severityOf, slack, type Rule } from '../rule';
import { estimateSpeedup } from '../speedup';
import { readRateOf, storageStrainOf } from '../storage';
import { largestStall } from '../waits';
import { advise, asBytes, asFactor, asPercent, cite, citeGpu, citeHeadroom } from '../wording';

/** Beside a much larger wait of another kind, the disk is not the answer. */
const LEAST_SHARE_OF_RIVAL = 0.6;
/** Without wait states. Where nothing measures strain on the storage, the reads alone must be heavy. */
const FROM_OUTSIDE = { strain: 0.3, readsWithStrain: 1e6, readsAlone: 2e7, starvedBelow: 0.7 };
const USEFUL_CACHE = { bytes: 2 ** 28, shareOfLimit: 0.1 };

type Finding = Pick<Verdict, 'confidence' | 'lostShare' | 'evidence'> & { opening: string };

/** Reading much is no fault, and a throttled volume looks idle: only waiting counts. */
function fromWaits(
  observation: Observation,
  waiting: number,
  gpu: GpuState | undefined,
): Finding | null {
  const lostShare = Math.min(waiting, 1 - (gpu?.busy ?? 0));
  const rival = largestStall(observation, 'diskRead')?.share ?? 0;
  if (lostShare < leastLoss(observation, 'disk-read')) return null;
  if (waiting + slack(observation, 'disk-read') < rival * LEAST_SHARE_OF_RIVAL) return null;
  return {
    confidence: lostShare >= 0.2 && observation.seconds >= 3 ? 'high' : 'medium',
    lostShare,
    opening: `Waiting for the disk ${asPercent(lostShare)} of the time`,
    evidence: cite(
      observation,
      'job.time.diskRead',
      (share) => `Training waits on reads from storage ${share} of the time.`,
    ),
  };
}

/** The classic picture: heavy reads beside a starved GPU or CPU. */
function fromOutside(observation: Observation, gpu: GpuState | undefined): Finding | null {
  const { mean } = observation;
  const give = slack(observation, 'disk-read');
  const [reads, strain, cpuBusy] = [
    readRateOf(observation)?.rate ?? 0,
    storageStrainOf(observation),
    mean('cpu.busy'),
  ];
  const heavy = strain
    ? strain.share >= FROM_OUTSIDE.strain - give && reads >= FROM_OUTSIDE.readsWithStrain
    : reads >= FROM_OUTSIDE.readsAlone;
  const cpuFed = ratio(mean('job.cpu'), mean('job.cpuLimit')) ?? ratio(cpuBusy, 100) ?? 1;
  const fed = gpu?.busy ?? Math.max(cpuFed, unclaimedGpuBusy(observation));
  const mostlyWriting = (mean('disk.write') ?? 0) > (mean('disk.read') ?? 0) + reads;
  if (!heavy || mostlyWriting || fed >= FROM_OUTSIDE.starvedBelow + give) return null;
  return {
    confidence: strain ? 'medium' : 'low',
    lostShare: gpu
      ? Math.min(1 - gpu.busy, strain?.share ?? 1)
      : strain && Math.min(strain.share, 1 - fed),
    opening: `Probably waiting for the disk: the ${gpu ? 'GPU' : 'CPU'} idles ${asPercent(1 - fed)} of the time under heavy reads`,
    evidence: strain
      ? [
          {
            text: `Storage has requests outstanding ${asPercent(strain.share)} of the time.`,
            metrics: [strain.metric],
          },
        ]
      : [],
  };
}

/** The data set's size is unknown, but a job that has read more than a full cache holds has outgrown it. */
function hasRoomToCache(
  { mean, bytesReadByJob }: Observation,
  { bytes, limitBytes }: Headroom,
): boolean {
  if (bytes < Math.max(USEFUL_CACHE.bytes, limitBytes * USEFUL_CACHE.shareOfLimit)) return false;
  return (mean('mem.cache') ?? 0) < 0.8 * bytes || (bytesReadByJob() ?? 0) <= bytes;
}

/** Slow storage still delivers something, and the job then works on it. */
function isStuck({ mean }: Observation): boolean {
  return (mean('job.cpu') ?? 1) < 0.002 && !mean('job.read');
}

export const diskRead: Rule = (observation) => {
  const [gpu] = gpusInUse(observation);
  const waiting = observation.timeShare('diskRead');
  const finding =
    waiting === null ? fromOutside(observation, gpu) : fromWaits(observation, waiting, gpu);
  if (!finding) return null;

  const { confidence, lostShare, opening } = finding;
  if (isStuck(observation)) {
    return {
      cause: 'disk-read',
      confidence: 'low',
      severity: 'serious',
      headline:
        'The job is blocked on storage and reads nothing. A mount or a disk may have stopped answering.',
      lostShare,
      speedup: null,
      evidence: finding.evidence,
      advice: advise('Check the network mounts that it uses, and the kernel log (dmesg).'),
    };
  }

  const [headroom, reads] = [headroomOf(observation), readRateOf(observation)];
  const free = headroom && hasRoomToCache(observation, headroom) ? asBytes(headroom.bytes) : null;
  // Containers get a small /dev/shm, and filling it would kill the job's loaders.
  const sharedRoom =
    (observation.mean('mem.shmTotal') ?? 0) - (observation.mean('mem.shmUsed') ?? 0);
  const orSharedMemory =
    sharedRoom >= (headroom?.bytes ?? Infinity) ? ', or copy it to /dev/shm' : '';
  const speedup = waiting !== null || gpu ? estimateSpeedup(observation, lostShare) : null;
  const gain = speedup ? `should make it ${asFactor(speedup)} faster` : 'should speed it up';
  return {
    cause: 'disk-read',
    confidence,
    severity: severityOf(lostShare),
    headline: free
      ? `${opening} while ${free} of RAM sits free. Caching the data ${gain}.`
      : `${opening}. Faster storage or smaller files ${gain}.`,
    lostShare,
    speedup,
    evidence: [
      ...finding.evidence,
      ...(reads
        ? [
            {
              text: `${reads.metric === 'job.read' ? 'The job' : 'The machine'} reads ${format(reads.rate, 'bytesPerSecond')}.`,
              metrics: [reads.metric],
            },
          ]
        : []),
      ...citeGpu(gpu),
      ...citeHeadroom(headroom),
    ],
    advice: advise(
      free &&
        `If the data set is smaller than ${free}, keep it in RAM: load it once before the first epoch${orSharedMemory}.`,
      headroom?.capped &&
        !free &&
        `The job’s ${asBytes(headroom.limitBytes)} limit leaves too little room for a cache. Raise it above the data set’s size.`,
      `${free ? 'If it is larger, move' : 'Move'} the data to a local SSD, or make it smaller: resize or compress it once, and pack small files into shards.`,
    ),
  };
};
