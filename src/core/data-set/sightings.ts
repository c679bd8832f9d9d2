import { kindOf } from './names';
import type { OpenFile } from './open-files';

const MAX_FILES = 1000;
const LEAST_RETURNS = 3;
const LEAST_MOVES = 12;
/** Half of all moves go backwards in a shuffled order, and next to none in a sorted one. */
const LEAST_BACKWARD_SHARE = 0.25;

export interface Sighting {
  path: string;
  /** The job has it open or mapped now. */
  held: boolean;
  /** It is mapped, or the job came back to it or went back within it: it is not read just once. */
  reread: boolean;
}

/** The files of one kind that the job was seen reading. */
export interface Sample {
  kind: string;
  files: Sighting[];
  /** The job shuffles them or has come round again, so what was never seen is probably not read. */
  fair: boolean;
}

/** One process's descriptors, or its mappings. */
interface Holder {
  pid: number;
  positions: Map<string, number | null>;
  lastOpened: Map<string, string>;
}

interface Kind {
  reread: Map<string, boolean>;
  returns: number;
  moves: number;
  backwardMoves: number;
}

const sortKey = (path: string): string =>
  path.replace(/\d+/g, (digits) => digits.padStart(12, '0'));

/** What successive looks at a job's open files add up to. */
export class Sightings {
  private readonly kinds = new Map<string, Kind>();
  private readonly holders = new Map<string, Holder>();

  get kindCount(): number {
    return this.kinds.size;
  }

  add(pid: number, through: 'descriptors' | 'mappings', files: OpenFile[]): void {
    const key = `${pid} ${through}`;
    const holder = this.holders.get(key) ?? { pid, positions: new Map(), lastOpened: new Map() };
    this.holders.set(key, holder);
    for (const file of files) this.note(file, holder);
    holder.positions = new Map(files.map(({ path, position }) => [path, position]));
  }

  keepProcesses(pids: number[]): void {
    const alive = new Set(pids);
    for (const [key, { pid }] of this.holders) if (!alive.has(pid)) this.holders.delete(key);
  }

  samples(): Sample[] {
    const held = new Set(
      [...this.holders.values()].flatMap(({ positions }) => [...positions.keys()]),
    );
    return [...this.kinds].map(([kind, { reread, returns, moves, backwardMoves }]) => ({
      kind,
      files: [...reread].map(([path, again]) => ({ path, held: held.has(path), reread: again })),
      fair:
        returns >= LEAST_RETURNS ||
        (moves >= LEAST_MOVES && backwardMoves >= moves * LEAST_BACKWARD_SHARE),
    }));
  }

  private note({ path, position }: OpenFile, holder: Holder): void {
    const name = kindOf(path);
    const kind = this.kinds.get(name) ?? {
      reread: new Map(),
      returns: 0,
      moves: 0,
      backwardMoves: 0,
    };
    this.kinds.set(name, kind);
    let reread = position === null || position < (holder.positions.get(path) ?? 0);
    if (!holder.positions.has(path)) {
      const isHeld = () => [...this.holders.values()].some(({ positions }) => positions.has(path));
      if (kind.reread.has(path) && !isHeld()) {
        kind.returns++;
        reread = true;
      }
      const previous = holder.lastOpened.get(name);
      if (previous && position !== null) {
        kind.moves++;
        if (sortKey(path) < sortKey(previous)) kind.backwardMoves++;
      }
      holder.lastOpened.set(name, path);
    }
    kind.reread.set(path, reread || kind.reread.get(path) === true);
    const [oldest = path] = kind.reread.keys();
    if (kind.reread.size > MAX_FILES) kind.reread.delete(oldest);
  }
}
