import { containerRunBy, type ContainerRun } from '../../core/job/programs';
import type { ProcessTable, TrackedProcess } from '../../core/processes/table';
import { inspectContainer, type Container } from '../container-engine';
import type { ProcessSource } from '../source';

/** A runtime starts a process first, and then moves it into the container's cgroup. */
const SETTLING_MS = 3000;

/** Finds a container's processes, which no one parent holds. */
export class Containers {
  private readonly placed = new WeakMap<
    TrackedProcess,
    { ids: string[]; sinceMs: number; atMs: number }
  >();
  /** By id; null while the engine has not answered, or if it would not. */
  private readonly inspected = new Map<string, Container | null>();
  private readonly followed = new WeakMap<TrackedProcess, string>();

  constructor(
    private readonly table: ProcessTable,
    private readonly processes: ProcessSource,
  ) {}

  /** Its first process, then those that `docker exec` added. */
  topsOf(id: string, nowMs: number): TrackedProcess[] {
    const inside = (process: TrackedProcess | undefined): boolean =>
      !!process && this.idsOf(process, nowMs).includes(id);
    return this.table
      .all()
      .filter((process) => inside(process) && !inside(process.parent))
      .sort((a, b) => a.reading.startTime - b.reading.startTime || a.pid - b.pid);
  }

  /** The tops of the containers that these processes are running, as `docker run` does. */
  runBy(members: readonly TrackedProcess[], nowMs: number): TrackedProcess[] {
    return members.flatMap((client) => {
      const run = containerRunBy(client.reading);
      const id = run && (this.followed.get(client) ?? this.identify(client, run, nowMs));
      if (!id) return [];
      this.followed.set(client, id);
      return this.topsOf(id, nowMs);
    });
  }

  /** Only a container that is younger than the client, and can be nobody else's. */
  private identify(client: TrackedProcess, run: ContainerRun, nowMs: number): string | undefined {
    const [older, younger] = [new Set<string>(), new Set<string>()];
    for (const process of this.table.all()) {
      const ids = process.reading.startTime < client.reading.startTime ? older : younger;
      for (const id of this.idsOf(process, nowMs)) ids.add(id);
    }
    const fitting = [...younger]
      .flatMap((id) => (older.has(id) ? [] : (this.inspect(run.engine, id) ?? [])))
      .filter(({ name, image }) => (run.name ? name === run.name : run.names(image)));
    const [container] = fitting;
    if (!container || fitting.length > 1) return undefined;
    const couldClaim = (other: TrackedProcess): boolean => {
      const rival = other === client ? null : containerRunBy(other.reading);
      return !!rival && (rival.name ? rival.name === container.name : rival.names(container.image));
    };
    return !run.name && this.table.all().some(couldClaim) ? undefined : container.id;
  }

  private inspect(engine: string, id: string): Container | null {
    if (!this.inspected.has(id)) {
      this.inspected.set(id, null);
      void inspectContainer(engine, id).then((container) => this.inspected.set(id, container));
    }
    return this.inspected.get(id) ?? null;
  }

  private idsOf(process: TrackedProcess, nowMs: number): string[] {
    if (process.reading.kernel) return [];
    const known = this.placed.get(process);
    if (known && (known.atMs === nowMs || known.atMs - known.sinceMs > SETTLING_MS))
      return known.ids;
    const found = this.processes.containersOf?.(process.pid) ?? [];
    // A process that is ending may no longer show its groups.
    const ids = found.length > 0 ? found : (known?.ids ?? []);
    this.placed.set(process, { ids, sinceMs: known?.sinceMs ?? nowMs, atMs: nowMs });
    return ids;
  }
}
