import { appendTo, createAt, inodeOf } from '../../../src/node/store/create';
import { FileWriter } from '../../../src/node/store/file-writer';
import { HistoryWriter } from '../../../src/node/store/history-writer';
import { historyPath } from '../../../src/node/store/paths';
import { night } from './night';

// A script, since Playwright's loader cannot import the store. `writeNight` runs it.

const [way, path = '', from, to] = process.argv.slice(2);
const entries = [...night({ from: Number(from), to: Number(to) })];
if (way === 'history') {
  const writer = new HistoryWriter(historyPath());
  writer.write(entries, { path: historyPath(), capBytes: 2 ** 30, sitting: 'night', clear: false });
  writer.close();
} else {
  const firstRun = () => ({ path, run: 1, inode: inodeOf(path) });
  const writer = new FileWriter(
    (way === 'new' ? createAt : way === 'run' ? appendTo : firstRun)(path),
  );
  writer.write(entries);
  writer.close();
}
