import { homedir } from 'node:os';
import { mayBeData } from '../../../core/data-set/names';
import { parseMappings, parseReadPosition } from '../../../core/data-set/open-files';
import { planCount, type Plan } from '../../../core/data-set/plan';
import { Sightings } from '../../../core/data-set/sightings';
import { parseMountInfo } from '../../../core/linux/mountinfo';
import type { Files } from '../files';

const MAX_DESCRIPTORS = 1024;
const FIRST_AFTER_STANDARD_STREAMS = 3;

/** Catches a job's processes with files open. It reads only /proc, never the files' own mount. */
export class ReadWatch {
  private readonly sightings = new Sightings();
  private readonly environments = new Map<number, string | null>();
  private pids: number[] = [];
  private writable: string[] = [];
  private turn = 0;
  private readingMappings = false;

  constructor(private readonly files: Files) {}

  /** How many kinds of file, by extension, it has seen. */
  get kindCount(): number {
    return this.sightings.kindCount;
  }

  follow(pids: number[]): void {
    this.pids = pids;
    this.sightings.keepProcesses(pids);
    for (const pid of this.environments.keys())
      if (!pids.includes(pid)) this.environments.delete(pid);
  }

  /** Looks at the descriptors of the next process in turn. */
  glance(): void {
    const pid = this.pids[this.turn++ % this.pids.length];
    if (pid === undefined) return;
    const descriptors = this.files.list(`/proc/${pid}/fd`).slice(0, MAX_DESCRIPTORS);
    const open = descriptors.flatMap((descriptor) => {
      if (Number(descriptor) < FIRST_AFTER_STANDARD_STREAMS) return [];
      const link = `/proc/${pid}/fd/${descriptor}`;
      const path = this.files.linkTarget(link);
      if (!path || !this.mayBeData(pid, path)) return [];
      const position = parseReadPosition(this.files.read(`/proc/${pid}/fdinfo/${descriptor}`));
      // The number may have passed to another file between the two reads.
      return position !== null && this.files.linkTarget(link) === path ? { path, position } : [];
    });
    this.sightings.add(pid, 'descriptors', open);
  }

  /** Of the trainer and its last worker: workers map the same files, and long lists are costly. */
  async readMappings(): Promise<void> {
    if (this.readingMappings) return;
    this.readingMappings = true;
    const writable: string[] = [];
    for (const pid of new Set([...this.pids.slice(0, 1), ...this.pids.slice(-1)])) {
      const mapped = parseMappings(await this.files.readInBackground(`/proc/${pid}/maps`));
      const mayBeData = (path: string) => this.mayBeData(pid, path);
      const read = mapped.readOnly.filter(mayBeData).map((path) => ({ path, position: null }));
      this.sightings.add(pid, 'mappings', read);
      writable.push(...mapped.writable.filter(mayBeData));
    }
    this.writable = writable;
    this.readingMappings = false;
  }

  plan(): Plan {
    const mounts = parseMountInfo(this.files.read(`/proc/${this.pids[0]}/mountinfo`) ?? '');
    const automounters = mounts.filter(({ fileSystem }) => fileSystem === 'autofs');
    return planCount(this.sightings.samples(), this.writable, {
      mountPoints: new Set(mounts.map(({ mountPoint }) => mountPoint)),
      offLimits: new Set([homedir(), ...automounters.map(({ mountPoint }) => mountPoint)]),
    });
  }

  /** What to put before the job's paths to reach its files from here. */
  jobRoot(): string {
    const [ours, its] = ['self', this.pids[0]].map((pid) =>
      this.files.linkTarget(`/proc/${pid}/ns/mnt`),
    );
    return ours === its ? '' : `/proc/${this.pids[0]}/root`;
  }

  private mayBeData(pid: number, path: string): boolean {
    if (!this.environments.has(pid)) {
      const program = this.files.linkTarget(`/proc/${pid}/exe`) ?? '';
      this.environments.set(pid, /^(.+)\/bin\/[^/]+$/.exec(program)?.[1] ?? null);
    }
    return mayBeData(path, this.environments.get(pid) ?? null);
  }
}
