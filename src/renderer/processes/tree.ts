import type { ProcessIdentity, ProcessRow } from '../../shared/processes';
import { AMOUNT_COLUMNS, isAmount, type Sort } from './columns';

export interface TreeNode {
  key: string;
  process: ProcessRow;
  children: TreeNode[];
  descendants: number;
  /** False for an ancestor that is only shown to place a match. */
  matches: boolean;
  /** The sorted amount over the whole branch, so that a busy child lifts its parents. */
  weight: number;
}

export interface Arrangement {
  sort: Sort;
  filter: string;
  nested: boolean;
  /** Positions to keep instead of sorting. Newcomers go after their siblings. */
  heldOrder: ReadonlyMap<string, number> | null;
}

const collator = new Intl.Collator('en', { numeric: true, sensitivity: 'base' });

export function keyOf({ pid, startTime }: ProcessIdentity): string {
  return `${pid}-${startTime}`;
}

function matcher(filter: string): (process: ProcessRow) => boolean {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  return ({ name, command, user, pid }) => {
    const text = `${name} ${command} ${user ?? ''} ${pid}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

function comparer({ sort, heldOrder }: Arrangement): (a: TreeNode, b: TreeNode) => number {
  const { column, descending } = sort;
  const ascending = (a: TreeNode, b: TreeNode) => {
    if (isAmount(column)) return a.weight - b.weight;
    if (column === 'pid') return a.process.pid - b.process.pid;
    return collator.compare(a.process[column] ?? '', b.process[column] ?? '');
  };
  const held = ({ key }: TreeNode) => heldOrder?.get(key) ?? Number.MAX_SAFE_INTEGER;
  return (a, b) =>
    held(a) - held(b) || ascending(a, b) * (descending ? -1 : 1) || a.process.pid - b.process.pid;
}

/** The processes as filtered, sorted trees. One whose parent is not among them is a root. */
export function buildForest(processes: ProcessRow[], arrangement: Arrangement): TreeNode[] {
  const { column } = arrangement.sort;
  const matches = matcher(arrangement.filter);
  const byPid = new Map<number, TreeNode>();
  for (const process of processes) {
    const weight = isAmount(column) ? (process[AMOUNT_COLUMNS[column].field] ?? 0) : 0;
    const node = { process, children: [], descendants: 0, matches: matches(process), weight };
    byPid.set(process.pid, { ...node, key: keyOf(process) });
  }

  const parents = new Map<TreeNode, TreeNode>();
  const roots: TreeNode[] = [];
  for (const node of byPid.values()) {
    const parent = arrangement.nested ? byPid.get(node.process.parentPid) : undefined;
    // Reused PIDs can make a process its own ancestor.
    let ancestor = parent;
    while (ancestor && ancestor !== node) ancestor = parents.get(ancestor);
    if (parent && !ancestor) {
      parents.set(node, parent);
      parent.children.push(node);
    } else roots.push(node);
  }

  const compare = comparer(arrangement);
  function arrange(nodes: TreeNode[]): TreeNode[] {
    for (const node of nodes) {
      node.children = arrange(node.children);
      for (const child of node.children) {
        node.descendants += child.descendants + 1;
        node.weight += child.weight;
      }
    }
    return nodes.filter((node) => node.matches || node.children.length > 0).sort(compare);
  }
  return arrange(roots);
}
