import type { ContestedResource, RivalEvent } from '../../shared/events';
import type { Values } from '../../shared/metrics';
import type { GpuAttribution } from '../gpu/attribute';
import type { ProcessTable, TrackedProcess } from '../processes/table';
import { approach, sumKnown } from '../rates';
import { rootOf } from './candidates';
import { jobName } from './programs';

/** Cores, bytes a second, and percent of a GPU. A process that only holds a context scores 1. */
const MATERIAL = { cpu: 0.1, disk: 2e6, gpu: 1 };
/** And at least this much of the job's allowed cores, or of its own disk traffic. */
const MATERIAL_SHARE = 0.1;
const HOLD = { smoothingSeconds: 2, toEnterMs: 1500, toLeaveMs: 5000, lead: 1.5 };
const RESOURCES = ['cpu', 'disk', 'gpu'] as const;

type Scores = Map<TrackedProcess, number>;

export interface Scene {
  nowMs: number;
  values: Values;
  table: ProcessTable;
  members: readonly TrackedProcess[];
  gpu: GpuAttribution | null;
  /** The share of a process's CPU time that falls on the job's cores. */
  overlap(process: TrackedProcess): number;
  sharesDiskCap(process: TrackedProcess): boolean;
}

/** Who holds the title of rival for one resource. It changes hands seldom. */
class Title {
  holder: TrackedProcess | undefined;
  private scores: Scores = new Map();
  private claim: { by: TrackedProcess | undefined; sinceMs: number } | undefined;
  private atMs = -Infinity;

  /** Returns whether it changed hands. */
  contest(latest: Scores, least: number, nowMs: number): boolean {
    const timeConstants = (nowMs - this.atMs) / 1000 / HOLD.smoothingSeconds;
    this.atMs = nowMs;
    const earlier = this.scores;
    this.scores = new Map();
    let [leader, best] = [undefined as TrackedProcess | undefined, 0];
    for (const process of new Set([...latest.keys(), ...earlier.keys()])) {
      const now = latest.get(process) ?? 0;
      const score = approach(earlier.get(process) ?? now, now, timeConstants);
      if (score >= least / 4) this.scores.set(process, score);
      if (now > 0 && score >= least && score > best) [leader, best] = [process, score];
    }
    const held = (this.holder && this.scores.get(this.holder)) ?? 0;
    const deserving = held >= least / 2 && best < held * HOLD.lead ? this.holder : leader;
    if (deserving === this.holder) this.claim = undefined;
    else if (!this.claim || this.claim.by !== deserving)
      this.claim = { by: deserving, sinceMs: nowMs };
    if (!this.claim || nowMs - this.claim.sinceMs < HOLD[deserving ? 'toEnterMs' : 'toLeaveMs'])
      return false;
    this.holder = deserving;
    this.claim = undefined;
    return true;
  }
}

/** Names what takes the job's cores, disk or GPU. */
export class Rivals {
  /** Others take enough that their processes are worth reading. */
  worthSeeking = false;
  private readonly titles = { cpu: new Title(), disk: new Title(), gpu: new Title() };

  update(scene: Scene, time: number): RivalEvent[] {
    const { values, gpu, members, nowMs } = scene;
    const traffic = sumKnown([values['job.read'], values['job.write']]);
    const onDisks = sumKnown([values['disk.read'], values['disk.write']]) ?? 0;
    const least = {
      cpu: Math.max(MATERIAL.cpu, (values['job.cpuLimit'] ?? 0) * MATERIAL_SHARE),
      disk: Math.max(MATERIAL.disk, (traffic ?? 0) * MATERIAL_SHARE),
      gpu: MATERIAL.gpu,
    };
    const othersCpu = values['job.othersCpu'] ?? (values['cpu.busy'] == null ? 0 : Infinity);
    const inJob = new Set(members);
    const usesOf = ({ pid }: TrackedProcess) =>
      gpu?.byPid.get(pid)?.filter((use) => use.compute) ?? [];
    const jobGpus = new Set(gpu?.byPid.size ? members.flatMap(usesOf).map((use) => use.gpu) : []);
    const contested = {
      cpu: othersCpu >= least.cpu,
      disk: traffic !== 0 && onDisks - (traffic ?? 0) >= least.disk,
      gpu: [...jobGpus].some(
        (id) => (values[`gpu.${id}.processes`] ?? 0) > (values[`job.gpu.${id}.processes`] ?? 0),
      ),
    };
    this.worthSeeking = Object.values(contested).includes(true);
    const takenBy: Record<ContestedResource, (process: TrackedProcess) => number | null> = {
      cpu: (process) => {
        const cores = process.rates.cpuCoresWithReaped ?? 0;
        return cores >= least.cpu / 10 ? cores * scene.overlap(process) : 0;
      },
      disk: ({ rates }) => sumKnown([rates.read, rates.write]),
      gpu: (process) =>
        sumKnown(
          usesOf(process).map((use) => (jobGpus.has(use.gpu) ? 1 + (use.busyPercent ?? 0) : 0)),
        ),
    };

    return RESOURCES.flatMap((resource) => {
      const scores: Scores = new Map();
      if (contested[resource]) {
        // What started the job may have started its rival too.
        const aboveJob = new Set(members[0]?.ancestors());
        for (const process of scene.table.all()) {
          // The kernel's threads mostly work on someone's behalf, and often on the job's.
          const taken =
            inJob.has(process) || process.reading.kernel ? 0 : takenBy[resource](process);
          if (!taken) continue;
          const root = rootOf(process, aboveJob);
          scores.set(root, (scores.get(root) ?? 0) + taken);
        }
      }
      return this.titles[resource].contest(scores, least[resource], nowMs)
        ? [this.eventFor(resource, time, scene)]
        : [];
    });
  }

  /** For when the job is let go, so that the next does not inherit its rivals. */
  dismiss(time: number): RivalEvent[] {
    const held = RESOURCES.filter((resource) => this.titles[resource].holder);
    return held.map((resource) => ({ kind: 'rival', time, resource, rival: null }));
  }

  private eventFor(resource: ContestedResource, time: number, scene: Scene): RivalEvent {
    const { holder } = this.titles[resource];
    const cap =
      holder && resource === 'disk' && scene.sharesDiskCap(holder) ? { sharesCap: true } : {};
    const rival = holder ? { pid: holder.pid, name: jobName(holder.reading), ...cap } : null;
    return { kind: 'rival', time, resource, rival };
  }
}
