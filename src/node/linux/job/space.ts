import { mountHolding, parseMountInfo, type Mount } from '../../../core/linux/mountinfo';
import { NETWORK_FILE_SYSTEM } from '../../../core/linux/mountstats';
import { parseWritePosition } from '../../../core/linux/process';
import { Background } from '../../background';
import { refreshed } from '../../refreshed';
import type { Draft } from '../../source';
import type { Files, Space } from '../files';
import { INVENTORY_PERIOD_MS, type Host } from '../host';

const EVERY_MS = { filling: 1900, resting: 10_000, remote: 30_000 };
const DEADLINE_MS = 5000;
/** Above what a log takes. */
const WRITING_BYTES_PER_SECOND = 5e5;
const OUTPUT = { seekEveryMs: 4000, leastBytes: 2 ** 20, maxDescriptors: 256 };
const SHM = '/dev/shm';

/** The space of one of a process's mounts, asked in the background. */
class MountSpace {
  private target: { path: string; remote: boolean } | undefined;
  private readonly pace = { doing: 'Reading free space', everyMs: 0, deadlineMs: DEADLINE_MS };
  private readonly query: Background<Space | null>;

  constructor(files: Files) {
    this.query = new Background(
      async () => (this.target ? files.space(this.target.path, this.target.remote) : null),
      this.pace,
    );
  }

  /** Null also while it does not answer: the space collector reports dead mounts. */
  of(pid: number, { mountPoint, fileSystem }: Mount, everyMs: number, nowMs: number): Space | null {
    const remote = NETWORK_FILE_SYSTEM.test(fileSystem) || fileSystem.startsWith('fuse');
    this.target = { path: `/proc/${pid}/root${mountPoint}`, remote };
    this.pace.everyMs = remote ? EVERY_MS.remote : everyMs;
    try {
      return this.query.poll(nowMs);
    } catch {
      return null;
    }
  }
}

/** Room in the job's own /dev/shm and where it writes, neither of which the machine's figures show. */
export class JobSpace {
  private readonly shm: MountSpace;
  private readonly disk: MountSpace;
  private pid = 0;
  private output: Mount | undefined;
  private soughtAtMs = -Infinity;
  private positions = new Set<string>();
  private ownShm = this.watchShm();

  constructor(private readonly host: Host) {
    this.shm = new MountSpace(host.files);
    this.disk = new MountSpace(host.files);
  }

  collect({ values, nowMs }: Draft, pid: number): void {
    if (pid !== this.pid) [this.pid, this.ownShm] = [pid, this.watchShm()];
    const ownShm = this.ownShm(nowMs);
    if (ownShm) {
      const space = this.shm.of(pid, ownShm, EVERY_MS.filling, nowMs);
      values['job.shmTotal'] = space?.size ?? null;
      values['job.shmUsed'] = space?.used ?? null;
    }

    const written = values['job.write'] ?? 0;
    const writing = written >= WRITING_BYTES_PER_SECOND;
    if (
      (writing || (written > 0 && !this.output)) &&
      nowMs - this.soughtAtMs >= OUTPUT.seekEveryMs
    ) {
      this.soughtAtMs = nowMs;
      const path = this.fileBeingWritten() ?? (this.output ? null : this.link('cwd'));
      if (path) this.output = mountHolding(this.mounts(), path) ?? this.output;
    }
    if (!this.output) return;
    const space = this.disk.of(pid, this.output, EVERY_MS[writing ? 'filling' : 'resting'], nowMs);
    values['job.diskSize'] = space?.size ?? null;
    values['job.diskFree'] = space?.free ?? null;
  }

  private watchShm(): (nowMs: number) => Mount | undefined {
    return refreshed(INVENTORY_PERIOD_MS, (nowMs) => {
      if (this.link('ns/mnt') === this.host.files.linkTarget('/proc/self/ns/mnt')) return undefined;
      const mount = mountHolding(this.mounts(), SHM);
      const ours = mountHolding(this.host.mounts(nowMs), SHM);
      return mount?.device === ours?.device ? undefined : mount;
    });
  }

  /** The one written furthest, of those that have moved since the last look. */
  private fileBeingWritten(): string | undefined {
    const { files } = this.host;
    const earlier = this.positions;
    this.positions = new Set();
    let furthest: { path?: string; position: number } = { position: OUTPUT.leastBytes };
    for (const fd of files.list(`/proc/${this.pid}/fd`).slice(-OUTPUT.maxDescriptors)) {
      const path = this.link(`fd/${fd}`);
      if (!path?.startsWith('/') || path.startsWith('/dev/')) continue;
      const position = parseWritePosition(files.read(`/proc/${this.pid}/fdinfo/${fd}`)) ?? 0;
      const mark = `${position} ${path}`;
      this.positions.add(mark);
      if (position >= furthest.position && !earlier.has(mark)) furthest = { path, position };
    }
    return furthest.path;
  }

  private link(name: string): string | null {
    return this.host.files.linkTarget(`/proc/${this.pid}/${name}`);
  }

  private mounts(): Mount[] {
    return parseMountInfo(this.host.files.read(`/proc/${this.pid}/mountinfo`) ?? '');
  }
}
