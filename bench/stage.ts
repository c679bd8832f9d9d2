import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { allPids, processTree } from '../e2e/support/process-tree';
import { CACHE_DIR } from '../src/cli/electron-runtime.mjs';

/** The processes and files of one benchmark, cleared away together. */
export class Stage {
  /** Not under /tmp, which is often in RAM, since fio needs a real disk. */
  readonly dir: string;
  private readonly children: ChildProcess[] = [];
  private readonly adopted = new Set<number>();

  constructor() {
    mkdirSync(CACHE_DIR, { recursive: true });
    this.dir = mkdtempSync(join(CACHE_DIR, 'bench-'));
  }

  /** Returns its PID. */
  start(command: string, args: string[], options?: SpawnOptions): number {
    const child = spawn(command, args, { stdio: 'ignore', ...options });
    this.children.push(child);
    return child.pid as number;
  }

  /** Takes charge of a process started elsewhere. Returns the way to give it back. */
  adopt(pid: number): () => void {
    this.adopted.add(pid);
    return () => void this.adopted.delete(pid);
  }

  /** Adds sleeping processes until the machine has this many. */
  padTo(processes: number): void {
    for (let count = allPids().length; count < processes; count++) this.start('sleep', ['1d']);
  }

  /** Waits for the exits too, or the next benchmark would count them towards its padding. */
  async clearAndWait(): Promise<void> {
    const exits = this.running().map((child) => once(child, 'exit'));
    this.clear();
    await Promise.all(exits);
  }

  clear(): void {
    const roots = [...this.running().map((child) => child.pid as number), ...this.adopted];
    for (const pid of processTree(...roots)) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It went with its parent.
      }
    }
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  private running(): ChildProcess[] {
    return this.children.filter((child) => child.exitCode === null && child.signalCode === null);
  }
}
