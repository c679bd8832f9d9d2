import { isAlive } from './processes';
import { createStandInNvml, type StandInGpu } from '../../test/support/nvml';
import type { Gpus } from '../scenario';
import type { Told } from './truth-pipe';

/** NVML gives busy time over a window of up to a second. */
const WINDOW_MS = 1000;
const CLOCK_MHZ = { top: 1980, powerCap: 1710, hot: 990 };
const CLOCK_REASONS = { powerCap: 0x4, hot: 0x20 | 0x40 };
/** An H100's, whose limit is 700 W. A kernel that waits for a peer is busy but draws little. */
const WATTS = { idle: 80, wait: 125, exchange: 190, compute: 560, powerCap: 700 };
const EXCHANGE_BYTES_PER_SECOND = 20e9;
const BATCH_BYTES_PER_SECOND = 0.4e9;
/** The size at which lab/jobs/engines.py runs out. */
const VRAM = { totalBytes: 80e9, reservedBytes: 0 };
const NEIGHBOUR_VRAM_BYTES = 20e9;

type Activity = 'idle' | 'wait' | 'exchange' | 'compute';

interface Rank {
  pid: number;
  vramBytes: number;
  changes: { time: number; activity: Activity }[];
}

/** How much longer the job's kernels take on these GPUs. */
export function slowdownOf({ neighbour, slowedByHeat }: Gpus): number {
  return (neighbour ? 2 : 1) * (slowedByHeat ? CLOCK_MHZ.top / CLOCK_MHZ.hot : 1);
}

/** A stand-in driver that reports the time which the job says it spent waiting for its GPUs. */
export function simulateGpus(gpus: Gpus, neighbourPid: number) {
  const indices = Array.from({ length: gpus.count }, (_, index) => index);
  const visible = gpus.visible ?? indices;
  const ranks = new Map<number | undefined, Rank>();
  const neighbour = { pid: neighbourPid, memoryBytes: NEIGHBOUR_VRAM_BYTES };

  function figuresOf(index: number): StandInGpu {
    const rank = ranks.get(index);
    if (rank && isAlive(rank.pid)) return usedByJob(rank);
    const usedByOthers = visible.includes(index) ? gpus.neighbour : index % 2 === 0;
    if (!usedByOthers) return {};
    return {
      busyPercent: 98,
      milliwatts: WATTS.compute * 1000,
      usedBytes: neighbour.memoryBytes,
      processes: [{ ...neighbour, busyPercent: 98 }],
    };
  }

  function usedByJob(rank: Rank): StandInGpu {
    const shares = recentShares(rank);
    const own = (1 - shares.idle) / (gpus.neighbour ? 2 : 1);
    const processes = [
      { pid: rank.pid, memoryBytes: rank.vramBytes, busyPercent: 100 * own },
      ...(gpus.neighbour ? [{ ...neighbour, busyPercent: 100 * (1 - own) }] : []),
    ];
    const state = gpus.slowedByHeat ? 'hot' : gpus.atPowerCap ? 'powerCap' : null;
    const computing = gpus.neighbour ? 1 : shares.compute;
    const computeWatts = gpus.atPowerCap ? WATTS.powerCap : WATTS.compute / (state ? 1.6 : 1);
    const watts =
      WATTS.idle +
      computing * (computeWatts - WATTS.idle) +
      shares.wait * (WATTS.wait - WATTS.idle) +
      shares.exchange * (WATTS.exchange - WATTS.idle);
    const exchanged = shares.exchange * EXCHANGE_BYTES_PER_SECOND;
    return {
      busyPercent: gpus.neighbour ? 100 : 100 * own,
      usedBytes: processes.reduce((total, { memoryBytes }) => total + memoryBytes, 0),
      milliwatts: watts * 1000,
      celsius: gpus.slowedByHeat ? 91 : 32 + watts / 16,
      coreMHz: CLOCK_MHZ[state ?? 'top'],
      clockReasons: state ? CLOCK_REASONS[state] : 0,
      pcieSendPerSecond: exchanged,
      pcieReceivePerSecond: exchanged + shares.compute * BATCH_BYTES_PER_SECOND,
      processes,
    };
  }

  const state = () => ({ gpus: indices.map((index) => ({ ...VRAM, ...figuresOf(index) })) });
  const driver = createStandInNvml(state());
  return {
    env: driver.env,
    update(news: Told[]) {
      for (const { kind, time, pid, details } of news) {
        if (kind !== 'gpu' && kind !== 'vram') continue;
        const index = visible[Number(details[0])];
        const rank = ranks.get(index) ?? { pid, vramBytes: 0, changes: [] };
        ranks.set(index, rank);
        if (kind === 'vram') rank.vramBytes = Number(details[1]);
        else rank.changes.push({ time, activity: details[1] as Activity });
      }
      driver.update(state());
    },
    dispose: driver.dispose,
  };
}

function recentShares({ changes }: Rank): Record<Activity, number> {
  const shares = { idle: 0, wait: 0, exchange: 0, compute: 0 };
  let until = Date.now();
  const from = until - WINDOW_MS;
  for (const { time, activity } of changes.toReversed()) {
    const since = Math.min(until, Math.max(time, from));
    shares[activity] += (until - since) / WINDOW_MS;
    until = since;
    if (until === from) break;
  }
  shares.idle += (until - from) / WINDOW_MS;
  return shares;
}
