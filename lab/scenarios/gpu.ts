import { lookAlike, plant, twin, type Scenario, type Setup } from '../scenario';

const KERNEL_MS = 50;

function job(flags: Setup['flags'], rest?: Partial<Setup>): Setup {
  return {
    script: 'train.py',
    cores: 2,
    flags: { gpuMs: KERNEL_MS, ...flags },
    gpus: { count: 1 },
    ...rest,
  };
}

const spinning = lookAlike('gpu-spinning-host', job({ progress: 'tqdm' }));
const fed = twin(
  'gpu-fed-by-a-worker',
  job({ source: 'shards', workers: 1, gpuSleeps: true }, { data: { shards: 'load' } }),
);
const fullVram = lookAlike('gpu-full-vram', job({ vramShare: 0.99, progress: 'plain' }));
const sharedEight = lookAlike(
  'gpu-one-of-eight',
  job({}, { gpus: { count: 8, visible: [5], onlySimulated: true } }),
);
const twoGpus = { count: 2, visible: [0, 1] };
const ranks = twin('gpu-even-ranks', job({ exchangeMs: 1 }, { ranks: 2, gpus: twoGpus }));

export const GPU_SCENARIOS: Scenario[] = [
  plant(spinning, 'gpu-slow-host', 'gpu-underfed', { flags: { hostMs: 1.5 * KERNEL_MS } }),
  plant(spinning, 'gpu-no-workers-mild', 'gpu-underfed', { flags: { decodeSteps: 0.25 } }),
  plant(spinning, 'gpu-hot', 'gpu-throttled', {
    gpus: { count: 1, slowedByHeat: true, onlySimulated: true },
  }),
  plant(spinning, 'gpu-neighbour', 'contention', { gpus: { count: 1, neighbour: true } }),
  plant(
    spinning,
    'gpu-leak',
    { expected: 'vram-exhaustion', runsOut: 'vram-exhaustion' },
    {
      flags: { leakMb: 3000, leakInto: 'vram' },
      seconds: 40,
    },
  ),
  plant(fed, 'gpu-slow-disk', 'disk-read', (rate) => ({
    flags: { evict: true },
    data: { shards: 'evict' },
    disk: { bytesPerSecond: 0.4 * rate * 64 * 3 * 64 * 64 },
  })),
  plant(fed, 'gpu-heavy-decoding', 'loader-cpu', { flags: { decodeSteps: 2 } }),
  // The host's time stands for an allocator that frees and retries, which CUDA cannot be told to do.
  plant(fullVram, 'gpu-vram-retries', 'vram-pressure', {
    flags: { hostMs: KERNEL_MS },
    gpus: { count: 1, onlySimulated: true },
  }),
  plant(sharedEight, 'gpu-one-of-eight-starved', 'gpu-underfed', { flags: { hostMs: KERNEL_MS } }),
  plant(ranks, 'gpu-slow-rank', 'gpu-imbalance', { flags: { slowRankHostMs: KERNEL_MS } }),
  plant(ranks, 'gpu-slow-exchange', 'gpu-communication', {
    flags: { exchangeMs: 1.5 * KERNEL_MS },
    gpus: { ...twoGpus, onlySimulated: true },
  }),
  plant(ranks, 'gpu-hung-collective', 'hang', { flags: { hangAfter: 5 }, seconds: 13 }),
  plant(ranks, 'gpu-one-of-two-used', 'gpu-unused', { ranks: undefined }),
  {
    // No twin: the speed of a simulated GPU against this CPU would be arbitrary.
    name: 'gpu-ignored',
    role: 'planted',
    expected: 'gpu-unused',
    setup: () => job({ threads: 2 }, { gpus: { count: 1, ignored: true } }),
  },
  lookAlike(
    'gpu-at-power-cap',
    job({}, { gpus: { count: 1, atPowerCap: true, onlySimulated: true } }),
  ),
];
