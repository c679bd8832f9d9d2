import { expect, it } from 'vitest';
import { linesOf, type Layout } from './lines';
import { processRow } from './process.test-support';

const ROWS = [
  processRow(1, 0, 'init'),
  processRow(2, 0, 'kthreadd'),
  processRow(3, 2, 'kworker'),
  processRow(10, 1, 'editor', { cpuCores: 0.2 }),
  processRow(11, 1, 'bash'),
  processRow(12, 11, 'make', { cpuCores: 1, command: 'make --jobs 4' }),
  processRow(20, 11, 'python', { inJob: true }),
  processRow(21, 20, 'worker', { inJob: true }),
];

function outline(layout: Partial<Layout> = {}, rows = ROWS): string[] {
  const lines = linesOf(
    { rows, unresolvedGpuUse: [] },
    {
      sort: { column: 'cpu', descending: true },
      filter: '',
      nested: true,
      heldOrder: null,
      expansion: new Map(),
      ...layout,
    },
  );
  return lines.map(
    (line) => ' '.repeat(line.depth) + (line.kind === 'process' ? line.process.name : line.key),
  );
}

it('puts the job first, lifts a branch by its busy child and folds kernel threads', () => {
  expect(outline()).toEqual([
    ...['job', ' python', '  worker'],
    ...['others', ' init', '  bash', '   make', '  editor', ' kthreadd'],
  ]);
});

it('sorts a flat list by text', () => {
  const names = outline({ nested: false, sort: { column: 'name', descending: false } }).slice(4);
  expect(names).toEqual([' bash', ' editor', ' init', ' kthreadd', ' kworker', ' make']);
});

it('filters on every word and keeps the ancestors of a match', () => {
  expect(outline({ filter: 'JOBS trainer' })).toEqual(['others', ' init', '  bash', '   make']);
  expect(outline({ filter: 'kworker' })).toEqual(['others', ' kthreadd', '  kworker']);
  expect(outline({ filter: 'nothing' })).toEqual([]);
});

it('hides what is collapsed', () => {
  const expansion = new Map(Object.entries({ job: false, '1-1': false }));
  expect(outline({ expansion })).toEqual(['job', 'others', ' init', ' kthreadd']);
});

it('holds an order against the sort, with newcomers last', () => {
  const heldOrder = new Map(Object.entries({ '11-1': 0, '10-1': 1 }));
  expect(outline({ heldOrder, nested: false }).slice(4, 7)).toEqual([' bash', ' editor', ' make']);
});

it('loses no process when reused PIDs form a loop', () => {
  const rows = [processRow(0, 0, 'idle'), processRow(5, 6, 'a'), processRow(6, 5, 'b')];
  expect(outline({}, rows)).toEqual(['all', ' idle', ' b', '  a']);
});
