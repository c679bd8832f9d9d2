// Reads /proc by itself, so that what judges the app shares no code with it.
import { readdirSync, readFileSync } from 'node:fs';

/** Empty once the process has gone. */
export function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The fields of `stat` that follow the name: state, parent and so on. */
export function statFields(pid: number): string[] {
  const stat = readProc(pid, 'stat');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

export function isAlive(pid: number): boolean {
  return !['', 'Z', 'X'].includes(statFields(pid)[0] ?? '');
}

export function allPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

/** The processes and all their descendants, parents first. */
export function processTree(...roots: number[]): number[] {
  const parents = allPids().map((pid) => ({ pid, parent: Number(statFields(pid)[1]) }));
  const tree = [...roots];
  for (const member of tree) {
    tree.push(...parents.filter(({ parent }) => parent === member).map(({ pid }) => pid));
  }
  return tree;
}
