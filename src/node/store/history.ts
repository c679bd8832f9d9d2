import { Feed, type LaunchWriter, type RecordingFile } from './feed';
import { historyPath } from './paths';

export interface HistoryFile extends RecordingFile {
  path: string;
  /** Resolves once what was accepted is in the file, or cannot be put there for now. */
  flush(): Promise<void>;
  /** Zero deletes the history and keeps none. */
  setCap(bytes: number): void;
  /** Rejects with a sentence where it could not be done. */
  clear(): Promise<void>;
}

/**
 * The rolling history. Only its writer, which starts with the first batch, touches the disk or
 * loads SQLite. Nothing here throws.
 */
export function openHistoryFile(options: {
  capBytes: number;
  launchWriter: LaunchWriter;
  /** Told what is wrong as a sentence, and null once nothing is. */
  onFault(sentence: string | null): void;
  path?: string;
}): HistoryFile {
  const { launchWriter, onFault, path = historyPath() } = options;
  const sitting = `${process.pid}-${Math.random().toString(36).slice(2)}`;
  let { capBytes } = options;
  let wantsClear = false;
  const troubles: Record<'fault' | 'refusal' | 'notice', string | null> = {
    fault: null,
    refusal: null,
    notice: null,
  };
  let told: string | null = null;

  function tell(change: Partial<typeof troubles>): void {
    const { fault, refusal, notice } = Object.assign(troubles, change);
    const why = fault ?? refusal;
    const sentence = why
      ? `The history is not being saved: ${why}.`
      : notice && `The history ${notice}.`;
    if (sentence !== told) onFault((told = sentence));
  }

  const feed = new Feed({
    launchWriter,
    eager: false,
    destination() {
      const clear = wantsClear;
      wantsClear = false;
      return { path, capBytes, sitting, clear };
    },
    onFault: (fault) => tell({ fault }),
    onReply: ({ refusal = null, notice = troubles.notice }) => tell({ refusal, notice }),
  });

  return {
    path,
    accept: (update) => feed.accept(capBytes > 0 ? update : { state: update.state }),
    close: () => feed.close(),
    flush: async () => void (await feed.flush()),
    setCap(bytes) {
      capBytes = bytes;
      void feed.flush();
    },
    async clear() {
      feed.discard();
      wantsClear = true;
      const why = (await feed.flush()) ?? troubles.refusal;
      wantsClear = false;
      if (why) throw new Error(`The history could not be cleared: ${why}.`);
      tell({ notice: null });
    },
  };
}
