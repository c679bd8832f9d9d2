import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { RollingHistory } from './rolling-history';
import { historyPath } from './store/paths';
import type { WriteReply, WriteRequest } from './store/protocol';

const GIB = 2 ** 30;

/** On a file that is larger than the default cap, with a writer that answers when told to. */
function startHistory() {
  const folder = fs.mkdtempSync(join(tmpdir(), 'stallwatch-'));
  vi.stubEnv('XDG_DATA_HOME', folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    fs.rmSync(folder, { recursive: true });
  });
  fs.mkdirSync(dirname(historyPath()), { recursive: true });
  fs.writeFileSync(historyPath(), '');
  fs.truncateSync(historyPath(), 1.5 * GIB);
  const requests: WriteRequest[] = [];
  let hear: (reply: WriteReply) => void = () => {};
  const history = new RollingHistory({
    whyNotKept: null,
    launchWriter({ onMessage }) {
      hear = onMessage;
      return { send: (request) => requests.push(request), kill() {} };
    },
    onFault() {},
  });
  return { history, requests, answer: () => hear({ last: false, fault: null }) };
}

it('with no known cap, stores at once without pruning, and finds one that holds the file', async () => {
  const { history, requests, answer } = startHistory();
  const found = history.findCap();
  const frame = { time: Date.now(), elapsedMs: 1000, values: {}, job: null };
  history.accept({ frame });
  void history.flush();
  expect(requests).toMatchObject([
    { destination: { capBytes: Number.MAX_SAFE_INTEGER }, entries: [{ frame }] },
  ]);
  answer();
  expect(await found).toBe(2 * GIB);
});

it('keeps a cap that is chosen while one is being found', async () => {
  const { history, answer } = startHistory();
  const found = history.findCap();
  history.setCap(10 * GIB);
  answer();
  expect(await found).toBeNull();
});
