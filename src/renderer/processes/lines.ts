import type { ProcessList, ProcessRow, UnresolvedGpuUse } from '../../shared/processes';
import { buildForest, type Arrangement, type TreeNode } from './tree';

export type GroupId = 'job' | 'unresolved' | 'others' | 'all';

type Content =
  | { kind: 'group'; group: GroupId }
  | { kind: 'process'; process: ProcessRow; matches: boolean }
  | { kind: 'unresolved'; use: UnresolvedGpuUse };

/** One row of the table. */
export type Line = Content & {
  key: string;
  depth: number;
  descendants: number;
  /** Undefined for a line with nothing beneath it. */
  expanded?: boolean;
};

export interface Layout extends Arrangement {
  /** What the user has opened or closed, by key. */
  expansion: ReadonlyMap<string, boolean>;
}

/** Hundreds of kernel threads would bury everything else, so their parent starts closed. */
const KERNEL_THREAD_PARENT = 'kthreadd';

/** The table from top to bottom: the job, GPU use without a known owner, then the rest. */
export function linesOf({ rows, unresolvedGpuUse }: ProcessList, layout: Layout): Line[] {
  const lines: Line[] = [];
  const filtering = layout.filter.trim() !== '';
  const isOpen = (key: string, byDefault = true) =>
    layout.expansion.get(key) ?? (byDefault || filtering);

  function addGroup(group: GroupId, descendants: number): boolean {
    if (descendants === 0) return false;
    const expanded = isOpen(group);
    lines.push({ kind: 'group', group, key: group, depth: 0, descendants, expanded });
    return expanded;
  }

  function addNodes(nodes: TreeNode[], depth: number): void {
    for (const { key, process, matches, children, descendants } of nodes) {
      const expanded =
        descendants > 0 ? isOpen(key, process.name !== KERNEL_THREAD_PARENT) : undefined;
      lines.push({ kind: 'process', key, process, matches, depth, descendants, expanded });
      if (expanded) addNodes(children, depth + 1);
    }
  }

  function addProcesses(group: GroupId, inJob: boolean): void {
    const members = rows.filter((row) => row.inJob === inJob);
    const forest = buildForest(members, layout);
    const count = forest.reduce((sum, root) => sum + root.descendants + 1, 0);
    if (addGroup(group, count)) addNodes(forest, 1);
  }

  addProcesses('job', true);
  if (!filtering && addGroup('unresolved', unresolvedGpuUse.length)) {
    unresolvedGpuUse.forEach((use, index) =>
      lines.push({ kind: 'unresolved', key: `unresolved-${index}`, use, depth: 1, descendants: 0 }),
    );
  }
  addProcesses(rows.some((row) => row.inJob) ? 'others' : 'all', false);
  return lines;
}
