import { linkToParent } from '../parent-link';
import { describeFault } from './faults';
import { FileWriter } from './file-writer';
import { HistoryWriter } from './history-writer';
import type { Destination, Entry, WriteOutcome, WriteReply, WriteRequest } from './protocol';
import { failedAs } from './schema';

/** Nobody will send the last entries again, so a reader is waited for even after the recorder has left. */
const LAST_WAIT_MS = 3_600_000;

let file: FileWriter | undefined;
let history: HistoryWriter | undefined;

function writeRun(destination: Destination, entries: Entry[], last: boolean): void {
  file ??= new FileWriter(destination);
  const giveUpAt = performance.now() + (last ? LAST_WAIT_MS : 0);
  for (;;) {
    try {
      file.write(entries);
      break;
    } catch (error) {
      if (!failedAs(error, 'busy') || performance.now() >= giveUpAt) throw error;
    }
  }
  try {
    if (last) file.finish();
  } catch {
    // Everything is saved; the file is only larger than it need be.
  }
}

// A reply to a recorder that has left fails, while its last entries may still be unread.
process.on('error', () => {});

const reply = linkToParent<WriteRequest, WriteReply>(({ destination, entries, last }) => {
  let outcome: WriteOutcome = {};
  let fault = null;
  try {
    if ('run' in destination) writeRun(destination, entries, last);
    else outcome = (history ??= new HistoryWriter(destination.path)).write(entries, destination);
  } catch (error) {
    fault = describeFault(error);
  }
  if (last) (file ?? history)?.close();
  reply({ ...outcome, last, fault });
});
